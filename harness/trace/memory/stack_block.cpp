#include "harness/trace/memory/stack_block.hpp"

#include <algorithm>

namespace harness::trace {

StackBlock describe_stack(const Block& block, std::span<const isa::RawInstruction> instructions,
                          const isa::StackScanner::LiteralReader& literals,
                          const Wrapper* wrapper) {
  const Place& place = block.place;
  const bool is_added = wrapper != nullptr && block.address - place.bias < wrapper->moved;
  StackBlock described{.block = &block, .added_frame = is_added ? wrapper->frame : 0};
  isa::StackScanner scanner(block.set, literals);
  described.may_call_or_return =
      block.exit.kind == isa::Transfer::Kind::Call || (is_branch(block.exit) && !block.exit.target);
  described.instructions.reserve(instructions.size());
  for (const isa::RawInstruction& instruction : instructions) {
    const uint64_t linked =
        wrapper != nullptr ? wrapper->function : instruction.address - place.bias;
    const isa::StackEffect effect = scanner.next(instruction);
    described.instructions.push_back({effect, is_added ? 0 : site_at(place.module, linked)});
    if (effect.change == isa::StackEffect::Change::Set) described.sets_pointer = true;
  }
  const auto grows = [](const StackInstruction& instruction) {
    return instruction.effect.change == isa::StackEffect::Change::Add &&
           instruction.effect.amount < 0;
  };
  const auto shows = [](const StackInstruction& instruction) {
    return instruction.effect.access.has_value();
  };
  described.grows_unseen = std::ranges::any_of(described.instructions, grows) &&
                           std::ranges::none_of(described.instructions, shows);
  return described;
}

}  // namespace harness::trace
