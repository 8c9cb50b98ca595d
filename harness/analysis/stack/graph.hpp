#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/result/static_stack.hpp"

namespace harness::stack {

struct Edge {
  size_t callee = 0;
  uint64_t held = 0;             ///< the caller's bytes while the callee runs
  std::optional<uint64_t> site;  ///< the instruction that holds them, if one names the callee
};

struct Node {
  std::string function;
  std::string module;
  uint64_t address = 0;
  uint64_t peak = 0;
  std::vector<Edge> edges;       ///< one for each callee
  std::vector<StackHole> holes;  ///< without those of recursion
  uint64_t most_calls = 0;       ///< on the stack at once, if the user has stated it
};

using Graph = std::vector<Node>;

}  // namespace harness::stack
