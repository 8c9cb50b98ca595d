#pragma once

#include <span>
#include <vector>

#include "harness/isa/stack_scanner.hpp"
#include "harness/trace/block.hpp"
#include "harness/trace/interposition.hpp"
#include "harness/trace/memory/memory_table.hpp"

namespace harness::trace {

/// One instruction as the stack tracker sees it.
struct StackInstruction {
  isa::StackEffect effect;
  Site site = 0;  ///< 0 in a wrapper, whose use of the stack is not the program's
};

/// A block with the effect of each instruction.
struct StackBlock {
  const Block* block = nullptr;
  std::vector<StackInstruction> instructions;
  uint64_t added_frame = 0;         ///< in a wrapper, what that adds to the stack of its callee
  bool may_call_or_return = false;  ///< it ends in a call or an indirect branch
  bool sets_pointer = false;
  bool grows_unseen = false;  ///< it makes a frame, and has no access that shows where
};

/// `wrapper` is the one that the block lies in, or null.
StackBlock describe_stack(const Block& block, std::span<const isa::RawInstruction> instructions,
                          const isa::StackScanner::LiteralReader& literals, const Wrapper* wrapper);

}  // namespace harness::trace
