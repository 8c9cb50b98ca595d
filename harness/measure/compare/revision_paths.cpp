#include "harness/measure/compare/revision_paths.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <utility>

#include "harness/base/file.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/text.hpp"
#include "harness/build/project/outside.hpp"
#include "harness/build/resources.hpp"

namespace harness::measure {
namespace {

bool lies_in(const std::string& folder, const std::string& path) {
  return !folder.empty() && build::is_within(path, folder);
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
  std::string_view previous;
  return transformed(flags, [&](const std::string& flag) {
    const size_t start = build::start_of_path(flag, std::exchange(previous, flag));
    if (start < flag.size()) return flag.substr(0, start) + redirected(flag.substr(start));
    // Any other flag may hold paths between commas or after an equals sign: -Wl,-T,board.ld
    std::string result;
    for (size_t first = 0; first <= flag.size();) {
      const size_t end = std::min(flag.find_first_of(",=", first), flag.size());
      const std::string piece = flag.substr(first, end - first);
      const size_t lead = std::min(build::start_of_path(piece, ""), piece.size());
      const std::string path = piece.substr(lead);
      const bool is_path = contains(path, "/") && (file_exists(path) || file_exists(copy_of(path)));
      result += (is_path ? piece.substr(0, lead) + redirected(path) : piece) + flag.substr(end, 1);
      first = end + 1;
    }
    return result;
  });
}

std::string RevisionPaths::redirected_command(std::string command) const {
  for (size_t at = 0; (at = command.find(top_, at)) != std::string::npos;) {
    const char next = command[at + top_.size()];
    const bool is_whole =
        std::isalnum(static_cast<unsigned char>(next)) == 0 && !contains("-_.", {&next, 1});
    if (is_whole) command.replace(at, top_.size(), copy_);
    at += is_whole ? copy_.size() : top_.size();
  }
  return command;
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
    const size_t start =
        build::start_of_path(flags[index], index > 0 ? std::string_view(flags[index - 1]) : "");
    if (start < flags[index].size()) paths.push_back(flags[index].substr(start));
  }
  return paths;
}

}  // namespace harness::measure
