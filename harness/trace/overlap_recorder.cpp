#include "harness/trace/overlap_recorder.hpp"

#include "harness/base/lists.hpp"

namespace harness::trace {

void OverlapRecorder::start(OverlapTable& table, Threads threads, ThreadCounts& own,
                            Sampling sampling) {
  table_ = &table;
  threads_ = std::move(threads);
  own_ = &own;
  sampling_ = sampling;
  thread_ = table.add_thread();
  own.thread.set(thread_);
  table.unmarked_work(thread_).begin_at(own.all.instructions.get());
  open_.clear();
  sampled_.clear();
  has_function_open_ = false;
  read_others();
  record_others();
}

void OverlapRecorder::set_open(std::span<const RegionTable::Id> regions, bool function) {
  constexpr uint64_t kSeldom = 256;
  has_function_open_ = function;
  if (table_ == nullptr) return;
  ++boundaries_;
  table_->unmarked_work(thread_).note_boundary(own_->all.instructions.get(), !regions.empty());
  open_.assign(regions.begin(), regions.end());
  if (function) open_.push_back(OverlapTable::kFunction);
  if (sampling_ == Sampling::AtBoundaries &&
      (boundaries_ <= kBoundariesToSample || boundaries_ % kSeldom == 0)) {
    sample();
  }
  // Regions open one at a time, and the innermost comes last.
  const auto note_open = [&](OverlapTable::Scope scope) {
    table_->note_entry(scope, thread_);
    add_once(sampled_, scope);
  };
  if (!regions.empty()) note_open(regions.back());
  if (function) note_open(OverlapTable::kFunction);
}

void OverlapRecorder::note_start(bool is_process) {
  if (table_ == nullptr) return;
  if (thread_ == 0 && !std::exchange(has_started_another_, true)) {
    table_->unmarked_work(thread_).begin_at(own_->all.instructions.get());
  }
  table_->note_start_by(thread_);
  for (const OverlapTable::Scope scope : open_) {
    if (!is_process || scope != OverlapTable::kFunction) table_->note_start_in(scope);
  }
}

void OverlapRecorder::read_others() {
  if (table_ == nullptr || !table_->has_several_threads()) return;
  for (size_t index = 0; const ThreadCounts* const counts = threads_(index); ++index) {
    if (index == progress_.size()) progress_.push_back(0);
    const uint64_t now = progress_of(*counts);
    const uint64_t before = std::exchange(progress_[index], now);
    if (counts == own_ || now <= before) continue;
    pending_.push_back(
        {static_cast<uint32_t>(counts->thread.get() % OverlapTable::kThreads), before, now});
  }
}

void OverlapRecorder::record_others() {
  for (const auto& [thread, before, now] : pending_) {
    for (const OverlapTable::Scope scope : sampled_) table_->add(scope, thread, now - before);
    if (!sampled_.empty()) table_->unmarked_work(thread).note_seen(now);
  }
  pending_.clear();
  forget_closed();
}

}  // namespace harness::trace
