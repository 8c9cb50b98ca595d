#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "harness/trace/model_replay.hpp"
#include "harness/trace/path_table.hpp"
#include "harness/trace/thread_counter.hpp"

namespace harness::trace {

/// Gives a ThreadCounter a log of blocks several at a time.
///
/// A path that has come often is only counted, and its edges are recorded when it leaves the
/// cache. Of its edges, the counter sees just the events: those at which a call may begin or end.
/// The threads of a process can share one cache.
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
      if (models != nullptr && may_change_context(log[left - 1], blocks, counter))
        models->reach(left);
      return follow(log[--left]);
    };
    if (models != nullptr) models->reach(left);
    if (left != 0) follow_next();
    while (left > kPathSteps) {
      left = replay_known(log, left, blocks, counter, models);
      if (left <= kPathSteps) break;
      const uint32_t context = counter.context();
      const PathKey key = path_at(log, left);
      bool is_plain = true;
      for (size_t step = 0; step < kPathSteps; ++step) is_plain = follow_next() && is_plain;
      if (is_plain && counter.context() == context) add(key, blocks, counter);
    }
    for (size_t rest = left; rest != 0; --rest) follow_next();
    if (models != nullptr) models->reach(0);
  }

  /// Records the edges of all the paths that have been counted, and forgets the paths.
  void flush(const std::vector<const Block*>& blocks, ThreadCounter& counter);

 private:
  /// An edge that is an event.
  struct Crossing {
    const Block* from;
    const Block* to;
    CallTable::Arc* arc = nullptr;  ///< that it opened last
  };

  /// One word, so that a single addition moves it from its path to a batch of paths.
  struct Event {
    uint64_t instructions : 16 = 0;  ///< these three count what comes before the edge
    uint64_t branches : 12 = 0;
    uint64_t steps : 12 = 0;
    uint64_t kind : 2 = 0;     ///< an EdgeKind
    uint64_t watched : 2 = 0;  ///< a FunctionScope::Contact
    uint64_t crossing : 20 = 0;
  };

  struct Summary {
    uint32_t event_count = 0;
    int64_t count = 0;
    uint64_t length = 0;  ///< an Event after the last step
    std::array<uint64_t, kPathSteps + 1> events{};
  };
  using Table = PathTable<Summary>;

  static bool is_event(const Block& from, const Block& to, const ThreadCounter& counter);

  /// Whether what the models count may go elsewhere once the counter has entered that block.
  static bool may_change_context(uint32_t index, const std::vector<const Block*>& blocks,
                                 const ThreadCounter& counter);

  /// Takes paths from the log for as long as they are known, and returns how much of it is left.
  size_t replay_known(std::span<const uint32_t> log, size_t left,
                      const std::vector<const Block*>& blocks, ThreadCounter& counter,
                      ModelReplay* models);
  void follow_calls(std::span<const uint64_t> events, Event end, CallRecorder& calls,
                    ModelReplay* models, size_t left);
  void follow_scope(std::span<const uint64_t> events, Event end, ThreadCounter& counter);
  void add(PathKey key, const std::vector<const Block*>& blocks, ThreadCounter& counter);
  uint32_t crossing_of(const Block& from, const Block& to);

  Table table_;
  std::vector<Crossing> crossings_;
  std::unordered_map<uint64_t, uint32_t> crossing_numbers_;  // by the numbers of the two blocks
};

}  // namespace harness::trace
