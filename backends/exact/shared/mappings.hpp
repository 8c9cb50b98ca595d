#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace harness::exact {

/// One line of /proc/PID/maps.
struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;  ///< in its file
  std::string path;     ///< empty if it has no file
  bool is_executable = false;
  bool is_writable = false;
  bool is_shared = false;
  bool is_readable = false;
};

/// In the order of their addresses.
std::vector<Mapping> parse_mappings(std::string_view text);

}  // namespace harness::exact
