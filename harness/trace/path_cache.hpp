#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <vector>

#include "harness/trace/model_replay.hpp"
#include "harness/trace/thread_counter.hpp"

namespace harness::trace {

/// Gives a ThreadCounter a log of blocks several at a time.
///
/// The log is cut into paths of a fixed length. A path that has come before is only counted, and
/// its edges are recorded when it leaves the cache. Of its blocks, the counter sees just those at
/// which a call begins or ends. The threads of a process can share one cache.
class PathCache {
 public:
  /// `log` has indices in `blocks`, the newest first. `follow` gives the counter the block of an
  /// index, which it also enters in `blocks`, and returns false if it must always see that block.
  /// `models` have begun the same log, or are null.
  template <typename Follow>
  void replay(std::span<const uint32_t> log, const std::vector<const Block*>& blocks,
              ThreadCounter& counter, ModelReplay* models, Follow follow) {
    // The first and the last block go to the counter, since a signal may have cut them short.
    size_t left = log.size();
    const auto follow_next = [&] {
      if (models != nullptr) models->reach(left);
      return follow(log[--left]);
    };
    if (left != 0) follow_next();
    while (left > kSteps) {
      left = counter.calls_ != nullptr ? replay_known<true>(log, left, blocks, counter, models)
                                       : replay_known<false>(log, left, blocks, counter, models);
      if (left <= kSteps) break;
      const uint32_t context = counter.context();
      bool is_plain = true;
      for (size_t step = 0; step < kSteps; ++step) is_plain = follow_next() && is_plain;
      if (is_plain && counter.context() == context) add(&log[left], blocks, counter);
    }
    for (size_t rest = left; rest != 0; --rest) follow_next();
    if (models != nullptr) models->reach(0);
  }

  /// Records the edges of all the paths that have been counted.
  void flush(const std::vector<const Block*>& blocks, ThreadCounter& counter);

 private:
  static constexpr size_t kSteps = 7;
  static constexpr unsigned kFirstBits = 8;
  static constexpr unsigned kMostBits = 15;

  /// The block before the path, at the end, and those of its steps.
  using Key = std::array<uint32_t, kSteps + 1>;

  struct alignas(64) Path {
    Key key{};
    int64_t count = 0;  ///< of the times that it has not been recorded for
    uint32_t context = UINT32_MAX;
    uint8_t events = 0;   ///< a bit for each step that may change frames, from bit 1 up
    uint8_t watched = 0;  ///< and for each of those that has a part of the watched function
    std::array<uint8_t, kSteps + 1> instructions{};  ///< up to and including each step
    std::array<uint8_t, kSteps + 1> branches{};

    [[nodiscard]] const Block& block(size_t step, const Block* const* blocks) const {
      return *blocks[key[kSteps - step]];
    }
  };
  using Set = std::array<Path, 2>;

  [[nodiscard]] Set& set_of(const uint32_t* key, uint32_t context);

  /// Takes paths from the log for as long as they are known, and returns how much of it is left.
  template <bool IsProfiled>
  size_t replay_known(std::span<const uint32_t> log, size_t left,
                      const std::vector<const Block*>& blocks, ThreadCounter& counter,
                      ModelReplay* models);
  void add(const uint32_t* key, const std::vector<const Block*>& blocks, ThreadCounter& counter);
  static void record(Path& path, const std::vector<const Block*>& blocks, ThreadCounter& counter);

  unsigned bits_ = kFirstBits;
  size_t added_ = 0;
  std::vector<Set> sets_{size_t{1} << kFirstBits};
};

}  // namespace harness::trace
