#include "harness/trace/overlap_table.hpp"

#include <algorithm>
#include <span>

namespace harness::trace {
namespace {

/// What it takes to start a thread or a process and to wait for it, with lazy binding, at most.
/// Those that were started earlier are at work meanwhile.
constexpr uint64_t kInstructionsToStart = 10'000;

/// Likewise for a thread to begin, to set up its first region and to end. With glibc and lazy
/// binding that takes up to 13,000.
constexpr uint64_t kInstructionsAroundRegions = 20'000;

}  // namespace

void UnmarkedWork::begin_at(uint64_t position) {
  before_regions_.set(0);
  stretch_start_.set(position);
}

void UnmarkedWork::note_boundary(uint64_t position, bool is_in_region) {
  if (is_in_region == is_in_region_) return;
  is_in_region_ = is_in_region;
  has_regions_ = true;
  if (is_in_region) before_regions_.add(position - std::min(position, stretch_start_.get()));
  stretch_start_.set(position);
}

uint64_t UnmarkedWork::max_of(uint64_t overlap) const {
  if (!has_regions_) return overlap;
  const uint64_t seen = seen_;
  const uint64_t last_stretch = is_in_region_ ? 0 : seen - std::min(seen, stretch_start_.get());
  const uint64_t unmarked = before_regions_.get() + last_stretch;
  return std::min(overlap, unmarked - std::min(unmarked, kInstructionsAroundRegions));
}

uint32_t OverlapTable::add_thread() { return std::min(threads_++, kThreads - 1); }

void OverlapTable::add(Scope scope, uint32_t thread, uint64_t instructions) {
  std::atomic<uint32_t>& overlap = overlaps_[scope][thread];
  for (uint32_t before = overlap; before != kHasEntered;) {
    const uint64_t sum = std::min<uint64_t>(before + instructions, kHasEntered - 1);
    if (overlap.compare_exchange_weak(before, static_cast<uint32_t>(sum))) return;
  }
}

Overlap OverlapTable::overlap_of(Scope scope) const {
  Overlap overlap{.has_started_threads = has_started_[scope]};
  const auto overlaps = std::span(overlaps_[scope]).first(std::min(threads_.load(), kThreads));
  // Each thread that had it open has added what it saw.
  const auto witnesses = static_cast<uint64_t>(std::ranges::count_if(
      overlaps, [](const std::atomic<uint32_t>& ran) { return ran == kHasEntered; }));
  for (size_t thread = 0; thread < overlaps.size(); ++thread) {
    uint64_t ran = overlaps[thread];
    if (ran == kHasEntered) continue;
    if (thread != kThreads - 1) ran = unmarked_[thread].max_of(ran);
    overlap.instructions += ran - std::min(ran, starts_[thread] * kInstructionsToStart * witnesses);
  }
  return overlap;
}

}  // namespace harness::trace
