#include "harness/trace/overlap_book.hpp"

#include <algorithm>
#include <span>

namespace harness::trace {
namespace {

/// What it takes to start a thread or a process and to wait for it, with lazy binding, at most.
/// Those that were started earlier are at work meanwhile.
constexpr uint64_t kInstructionsToStart = 10'000;

}  // namespace

uint32_t OverlapBook::add_thread() { return std::min(threads_++, kThreads - 1); }

void OverlapBook::add(Scope scope, uint32_t thread, uint64_t instructions) {
  std::atomic<uint32_t>& overlap = overlaps_[scope][thread];
  for (uint32_t before = overlap; before != kHasEntered;) {
    const uint64_t sum = std::min<uint64_t>(before + instructions, kHasEntered - 1);
    if (overlap.compare_exchange_weak(before, static_cast<uint32_t>(sum))) return;
  }
}

Overlap OverlapBook::overlap_of(Scope scope) const {
  Overlap overlap{.has_started_threads = has_started_[scope]};
  const auto overlaps = std::span(overlaps_[scope]).first(std::min(threads_.load(), kThreads));
  // Each thread that had it open has added what it saw.
  const auto witnesses = static_cast<uint64_t>(std::ranges::count_if(
      overlaps, [](const std::atomic<uint32_t>& ran) { return ran == kHasEntered; }));
  for (size_t thread = 0; thread < overlaps.size(); ++thread) {
    const uint64_t ran = overlaps[thread];
    if (ran == kHasEntered) continue;
    overlap.instructions += ran - std::min(ran, starts_[thread] * kInstructionsToStart * witnesses);
  }
  return overlap;
}

}  // namespace harness::trace
