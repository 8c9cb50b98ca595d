#include "harness/measure/compare/revision_paths.hpp"

#include <array>
#include <filesystem>
#include <utility>

#include "harness/base/file.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/text.hpp"
#include "harness/build/resources.hpp"

namespace harness::measure {
namespace {

/// A path follows these at once, or as the next word.
constexpr auto kPathFlags = std::to_array<std::string_view>(
    {"-I", "-L", "-B", "-T", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "@"});

size_t path_flag_length(std::string_view word) {
  const auto* const flag =
      find_first(kPathFlags, [&](std::string_view each) { return word.starts_with(each); });
  return flag != nullptr ? flag->size() : 0;
}

bool lies_in(const std::string& folder, const std::string& path) {
  return !folder.empty() && (path + "/").starts_with(folder + "/");
}

std::string normal_form(const std::string& path) {
  return std::filesystem::path(path).lexically_normal();
}

}  // namespace

RevisionPaths::RevisionPaths(std::string top, std::string copy)
    : top_(std::move(top)), copy_(std::move(copy)) {
  const std::string current = real_path(".").value_or("");
  if (lies_in(top_, current)) folder_ = copy_ + current.substr(top_.size());
}

std::string RevisionPaths::copy_of(const std::string& path) const {
  // The links within the tree are those of each revision, and so are left unresolved.
  std::string whole = normal_form(absolute_path(path));
  std::error_code ignored;
  if (!lies_in(top_, whole))
    whole = std::filesystem::weakly_canonical(absolute_path(path), ignored);
  return lies_in(top_, whole) ? copy_ + whole.substr(top_.size()) : "";
}

std::string RevisionPaths::redirected(const std::string& path) const {
  const std::string copy = copy_of(path);
  if (copy.empty()) return folder_.empty() ? path : absolute_path(path);
  const bool stays_inside =
      !folder_.empty() && !path.starts_with('/') && normal_form(folder_ + "/" + path) == copy;
  return stays_inside ? path : copy;
}

Words RevisionPaths::redirected_flags(const Words& flags) const {
  return transformed(flags, [&](const std::string& flag) {
    if (const size_t length = path_flag_length(flag); length != 0 && length < flag.size())
      return flag.substr(0, length) + redirected(flag.substr(length));
    if (!flag.starts_with('-') && file_exists(flag)) return redirected(flag);
    // Any other flag may hold paths between commas or after an equals sign: -Wl,-T,board.ld
    std::string result;
    for (size_t start = 0; start <= flag.size();) {
      const size_t end = std::min(flag.find_first_of(",=", start), flag.size());
      const std::string piece = flag.substr(start, end - start);
      const size_t length = path_flag_length(piece);
      const std::string path = piece.substr(length);
      const bool is_path = contains(path, "/") && !flag.starts_with("-D") &&
                           (file_exists(path) || file_exists(copy_of(path)));
      result +=
          (is_path ? piece.substr(0, length) + redirected(path) : piece) + flag.substr(end, 1);
      start = end + 1;
    }
    return result;
  });
}

bool RevisionPaths::is_of_working_tree(const std::string& path) const {
  const std::string file =
      real_path(path.starts_with('/') || folder_.empty() ? path : folder_ + "/" + path)
          .value_or("");
  // harness itself and its cache may have been put in the working tree.
  const auto is_in = [&](const std::string& folder) {
    return lies_in(real_path(folder).value_or(""), file);
  };
  return lies_in(top_, file) && !lies_in(copy_, file) && !is_in(cache_folder()) &&
         !is_in(build::resource_folder() + "/harness") && !is_in(build::boards_folder());
}

std::string RevisionPaths::restored(const std::string& text) const {
  return replace_all(text, copy_, top_);
}

Words paths_in(const Words& flags) {
  Words paths;
  for (size_t index = 0; index < flags.size(); ++index) {
    const size_t length = path_flag_length(flags[index]);
    if (length == 0) continue;
    const bool is_apart = length == flags[index].size() && index + 1 < flags.size();
    paths.push_back(is_apart ? flags[index + 1] : flags[index].substr(length));
  }
  return paths;
}

}  // namespace harness::measure
