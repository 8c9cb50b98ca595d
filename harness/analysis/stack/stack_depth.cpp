#include "harness/analysis/stack/stack_depth.hpp"

#include <algorithm>

namespace harness::stack {
namespace {

using Change = isa::StackEffect::Change;

/// Keeps sums within range whatever constants the code has.
constexpr int64_t kFarthest = int64_t{1} << 40U;

int64_t within_reach(int64_t distance) { return std::clamp(distance, -kFarthest, kFarthest); }

}  // namespace

StackDepth::StackDepth(InstructionSet set)
    : architecture_(isa::architecture(set)),
      at_entry_(architecture_.link == isa::kNoRegister ? architecture_.bits / 8 : 0),
      peak_(at_entry_) {
  origins_[0] = at_entry_;
}

int64_t StackDepth::of(isa::StackPosition position) const {
  const auto origin = origins_.find(position.origin);
  const int64_t base = origin == origins_.end() ? peak_ : origin->second;
  return within_reach(base - within_reach(position.offset));
}

int64_t StackDepth::peak(bool is_leaf) const { return std::max(peak_, is_leaf ? leaf_peak_ : 0); }

/// A caller aligns the stack as the ABI asks. Code that asks for no more does not rely on that.
int64_t StackDepth::aligned(int64_t depth, int64_t alignment) const {
  const int64_t word = architecture_.bits / 8;
  const int64_t given = 2 * word;
  if (alignment <= given) return depth + std::max<int64_t>(0, alignment - word);
  return ((depth + given - 1) & -given) + alignment - given;
}

void StackDepth::note_operand(const isa::StackOperand& operand, isa::StackPosition pointer) {
  int64_t& peak = operand.is_exact ? peak_ : leaf_peak_;
  peak = std::max(peak, std::min(of(operand.position), of(pointer) + architecture_.red_zone));
}

void StackDepth::note_unknown_move(Path& path, const isa::StackEffect& effect, int64_t before,
                                   const std::optional<int64_t>& stated) {
  int64_t depth = before;
  if (effect.change == Change::Align) {
    depth = aligned(before - within_reach(effect.added), effect.amount);
  } else if (stated && (effect.change == Change::Grow ? *stated > before : *stated != before)) {
    depth = *stated;
  } else {
    (effect.change == Change::Grow ? allocates_ : is_lost_) = true;
  }
  int64_t& known = origins_.try_emplace(path.scanner.position().origin, depth).first->second;
  known = std::max(known, depth);
}

void StackDepth::step(Path& path, const code::Instruction& instruction,
                      const UnwindDepth& unwind_depth) {
  const isa::StackPosition before = path.scanner.position();
  const isa::StackEffect effect = path.scanner.next({instruction.address, instruction.bytes});
  if (const auto operand = path.scanner.operand()) note_operand(*operand, before);
  if (effect.change == Change::None) return;
  const bool transfers = is_branch(instruction.transfer);
  if (transfers || effect.conditional) {
    // A callee takes its return address off again, and a return that is not taken pops nothing.
    path.scanner.move_to(before);
    if (transfers) return;
    if (effect.change == Change::Grow) allocates_ = true;
    if (effect.change != Change::Add) return;
    if (effect.amount > 0) path.released_if_taken += effect.amount;
    return deepen(path, std::max<int64_t>(0, -effect.amount));
  }
  if (path.scanner.position().origin == instruction.end()) {
    note_unknown_move(path, effect, of(before), unwind_depth());
  }
  peak_ = std::max(peak_, of(path));
}

void StackDepth::deepen(Path& path, int64_t bytes) {
  isa::StackPosition position = path.scanner.position();
  position.offset = within_reach(position.offset) - bytes;
  path.scanner.move_to(position);
  peak_ = std::max(peak_, of(position));
}

bool StackDepth::finish_probes(Path& path, isa::StackPosition limit) {
  if (limit.origin != path.scanner.position().origin || of(limit) < of(path)) return false;
  deepen(path, of(limit) - of(path));
  return true;
}

}  // namespace harness::stack
