#pragma once

#include <map>
#include <string>

#include "harness/result/memory_detail.hpp"

namespace harness {

/// Names the frames that an engine has given, folds recursions, and adds up the allocations of each
/// function. `originals` has the file that each temporary copy stands for.
/// Blocks that the C and C++ libraries keep for themselves are taken out of what was never freed.
/// Returns their bytes.
uint64_t assign_blame(MemoryDetail& detail, const std::map<std::string, std::string>& originals);

}  // namespace harness
