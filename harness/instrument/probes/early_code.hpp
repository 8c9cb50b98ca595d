#pragma once

#include <set>
#include <vector>

#include "harness/analysis/symbols/module.hpp"

namespace harness::instrument {

/// The functions that the sections of a type such as SHT_INIT_ARRAY point to, in their order.
std::vector<size_t> functions_in(const Module& module, uint32_t type);

/// The functions that firmware's entry point reaches by direct calls, but not through `main`, and
/// those that constructors do before the runtime's own.
std::set<size_t> early_functions(const Module& module, size_t main);

}  // namespace harness::instrument
