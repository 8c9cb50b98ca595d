#include "harness/build/project/tree_copy.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>

#include "harness/base/checksum.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/build/project/kept_folder.hpp"

namespace harness::build {
namespace {

constexpr const char* kRecordsSuffix = ".files";
constexpr time_t kLongAgo = 86'400;

/// It changes whenever the file does.
std::string stamp_of(const struct stat& status) {
  return fmt::format("{}:{}:{}.{}:{}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string content_of(const std::string& path, const TreeFile& file) {
  if (S_ISDIR(file.status.st_mode)) return "folder";
  if (!file.link.empty()) return "link to " + file.link;
  Checksum sum;
  const Descriptor input(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 16 * 1024> buffer{};
  for (ssize_t size = 0; (size = ::read(input.get(), buffer.data(), buffer.size())) > 0;)
    sum.add({buffer.data(), static_cast<size_t>(size)});
  return sum.text() + ((file.status.st_mode & S_IXUSR) != 0 ? "x" : "");
}

bool is_compiled(const std::string& path) {
  return path.ends_with(".o") || path.ends_with(".lo") || path.ends_with(".gch") ||
         starts_with_any(read_start(path, 8).value_or(""), {ELFMAG, "!<arch>\n", "!<thin>\n"});
}

}  // namespace

TreeCopy::TreeCopy(const SourceTree& tree, std::string folder)
    : tree_(tree), folder_(std::move(folder)) {
  const std::string text = read_file(folder_ + kRecordsSuffix).value_or("");
  const std::vector<std::string_view> fields = split(text, '\0');
  for (size_t index = 0; index + 2 < fields.size(); index += 3) {
    before_.emplace(fields[index],
                    Record{std::string(fields[index + 1]), std::string(fields[index + 2])});
  }
  for (const auto& [path, file] : tree.files) {
    Workspace::check_interrupt();
    const Record old = value_or(before_, path, {});
    Record& record = after_[path];
    if (S_ISREG(file.status.st_mode)) record.stamp = stamp_of(file.status);
    const bool is_untouched = !record.stamp.empty() && record.stamp == old.stamp;
    record.content = is_untouched ? old.content : content_of(tree.root + path, file);
    if (record.content != old.content) changes_.push_back(path);
  }
  for (const auto& [path, record] : before_) {
    if (!after_.contains(path)) changes_.push_back(path);
  }
}

std::set<std::string> TreeCopy::new_headers() const {
  std::set<std::string> names;
  for (const std::string& path : changes_) {
    if (is_header(path) && !before_.contains(path)) names.insert(file_name(path));
  }
  return names;
}

void TreeCopy::update() {
  for (const std::string& path : changes_) remove_path(folder_ + path);
  for (const std::string& path : changes_) {
    if (after_.contains(path)) copy(path, false);
  }
  if (after_ != before_) save();
}

void TreeCopy::replace() {
  remove_path(folder_);
  for (const auto& [path, file] : tree_.files) copy(path, true);
  save();
}

void TreeCopy::copy(const std::string& path, bool keeps_time) const {
  Workspace::check_interrupt();
  const TreeFile& file = tree_.files.at(path);
  const std::string to = folder_ + path;
  if (S_ISDIR(file.status.st_mode)) return make_folders(to);
  if (!tree_.files.contains(path.substr(0, path.rfind('/')))) make_folders(folder_of(to));
  std::error_code error;
  if (file.link.empty()) {
    std::filesystem::copy_file(tree_.root + path, to, error);
    ::chmod(to.c_str(), (file.status.st_mode & ACCESSPERMS) | S_IWUSR);
  } else {
    std::filesystem::create_symlink(file.link, to, error);
  }
  if (error) {
    throw Error("cannot copy " + quote(tree_.root + path) + " to the cache: " + error.message(),
                "check the free space, or set XDG_CACHE_HOME to another folder");
  }
  if (!keeps_time || !file.link.empty() || file.status.st_mtime > ::time(nullptr)) return;
  timespec time = file.status.st_mtim;
  time.tv_sec = std::max(time.tv_sec, kLongAgo + 1);
  if (is_compiled(to)) time = {kLongAgo, 0};
  const std::array times = {time, time};
  ::utimensat(AT_FDCWD, to.c_str(), times.data(), 0);
}

void TreeCopy::save() const {
  std::string text;
  for (const auto& [path, record] : after_) {
    for (const std::string* field : {&path, &record.stamp, &record.content})
      text.append(*field) += '\0';
  }
  write_new_file(folder_ + kRecordsSuffix, text);
}

bool is_left_over(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && status.st_mtime == kLongAgo;
}

}  // namespace harness::build
