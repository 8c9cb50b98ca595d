#include "harness/trace/function_scope.hpp"

#include <algorithm>
#include <utility>

namespace harness::trace {
namespace {

/// Whether reaching the watched function's entry is a call in the source's terms, rather than a
/// loop that starts at its first instruction or a move from one piece of it to another.
bool is_new_call(const Block& from, const Block& to, CallStep step) {
  if (to.place.watched == CloneKind::Outlined) return false;
  if (to.place.watched_entry != to.address) return true;
  if (to.place.watched == CloneKind::Part && from.place.watched == CloneKind::Whole) return false;
  return step == CallStep::Called || !from.place.watched;
}

bool ends_inlined(const Block& block) {
  return !block.place.inlined_edges.empty() && is_inlined(block.place, block.instructions - 1);
}

/// Whether `to` is where an inlined copy begins, but is reached by a loop of that copy's own.
bool loops_to_start(const Block& from, const Block& to) {
  return !to.place.inlined_calls.empty() && to.place.inlined_calls.front() == 0 &&
         from.exit.kind == isa::Transfer::Kind::Jump && from.exit.target == to.address &&
         to.address <= from.last_address;
}

}  // namespace

FunctionScope::Contact FunctionScope::contact_of(const Block& from, const Block& block) {
  if (!from.place.inlined_edges.empty() || !block.place.inlined_edges.empty())
    return Contact::Other;
  if (!block.place.watched_entry) return Contact::None;
  const bool is_call =
      kind_of(from, block) == EdgeKind::Call && is_new_call(from, block, CallStep::Called);
  return is_call ? Contact::Call : Contact::Other;
}

void FunctionScope::enter(const Block& from, const Block& block, ThreadCounts& counts) {
  CallStep step = CallStep::Stayed;
  if (may_change_frames(from, block)) {
    step = follow(from, block);
    if (std::exchange(is_lost_, false)) counts.lost_track.add(1);
  }
  if (block.place.watched_entry) {
    enter_symbol(from, block, step, counts);
  } else if (!inside() && ends_inlined(from)) {
    if (step == CallStep::Called ||
        (step == CallStep::TailCalled && from.exit.kind == isa::Transfer::Kind::Jump)) {
      go_inside(block, block.address);
    } else if (loops_to_start(from, block)) {
      counts.calls.subtract(1);
    }
  }
  count(block, counts);
}

void FunctionScope::enter_symbol(const Block& from, const Block& block, CallStep step,
                                 ThreadCounts& counts) {
  const bool is_part = block.place.watched == CloneKind::Part;
  if (is_new_call(from, block, step) && !(is_part && ends_inlined(from))) {
    counts.calls.add(1);
    if (is_part && !inside()) counts.partial_calls.add(1);
  }
  if (!inside()) {
    counts.watched.instructions.subtract(index_of(block, *block.place.watched_entry).value_or(0));
  }
  go_inside(block, *block.place.watched_entry);
}

// Each function that the block runs into after `address` has a frame already.
void FunctionScope::go_inside(const Block& block, uint64_t address) {
  is_inside_ = was_ever_inside_ = true;
  auto frame = frames_.rbegin();
  frame->is_inside = true;
  for (const Entry& entry : block.place.entries) {
    if (entry.function > address && frame->link == Link::Tail) (++frame)->is_inside = true;
  }
}

// Of several activations of one function, any might have caught the exception.
void FunctionScope::on_guess(size_t kept) {
  const Frame& resumed = frames_[kept - 1];
  for (size_t index = 0; index + 1 < kept; ++index) {
    const Frame& older = frames_[index];
    if (older.extent == resumed.extent && older.is_inside != resumed.is_inside &&
        frames_[index + 1].link != Link::Tail) {
      is_lost_ = true;
    }
  }
}

FunctionScope::Share FunctionScope::share_of(const Block& block, uint32_t first,
                                             uint32_t end) const {
  const uint64_t branches = end == block.instructions ? block.branches : 0U;
  if (inside()) return {end - first, branches};
  Share share{.branches = ends_inlined(block) ? branches : 0U};
  const std::vector<uint32_t>& edges = block.place.inlined_edges;
  for (size_t edge = 0; edge < edges.size(); edge += 2) {
    const uint32_t stop = edge + 1 < edges.size() ? edges[edge + 1] : end;
    share.instructions += std::clamp(stop, first, end) - std::clamp(edges[edge], first, end);
  }
  for (const uint32_t index : block.place.inlined_calls) {
    if (first <= index && index < end) ++share.inlined_calls;
  }
  return share;
}

void FunctionScope::count(const Block& block, ThreadCounts& counts) const {
  const bool has_share = inside() || !block.place.inlined_edges.empty();
  counts.is_inside.set(has_share ? 1 : 0);
  if (!has_share) return;
  const Share share = share_of(block, 0, block.instructions);
  counts.watched.instructions.add(share.instructions);
  counts.watched.branches.add(share.branches);
  if (block.place.inlined_edges.empty()) return;
  counts.calls.add(share.inlined_calls);
  counts.inlined_blocks.add(1);
  if (block.place.has_merged_copy && !inside()) counts.merged_blocks.add(1);
}

void FunctionScope::roll_back(const Block& block, uint32_t first, uint32_t end,
                              ThreadCounts& counts) const {
  const Share share = share_of(block, first, end);
  counts.watched.instructions.subtract(share.instructions);
  counts.watched.branches.subtract(share.branches);
  counts.calls.subtract(share.inlined_calls);
}

}  // namespace harness::trace
