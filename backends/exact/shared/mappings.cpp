#include "backends/exact/shared/mappings.hpp"

#include <algorithm>

#include "harness/base/text.hpp"

namespace harness::exact {

std::vector<Mapping> parse_mappings(std::string_view text) {
  const auto hex = [](std::string_view digits) {
    return parse_number<uint64_t>(digits, 16).value_or(0);
  };
  std::vector<Mapping> mappings;
  for (const std::string_view line : split(text, '\n')) {
    // START-END PERMISSIONS OFFSET DEVICE INODE PATH
    const size_t path = std::min(line.find('/'), line.size());
    const std::vector<std::string_view> fields = split(line.substr(0, path), ' ');
    if (fields.size() < 3 || fields[1].size() < 4) continue;
    const std::vector<std::string_view> range = split(fields[0], '-');
    mappings.push_back({.start = hex(range.front()),
                        .end = hex(range.back()),
                        .offset = hex(fields[2]),
                        .path = std::string(line.substr(path)),
                        .is_executable = fields[1][2] == 'x',
                        .is_writable = fields[1][1] == 'w',
                        .is_shared = fields[1][3] == 's',
                        .is_readable = fields[1][0] == 'r'});
  }
  return mappings;
}

}  // namespace harness::exact
