#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/result/result.hpp"
#include "harness/result/static_stack.hpp"

/// What lies behind the numbers of Run::memory.
namespace harness {

/// A function in a chain of calls. An engine gives the module and the address; analysis names it.
struct CallFrame {
  std::string module;
  uint64_t address = 0;  ///< of its call, or of the innermost instruction, as linked
  std::string function;
  std::string file;
  uint32_t line = 0;
  uint64_t bytes = 0;   ///< of the stack, in all of `calls`
  uint64_t calls = 1;   ///< more for a recursion, and for a gap
  bool is_gap = false;  ///< it stands for calls that were not recorded
};

struct StackUse {
  uint64_t process = 1;
  uint64_t thread = 1;
  uint64_t order = 1;  ///< among the stacks that the thread ran on
  uint64_t top = 0;
  uint64_t peak = 0;
  std::optional<uint64_t> room;
  std::vector<CallFrame> chain;         ///< outermost first; its bytes sum to the peak
  std::optional<CallFrame> unresolved;  ///< grew it by an unknown amount: the peak is a lower bound
};

/// What one function has allocated.
struct Allocations {
  std::vector<CallFrame> chain;  ///< innermost first: the one that holds or took the most
  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t at_peak = 0;
  uint64_t unfreed = 0;
  uint64_t unfreed_blocks = 0;
};

struct HeapUse {
  bool is_pool = false;
  uint64_t start = 0;  ///< of the lowest block
  uint64_t end = 0;    ///< of the highest
  std::vector<Allocations> functions;
};

struct MemoryDetail {
  std::vector<StackUse> stacks;  ///< deepest first
  std::optional<StackUse> in_main;
  std::vector<HeapUse> heaps;
  StaticStack worst_case;  ///< it has no roots if it was left out
};

}  // namespace harness
