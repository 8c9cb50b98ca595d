#include "harness/git/checkout.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <set>
#include <thread>

#include "harness/base/checksum.hpp"
#include "harness/base/error.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/text.hpp"

namespace harness::git {
namespace {

namespace fs = std::filesystem;

std::string git_folder_of(const Repository& repository) {
  return repository.ask({"rev-parse", "--absolute-git-dir"}).value_or("");
}

/// Adds the files that `git add --all` would keep, and those of the submodules, after `prefix`.
void list_working_files(const std::string& top, const std::string& prefix,
                        const Workspace& workspace, std::set<std::string>& files, Words& absent) {
  const std::string cache = real_path(cache_folder()).value_or("") + "/";
  const std::string listing =
      Repository(top + "/" + prefix, workspace)
          .run({"ls-files", "-z", "--cached", "--others", "--exclude-standard"});
  for (std::string_view name : split(listing, '\0')) {
    if (name.ends_with('/')) name.remove_suffix(1);
    const std::string file = prefix + std::string(name);
    const std::string path = (top + "/").append(file);
    if (name.empty() || (cache.starts_with(top + "/") && path.starts_with(cache))) continue;
    // Where a link has replaced a tracked folder, a copy would be written through that link.
    if (real_path(folder_of(path)) != folder_of(path)) continue;
    const fs::file_status status = fs::symlink_status(path);
    if (fs::is_regular_file(status) || fs::is_symlink(status)) {
      files.insert(file);
    } else if (file_exists(path + "/.git")) {
      list_working_files(top, file + "/", workspace, files, absent);
    } else if (fs::is_directory(status) && fs::is_empty(path)) {
      absent.push_back(file);
    }
  }
}

bool is_same_file(const fs::path& first, const fs::path& second) {
  const fs::file_status one = fs::symlink_status(first);
  const fs::file_status other = fs::symlink_status(second);
  if (one.type() != other.type()) return false;
  if (fs::is_symlink(one)) return fs::read_symlink(first) == fs::read_symlink(second);
  return ((one.permissions() ^ other.permissions()) & fs::perms::owner_exec) == fs::perms::none &&
         fs::file_size(first) == fs::file_size(second) && read_file(first) == read_file(second);
}

/// Removes the checkouts of repositories that are gone. Each lock holds the path of its repository.
void drop_orphans(const std::string& parent) {
  for (std::string& folder : list_folder(parent)) {
    folder.insert(0, parent + "/");
    const Descriptor lock(::open((folder + "/lock").c_str(), O_RDWR | O_CLOEXEC));
    const std::string top = read_all(lock.get()).value_or("");
    std::error_code ignored;
    if (!top.empty() && !file_exists(top) && ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0)
      fs::remove_all(folder, ignored);
  }
}

}  // namespace

Checkout::Checkout(const Repository& repository, Workspace& workspace,
                   const std::function<void()>& on_wait)
    : repository_(repository), workspace_(workspace) {
  const auto settle_in = [&](const std::string& folder) {
    std::error_code ignored;
    fs::create_directories(folder + "/tree", ignored);
    home_ = real_path(folder).value_or(folder);
    lock_ = Descriptor(::open((home_ + "/lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  };
  if (!cache_folder().empty()) {
    drop_orphans(cache_folder() + "/revisions");
    settle_in(cache_folder() + "/revisions/" + Checksum().add(repository.top()).text());
  }
  if (!lock_) settle_in(workspace.make_folder());
  top_ = home_ + "/tree";
  for (bool is_first = true; ::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0; is_first = false) {
    if (errno != EWOULDBLOCK) throw_system_error("lock the folder of revisions");
    if (is_first) on_wait();
    Workspace::check_interrupt();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  write_all(lock_.get(), repository.top());
}

Words Checkout::switch_to(const Revision& revision) const {
  Words absent;
  try {
    if (revision.is_working_tree) {
      copy_working_tree(absent);
    } else {
      read_commit(git_folder_of(repository_), revision.commit.hash, "", absent);
    }
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot copy " + quote(error.path1().string()) + ": " + error.code().message(),
                "check the permissions and the free space, also of " + quote(home_));
  }
  return absent;
}

// With an index of its own, git writes only the files that differ, and applies the filters of a
// checkout, such as LFS. An archive would lack what is marked export-ignore.
void Checkout::read_commit(const std::string& git_folder, const std::string& hash,
                           const std::string& prefix, Words& absent) const {
  const std::string folder = top_ + "/" + prefix;
  const std::string index = home_ + "/index-" + Checksum().add(prefix).text();
  fs::create_directories(folder);
  fs::remove(index + ".lock");  // of a git that was killed
  const Repository copy(folder, workspace_);
  const auto run = [&](const Words& arguments) {
    Words words = {"-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"};
    append(words, {"-c", "core.ignoreStat=false", "-c", "core.checkStat=default"});
    append(words, arguments);
    return copy.run(
        words, {"GIT_DIR=" + git_folder, "GIT_WORK_TREE=" + folder, "GIT_INDEX_FILE=" + index});
  };
  run({"read-tree", "--reset", "-u", "--no-recurse-submodules", hash});
  run({"clean", "-ffdxq"});

  const std::string listing = run({"ls-files", "-z", "--stage"});
  for (const std::string_view line : split(listing, '\0')) {
    if (!line.starts_with("160000 ")) continue;
    const std::string name(line.substr(line.find('\t') + 1));
    const std::string path = prefix + name;
    const std::string commit(between(line, " ", " "));
    const std::string working = repository_.top() + "/" + path;
    // Git keeps a submodule's objects when a later commit removes it.
    const std::string objects = file_exists(working + "/.git")
                                    ? git_folder_of(Repository(working, workspace_))
                                    : (git_folder + "/modules/").append(name);
    if (!file_exists(objects + "/HEAD")) {
      fs::remove_all(folder + name);
      fs::create_directory(folder + name);
      absent.push_back(path);
    } else if (copy.ask({"--git-dir=" + objects, "--work-tree=.", "cat-file", "-e", commit})) {
      read_commit(objects, commit, path + "/", absent);
    } else {
      throw Error("the submodule " + quote(path) + " lacks the commit " + commit,
                  "run git fetch in it, with --unshallow if it is shallow");
    }
  }
}

void Checkout::copy_working_tree(Words& absent) const {
  std::set<std::string> files;
  list_working_files(repository_.top(), "", workspace_, files, absent);
  std::vector<fs::path> strays;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top_)) {
    const std::string name = entry.path().string().substr(top_.size() + 1);
    const auto inside = files.lower_bound(name + "/");
    const bool is_kept = fs::is_directory(entry.symlink_status())
                             ? inside != files.end() && inside->starts_with(name + "/")
                             : files.contains(name);
    if (!is_kept) strays.push_back(entry.path());
  }
  for (const fs::path& stray : strays) fs::remove_all(stray);
  for (const std::string& name : absent) fs::create_directories(top_ + "/" + name);
  for (const std::string& name : files) {
    const fs::path from = repository_.top() + "/" + name;
    const fs::path to = top_ + "/" + name;
    if (is_same_file(from, to)) continue;
    fs::remove(to);
    fs::create_directories(to.parent_path());
    fs::copy(from, to, fs::copy_options::copy_symlinks);
  }
}

}  // namespace harness::git
