#include "harness/base/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "harness/base/error.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/workspace.hpp"

namespace harness {
namespace {

constexpr size_t kMaxEntries = 256;  // of under 100 KiB each

void drop_oldest(const std::string& folder) {
  std::multimap<time_t, std::string> by_age;
  for (std::string& path : list_folder(folder)) {
    path.insert(0, folder + "/");
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0) by_age.emplace(status.st_mtime, path);
  }
  for (; by_age.size() > kMaxEntries; by_age.erase(by_age.begin())) {
    ::unlink(by_age.begin()->second.c_str());
  }
}

}  // namespace

// A file is the checksum of the bytes, and then the bytes.
std::optional<std::string> read_cached(const std::string& kind, const Checksum& key) {
  if (cache_folder().empty()) return std::nullopt;
  const std::string path = cache_folder() + "/" + kind + "/" + key.text();
  const std::string entry = read_file(path).value_or("");
  std::string bytes = entry.substr(std::min(entry.size(), key.text().size()));
  if (!entry.starts_with(Checksum().add(bytes).text())) return std::nullopt;
  ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return bytes;
}

void write_cached(const std::string& kind, const Checksum& key, const std::string& bytes) {
  if (cache_folder().empty()) return;
  const std::string folder = cache_folder() + "/" + kind;
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  try {
    write_new_file(folder + "/" + key.text(), Checksum().add(bytes).text() + bytes);
  } catch (const Error&) {
    return;  // the next run makes it again
  }
  drop_oldest(folder);
}

}  // namespace harness
