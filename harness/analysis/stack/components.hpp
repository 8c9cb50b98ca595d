#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "harness/analysis/stack/graph.hpp"

namespace harness::stack {

/// The strongly connected components that `roots` reach, callees first. Each starts with the node
/// at which it was entered.
std::vector<std::vector<size_t>> components_of(const Graph& graph, std::span<const size_t> roots);

}  // namespace harness::stack
