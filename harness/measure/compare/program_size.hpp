#pragma once

#include <string>
#include <vector>

#include "harness/result/result.hpp"

namespace harness::measure {

/// Run::size for an ELF file. Throws Error if it cannot be read, or harness was built without LLVM.
std::vector<Counter> program_size(const std::string& path);

}  // namespace harness::measure
