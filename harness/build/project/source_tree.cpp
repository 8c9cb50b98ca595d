#include "harness/build/project/source_tree.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/text.hpp"
#include "harness/build/flags.hpp"

namespace harness::build {
namespace {

constexpr size_t kMaxTreeFiles = 200'000;
constexpr off_t kMaxTreeBytes = off_t{4} << 30U;
constexpr size_t kMaxScannedBytes = 1U << 20U;

/// The runs of letters, digits, underscores and the characters of `also`.
std::vector<std::string_view> runs_in(std::string_view text, std::string_view also) {
  std::vector<std::string_view> runs;
  size_t start = 0;
  for (size_t index = 0; index <= text.size(); ++index) {
    const char letter = index < text.size() ? text[index] : ' ';
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
        also.find(letter) != std::string_view::npos) {
      continue;
    }
    if (index > start) runs.push_back(text.substr(start, index - start));
    start = index + 1;
  }
  return runs;
}

std::string normal_path(const std::string& path) {
  std::string normal = std::filesystem::path(path).lexically_normal();
  if (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
  return normal;
}

/// A mention of `..` must not bring in a home folder, or all of /tmp.
bool looks_like_project(const std::string& folder) {
  const std::optional<std::string> home = lookup(current_environment(), "HOME");
  if (folder == "/" || (home && real_path(*home) == folder)) return false;
  return std::ranges::any_of(list_folder(folder), [](const std::string& name) {
    return is_among(name, {".git", "CMakeLists.txt", "Makefile"}) ||
           starts_with_any(name, {"README", "LICENSE", "COPYING"});
  });
}

class TreeReader {
 public:
  TreeReader(const std::string& name, const Project& project) : name_(name), project_(project) {
    const std::optional<std::string> folder = real_path(name);
    if (!folder || ::access(folder->c_str(), R_OK | X_OK) != 0) {
      throw Error("cannot read " + quote(name) + ": " + errno_text(errno), "check the name");
    }
    tree_.root = tree_.folder = *folder;
    for (const std::string& path : project.outputs) left_out_.insert(identity_of(path));
    if (!cache_folder().empty()) left_out_.insert(identity_of(cache_folder()));
  }

  SourceTree read() && {
    add(tree_.folder);
    scan_build_file(project_.command, tree_.folder);
    while (!reached_.empty()) reach(reached_.extract(reached_.begin()).value());
    if (tree_.root == "/") tree_.root.clear();
    for (auto& [path, file] : files_) tree_.files[path.substr(tree_.root.size())] = std::move(file);
    return std::move(tree_);
  }

 private:
  void reach(const std::string& path) {
    if (files_.contains(path) || !file_exists(path)) return;
    while (!is_within(path, tree_.root)) tree_.root = folder_of(tree_.root);
    if (!is_within(tree_.folder, path) || looks_like_project(path)) add(path);
    // A source finds headers in its own folder, which nothing need name.
    const std::string folder = folder_of(path);
    if (!(language_of(path) || is_header(path)) || !neighbours_.insert(folder).second) return;
    for (const std::string& name : list_folder(folder)) {
      if (language_of(name) || is_header(name)) add((folder + "/").append(name));
    }
  }

  [[nodiscard]] bool is_other_build(const std::string& folder) const {
    return !is_within(tree_.folder, folder) && !file_exists(folder + "/CMakeLists.txt") &&
           (file_exists(folder + "/CMakeCache.txt") || file_exists(folder + "/CACHEDIR.TAG"));
  }

  /// A link to something outside is followed, so that no build can write through it.
  bool examine(const std::string& path, TreeFile& file) {
    if (::lstat(path.c_str(), &file.status) != 0) return false;
    if (!S_ISLNK(file.status.st_mode)) return true;
    const std::optional<std::string> target = real_path(path);
    std::error_code error;
    if (!target) {
      file.link = std::filesystem::read_symlink(path, error);
    } else if (is_within(*target, tree_.folder) && is_within(path, tree_.folder)) {
      file.link = std::filesystem::path(*target).lexically_relative(folder_of(path));
    } else if (::stat(path.c_str(), &file.status) != 0 || is_within(tree_.folder, *target)) {
      return false;
    }
    return true;
  }

  void add(const std::string& path) {
    Workspace::check_interrupt();
    TreeFile file;
    if (files_.contains(path) || left_out_.contains(path) || !examine(path, file)) return;
    const mode_t mode = file.status.st_mode;
    if (S_ISDIR(mode) && !is_other_build(path)) add_folder(path, file);
    if (!S_ISREG(mode) && !S_ISLNK(mode)) return;
    if (S_ISREG(mode) && ::access(path.c_str(), R_OK) != 0) return;
    files_[path] = file;
    bytes_ += file.status.st_size;
    if (files_.size() > kMaxTreeFiles || bytes_ > kMaxTreeBytes) {
      throw Error(
          quote(name_) + " has more than 200,000 files or 4 GiB to copy",
          "put an empty file CACHEDIR.TAG in each large folder that the build does not need");
    }
    if (S_ISREG(mode)) scan(path);
  }

  void add_folder(const std::string& path, const TreeFile& folder) {
    const std::pair identity{folder.status.st_dev, folder.status.st_ino};
    if (!open_folders_.insert(identity).second) return;  // links lead round in a circle
    files_[path] = folder;
    for (const std::string& name : list_folder(path)) {
      if (!is_among(name, {".git", ".hg", ".svn", ".jj", "CMakeCache.txt", "CMakeFiles"}))
        add((path + "/").append(name));
    }
    open_folders_.erase(identity);
  }

  void scan(const std::string& path) {
    const bool is_code = language_of(path) || is_header(path);
    if (!is_code && !describes_build(path)) return;
    const std::string text = read_start(path, kMaxScannedBytes).value_or("");
    if (!is_code) return scan_build_file(text, folder_of(path));
    constexpr std::string_view kInclude = "include \"../";
    for (size_t at = text.find(kInclude); at != std::string::npos; at = text.find(kInclude, at + 1))
      note_path(between(std::string_view(text).substr(at), "\"", "\"\n"), folder_of(path));
  }

  void scan_build_file(std::string_view text, const std::string& folder) {
    std::string_view previous;
    for (const std::string_view word : runs_in(text, "")) {
      tree_.words.emplace(word);
      if (std::exchange(previous, word) == "ENV") tree_.cmake_variables.emplace(word);
    }
    for (std::string_view path : runs_in(text, "./-+")) {
      // It may follow a variable that names the file's folder, or a flag such as -I.
      if (path.starts_with("/..")) path.remove_prefix(1);
      if (path.starts_with('-')) path.remove_prefix(std::min(path.find('.'), path.size()));
      if (path == ".." || path.starts_with("../") || path.starts_with("./../"))
        note_path(path, folder);
    }
  }

  void note_path(std::string_view relative, const std::string& folder) {
    std::string path = normal_path(folder + "/" + std::string(relative));
    if (!is_within(path, tree_.folder)) reached_.insert(std::move(path));
  }

  const std::string& name_;
  const Project& project_;
  SourceTree tree_;
  std::map<std::string, TreeFile> files_;  // by absolute path
  std::set<std::string> left_out_;
  std::set<std::string> reached_;
  std::set<std::string> neighbours_;
  std::set<std::pair<dev_t, ino_t>> open_folders_;
  off_t bytes_ = 0;
};

}  // namespace

SourceTree read_tree(const std::string& folder, const Project& project) {
  return TreeReader(folder, project).read();
}

bool describes_build(std::string_view path) {
  const std::string name = lower_case(file_name(path));
  const std::string suffix = std::filesystem::path(name).extension();
  return is_among(name, {"cmakelists.txt", "gnumakefile", "meson.build", "configure"}) ||
         name.starts_with("makefile") ||
         is_among(suffix, {".cmake", ".mk", ".mak", ".in", ".ac", ".sh"});
}

bool is_header(std::string_view path) {
  const std::string_view suffix = path.substr(std::min(path.rfind('.'), path.size()));
  return is_among(suffix, {".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tcc", ".def"});
}

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

}  // namespace harness::build
