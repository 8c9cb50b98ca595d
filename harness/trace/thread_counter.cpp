#include "harness/trace/thread_counter.hpp"

#include <utility>

namespace harness::trace {

const Block ThreadCounter::kNoBlock{};

void ThreadCounter::move_to(ThreadCounts& tally) {
  if (tally_ != nullptr) regions_.start_child(snapshot(tally_->all), snapshot(tally.all));
  if (flow_ != nullptr) flow_->start_child();
  tally_ = &tally;
  tally.is_inside.set(0);
  tally.handlers.set(interrupted_.size());
  for (Interruption& interruption : interrupted_) interruption.watched.reset();
  finish_block();
}

void ThreadCounter::record_overlap_in(OverlapTable& book, OverlapRecorder::Tallies tallies,
                                      OverlapRecorder::Sampling sampling) {
  overlap_.start(book, std::move(tallies), *tally_, sampling);
  if (scope_.inside()) overlap_.set_open({}, true);
}

void ThreadCounter::note_open_scopes() {
  overlap_.set_open(regions_.open_regions(), tally_->is_inside.get() != 0);
}

void ThreadCounter::enter_flagged(const Block& block) {
  const uint8_t flags = block.flags.load(std::memory_order_relaxed);
  const bool followed = (flags & Block::Followed) != 0;
  if ((flags & Block::MayResume) != 0 && overlaps_current(block) && take_back_from(block)) {
    return resume(block);
  }
  if ((flags & Block::FaultHandler) != 0) doubt_last_block(*tally_);
  // A handler is also an ordinary function, which the program may call or run into.
  if ((flags & Block::Handler) != 0 && current_->exit.target != block.address &&
      (current_->end != block.address || isa::is_branch(current_->exit))) {
    enter_handler((flags & Block::FaultHandler) != 0);
  }
  // A handler that mends a fault goes back into the block, which has not taken its exit yet.
  if (std::exchange(after_fault_, false) && index_of(*current_, block.address)) {
    resume(block);
  } else {
    follow(block);
  }
  if ((flags & Block::Copies) != 0) add_rep_iterations(1);
  // Handlers that returned to a caller, or were left by longjmp, will not call sigreturn.
  if (followed && interrupted_.size() > scope_.handlers()) {
    interrupted_.erase(interrupted_.begin() + static_cast<ptrdiff_t>(scope_.handlers()),
                       interrupted_.end());
  }
}

void ThreadCounter::record_flags(uint32_t index) {
  if (flow_ != nullptr) flow_->set_flags(regions_.is_paused(), scope_.holds(*current_, index));
}

void ThreadCounter::cross_inlined_edge(uint32_t index) {
  if (flow_ == nullptr) return;
  record_flags(index);
  flow_->move_rest(*current_, index);
}

void ThreadCounter::follow_closely(const Block& block) {
  const Block& from = *current_;
  const bool was_inside = scope_.inside();
  if (is_followed(block)) {
    scope_.enter(from, block, *tally_);
    if (overlap_.has_function_open() != (tally_->is_inside.get() != 0)) note_open_scopes();
  }
  count(block);
  if (flow_ == nullptr) return;
  const uint64_t entry = block.place.watched_entry.value_or(block.address);
  const bool runs_into_watched = entry != block.address && !was_inside;
  if (!runs_into_watched) record_flags();
  flow_->enter(from, block);
  if (!runs_into_watched) return;
  record_flags();
  flow_->move_rest(block, index_of(block, entry).value_or(0));
}

// A wrong prediction is on the account of the function that is left, and the fetch is not.
void ThreadCounter::enter_across(const Block& block) {
  const Block& from = *current_;
  Work& clock = calls_->clock();
  count(block);
  const bool may_change_frames = CallRecorder::may_change_frames(from, block);
  if (!calls_->has_models()) {
    if (may_change_frames) calls_->follow(from, block);
    clock.instructions += block.instructions;
    return flow_->enter(from, block);
  }
  ModelCounts& counts = clock.counts;
  std::pair fetches(counts.fetch_misses, counts.last_fetch_misses);
  const auto swap_fetches = [&] {
    std::swap(fetches.first, counts.fetch_misses);
    std::swap(fetches.second, counts.last_fetch_misses);
  };
  flow_->enter(from, block);
  swap_fetches();
  if (may_change_frames) calls_->follow(from, block);
  swap_fetches();
  clock.instructions += block.instructions;
}

void ThreadCounter::resume(const Block& block) {
  if (is_followed(block)) scope_.count(block, *tally_);
  if (calls_ != nullptr) {
    calls_->resume(block);
    calls_->clock().instructions += block.instructions;
  }
  count(block);
  record_flags();
  if (flow_ == nullptr) return;
  flow_->lose_place();
  flow_->enter(kNoBlock, block);
}

void ThreadCounter::take_over_from(const ThreadCounter& other, CallRecorder* calls) {
  current_ = other.current_;
  if (is_followed(*current_)) scope_.resume(*current_);
  flow_ = other.flow_;
  if (flow_ == nullptr) return;
  flow_->set_regions(regions_.open_regions());
  if (calls == nullptr) return;
  profile_in(*calls);
  calls->resume(*current_);
}

// A real branch into the current block would give a block that runs to the same end. So a block of
// one instruction is a restart, unless that is the last instruction and leads to itself.
bool ThreadCounter::take_back_from(const Block& block) {
  const std::optional<uint32_t> done = index_of(*current_, block.address);
  if (!done) return false;
  const isa::Transfer& exit = current_->exit;
  if (block.address == current_->last_address &&
      (exit.kind == isa::Transfer::Kind::Return || exit.target == block.address)) {
    return false;
  }
  take_back(*done, current_->instructions);
  return true;
}

void ThreadCounter::take_back(uint32_t first, uint32_t end) {
  if (flow_ != nullptr) flow_->take_back(*current_, first, end);
  if (calls_ != nullptr) calls_->clock().instructions -= end - first;
  tally_->all.instructions.subtract(end - first);
  if (end == current_->instructions) tally_->all.branches.subtract(current_->branches);
  scope_.take_back(*current_, first, end, *tally_);
}

void ThreadCounter::mark(const Marker& marker, RegionTable& book) {
  Counts now = snapshot(tally_->all);
  now.instructions -= current_->instructions - marker.index;
  now.branches -= current_->branches;
  const size_t open = regions_.open_regions().size();
  regions_.mark(marker, now, book);
  if (regions_.open_regions().size() != open) note_open_scopes();
  if (flow_ == nullptr) return;
  flow_->set_flags(true, scope_.holds(*current_, marker.index));  // the marker is harness's own
  flow_->move_rest(*current_, marker.index);
  flow_->set_regions(regions_.open_regions());
  record_flags(marker.index);
  flow_->move_rest(*current_, marker.index + 1);
}

void ThreadCounter::enter_handler(bool may_be_fault) {
  const isa::Transfer& exit = current_->exit;
  begin_handler(may_be_fault,
                isa::is_branch(exit) && exit.kind != isa::Transfer::Kind::Return && !exit.target);
}

void ThreadCounter::begin_handler(bool may_be_fault, bool may_be_call) {
  if (may_be_fault) doubt_last_block(*tally_);
  if (interrupted_.size() == kMostNestedHandlers) interrupted_.erase(interrupted_.begin());
  interrupted_.push_back({current_, may_be_fault, regions_.unpause(snapshot(tally_->all))});
  tally_->handlers.set(interrupted_.size());
  if (may_be_call && scope_.inside()) interrupted_.back().watched = snapshot(tally_->watched);
  if (!scope_.frames().empty()) scope_.begin_handler(*current_, may_be_call);
  if (calls_ != nullptr) calls_->enter_handler(*current_);
  current_ = &kNoBlock;
  if (flow_ != nullptr) flow_->lose_place();
}

void ThreadCounter::leave_handler() {
  if (interrupted_.empty()) return;
  current_ = interrupted_.back().block;
  after_fault_ = interrupted_.back().may_be_fault;
  if (interrupted_.back().was_paused) regions_.pause(snapshot(tally_->all));
  if (const std::optional<Counts>& before = interrupted_.back().watched) {
    tally_->watched.instructions.set(before->instructions);
    tally_->watched.branches.set(before->branches);
    tally_->watched.rep_halves.set(before->rep_halves);
  }
  interrupted_.pop_back();
  tally_->handlers.set(interrupted_.size());
  if (calls_ != nullptr) calls_->leave_handler();
  scope_.leave_handler();
  record_flags();
  if (flow_ != nullptr) flow_->lose_place();
}

}  // namespace harness::trace
