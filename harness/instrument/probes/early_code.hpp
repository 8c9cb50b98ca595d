#pragma once

#include <set>

#include "harness/analysis/symbols/module.hpp"

namespace harness::instrument {

/// The functions that firmware's entry point reaches by direct calls, but not through `main`.
std::set<size_t> early_functions(const Module& module, size_t main);

}  // namespace harness::instrument
