#pragma once

#include <optional>

#include "harness/cli/launch.hpp"
#include "harness/cli/output.hpp"

namespace harness::cli {

struct MemoryOptions : LaunchOptions {
  bool only_static = false;
  bool with_static = true;
  std::vector<std::string> roots;
  std::vector<std::string> calls;
  std::vector<std::string> calls_files;
  OutputOptions output;
};

/// Nothing if only the help was asked for. Throws Error for bad usage.
std::optional<MemoryOptions> parse_memory_options(const Arguments& arguments);

}  // namespace harness::cli
