#include "harness/trace/function_scope.hpp"

namespace harness::trace {
namespace {

/// Whether reaching the watched function's entry is a call in the source's terms, rather than a
/// loop that starts at its first instruction or a move from one piece of it to another.
bool is_new_call(const Block* from, const Block& to, ShadowStack::Step step) {
  if (to.place.watched == CloneKind::Outlined) return false;
  if (from == nullptr || to.place.watched_entry != to.address) return true;
  if (to.place.watched == CloneKind::Part && from->place.watched == CloneKind::Whole) return false;
  return step == ShadowStack::Step::Called || !from->place.watched;
}

}  // namespace

void FunctionScope::enter(const Block* from, const Block& block, Tally& tally) {
  const ShadowStack::Step step =
      from != nullptr ? stack_.follow(*from, block) : ShadowStack::Step::Stayed;
  if (step == ShadowStack::Step::Stranded && ever_inside_) tally.strandings.add(1);
  if (block.place.watched_entry) {
    if (is_new_call(from, block, step)) tally.calls.add(1);
    if (!inside()) {
      tally.watched.instructions.subtract(index_of(block, *block.place.watched_entry).value_or(0));
    }
    stack_.set_context(kInside);
    ever_inside_ = true;
  }
  resume(block, tally);
}

void FunctionScope::resume(const Block& block, Tally& tally) const {
  tally.is_inside.set(inside() ? 1 : 0);
  if (!inside()) return;
  tally.watched.instructions.add(block.instructions);
  tally.watched.branches.add(block.branches);
}

}  // namespace harness::trace
