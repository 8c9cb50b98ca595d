#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "harness/analysis/symbols/module.hpp"

namespace harness::instrument {

/// The functions that the program seems to use as data: to copy them and run the copy, say, in
/// which a branch to a probe would lead nowhere. `pointers` are those of code_pointers().
std::set<size_t> copied_functions(const Module& module, const std::vector<uint64_t>& pointers);

}  // namespace harness::instrument
