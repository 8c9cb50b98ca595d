#include "harness/build/project/kept_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>

#include "harness/base/error.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/text.hpp"

namespace harness::build {
namespace {

namespace fs = std::filesystem;

constexpr size_t kPathLength = 128;  // that of a workspace's folders
constexpr uint64_t kMaxCacheBytes = uint64_t{5} << 30U;
constexpr const char* kSizeFile = "/size";

/// Nothing, with errno set, if another command has the folder.
Descriptor lock_folder(const std::string& path) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder || ::flock(folder.get(), LOCK_EX | LOCK_NB) != 0) return {};
  // Its last holder may have removed it meanwhile.
  struct stat status{};
  if (::fstat(folder.get(), &status) == 0 && status.st_nlink != 0) return folder;
  errno = EWOULDBLOCK;
  return {};
}

uint64_t bytes_in(const std::string& folder) {
  uint64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    struct stat status{};
    if (::lstat(entry->path().c_str(), &status) == 0)
      bytes += static_cast<uint64_t>(status.st_blocks) * S_BLKSIZE;
  }
  return bytes;
}

}  // namespace

KeptFolder::KeptFolder(const Checksum& key, Workspace& workspace) {
  const std::string cache = cache_folder();
  for (int number = 1; !cache.empty(); ++number) {
    std::error_code error;
    fs::create_directories(cache + "/projects", error);
    const std::optional<std::string> parent = real_path(cache + "/projects");
    if (!parent) break;
    path_ = *parent + "/" + key.text() + "-" + std::to_string(number);
    path_.resize(std::max(path_.size(), kPathLength), '_');
    ::mkdir(path_.c_str(), 0700);
    if (::access(path_.c_str(), W_OK) != 0) break;
    lock_ = lock_folder(path_);
    if (lock_) {
      ::futimens(lock_.get(), nullptr);
      return;
    }
    if (errno != EWOULDBLOCK) break;
  }
  path_ = workspace.make_folder();
}

void KeptFolder::trim_cache() const {
  if (!lock_) return;
  write_new_file(path_ + kSizeFile, std::to_string(bytes_in(path_)));
  const std::string parent = folder_of(path_) + "/";
  std::multimap<time_t, std::string, std::greater<>> newest_first;
  for (const std::string& name : list_folder(parent)) {
    struct stat status{};
    if (::stat((parent + name).c_str(), &status) == 0)
      newest_first.emplace(status.st_mtime, parent + name);
  }
  uint64_t total = 0;
  for (const auto& [time, path] : newest_first) {
    const auto noted = parse_number<uint64_t>(read_file(path + kSizeFile).value_or(""));
    total += noted ? *noted : bytes_in(path);
    if (total <= kMaxCacheBytes) continue;
    const Descriptor lock = lock_folder(path);
    if (!lock) continue;
    // The files beside the folders say that a build is whole, so they go first.
    for (const std::string& name : list_folder(path)) ::unlink((path + "/").append(name).c_str());
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
}

void remove_path(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error || error == std::errc::not_a_directory) return;
  throw Error("cannot remove " + quote(path) + ": " + error.message(), "remove it yourself");
}

void make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error) return;
  throw Error("cannot make " + quote(path) + ": " + error.message(),
              "check the folder's permissions and free space");
}

}  // namespace harness::build
