#include "harness/trace/overlap_recorder.hpp"

#include "harness/base/lists.hpp"

namespace harness::trace {

void OverlapRecorder::start(OverlapTable& book, Tallies tallies, ThreadCounts& own,
                            Sampling sampling) {
  book_ = &book;
  tallies_ = std::move(tallies);
  own_ = &own;
  sampling_ = sampling;
  thread_ = book.add_thread();
  own.thread.set(thread_);
  book.unmarked_work(thread_).begin_at(own.all.instructions.get());
  open_.clear();
  sampled_.clear();
  has_function_open_ = false;
  read_others();
  book_others();
}

void OverlapRecorder::set_open(std::span<const RegionTable::Id> regions, bool function) {
  constexpr uint64_t kSeldom = 256;
  has_function_open_ = function;
  if (book_ == nullptr) return;
  ++boundaries_;
  book_->unmarked_work(thread_).note_boundary(own_->all.instructions.get(), !regions.empty());
  open_.assign(regions.begin(), regions.end());
  if (function) open_.push_back(OverlapTable::kFunction);
  if (sampling_ == Sampling::AtBoundaries &&
      (boundaries_ <= kBoundariesToSample || boundaries_ % kSeldom == 0)) {
    sample();
  }
  // Regions open one at a time, and the innermost comes last.
  const auto note_open = [&](OverlapTable::Scope scope) {
    book_->note_entry(scope, thread_);
    add_once(sampled_, scope);
  };
  if (!regions.empty()) note_open(regions.back());
  if (function) note_open(OverlapTable::kFunction);
}

void OverlapRecorder::note_start(bool is_process) {
  if (book_ == nullptr) return;
  if (thread_ == 0 && !std::exchange(has_started_another_, true)) {
    book_->unmarked_work(thread_).begin_at(own_->all.instructions.get());
  }
  book_->note_start_by(thread_);
  for (const OverlapTable::Scope scope : open_) {
    if (!is_process || scope != OverlapTable::kFunction) book_->note_start_in(scope);
  }
}

void OverlapRecorder::read_others() {
  if (book_ == nullptr || !book_->has_several_threads()) return;
  for (size_t index = 0; const ThreadCounts* const tally = tallies_(index); ++index) {
    if (index == progress_.size()) progress_.push_back(0);
    const uint64_t now = progress_of(*tally);
    const uint64_t before = std::exchange(progress_[index], now);
    if (tally == own_ || now <= before) continue;
    unbooked_.push_back(
        {static_cast<uint32_t>(tally->thread.get() % OverlapTable::kThreads), before, now});
  }
}

void OverlapRecorder::book_others() {
  for (const auto& [thread, before, now] : unbooked_) {
    for (const OverlapTable::Scope scope : sampled_) book_->add(scope, thread, now - before);
    if (!sampled_.empty()) book_->unmarked_work(thread).note_seen(now);
  }
  unbooked_.clear();
  forget_closed();
}

}  // namespace harness::trace
