#include "harness/binary/debug/source_path.hpp"

#include <algorithm>
#include <vector>

#include "harness/base/text.hpp"

namespace harness {
namespace {

std::string normalised(std::string path) {
  std::ranges::replace(path, '\\', '/');
  std::vector<std::string> kept;
  for (const std::string_view part : split(path, '/')) {
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (!part.empty() && part != ".") {
      kept.emplace_back(part);
    }
  }
  return (path.starts_with('/') ? "/" : "") + join(kept, "/");
}

bool is_below(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) && path.substr(folder.size()).starts_with('/');
}

}  // namespace

std::string SourcePath::full() const {
  const bool has_drive = name.size() > 1 && name[1] == ':';
  const bool is_whole =
      name.starts_with('/') || has_drive || folder.empty() || is_below(name, folder);
  return normalised(is_whole ? std::string(name) : std::string(folder) + "/" + std::string(name));
}

std::string SourcePath::brief() const {
  return normalised(std::string(is_below(name, folder) ? name.substr(folder.size() + 1) : name));
}

}  // namespace harness
