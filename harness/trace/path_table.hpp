#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "harness/base/zero_pages.hpp"

namespace harness::trace {

/// A path is this many edges in a row.
inline constexpr size_t kPathSteps = 7;

/// The numbers of a path's blocks as a log has them, the newest first.
using PathKey = std::span<const uint32_t, kPathSteps + 1>;

/// The key of the path that starts at the block `log[start]`.
inline PathKey path_at(std::span<const uint32_t> log, size_t start) {
  return log.subspan(start - kPathSteps).first<kPathSteps + 1>();
}

/// Keeps a summary of each path that comes often in a log of blocks, so that a reader of the log
/// does once for seven blocks what it would do for each.
template <typename Summary>
class PathTable {
 public:
  /// The most paths that are found at a time.
  static constexpr size_t kBatch = 32;

  struct alignas(64) Path {
    std::array<uint32_t, kPathSteps + 1> key{};
    uint32_t context = UINT32_MAX;  ///< the same blocks in another context are another path
    Summary summary{};
  };

  /// The known paths that follow each other from `log[start]` on, if any. They hold until `add`.
  std::span<Path* const> find(std::span<const uint32_t> log, size_t start, uint32_t context) {
    // The table is too large for the CPU's nearer caches, so all are asked for before any is read.
    const size_t wanted = std::min(batch_, start / kPathSteps);
    Path* const paths = paths_.data();
    const Index& index = *index_;
    for (size_t next = 0; next < wanted; ++next) {
      const PathKey key = path_at(log, start - next * kPathSteps);
      __builtin_prefetch(key.data() - kBlocksAhead);
      found_[next] = paths + index.slots[slot_of(key, context)];
      __builtin_prefetch(found_[next]);
      __builtin_prefetch(reinterpret_cast<const char*>(found_[next] + 1) - 1);
    }
    for (size_t next = 0; next < wanted; ++next) {
      const PathKey key = path_at(log, start - next * kPathSteps);
      if (is_it(*found_[next], key, context)) [[likely]] {
        continue;
      }
      found_[next] = find_elsewhere(key, context);
      if (found_[next] == nullptr) {
        batch_ = std::max<size_t>(next, 1);
        return std::span(found_).first(next);
      }
    }
    batch_ = std::min(2 * batch_, kBatch);
    return std::span(found_).first(wanted);
  }

  /// Whether a path that was not found has come often enough to be added. Most come only once.
  bool is_frequent(PathKey key, uint32_t context) {
    uint8_t& sightings = index_->sightings[slot_of(key, context) % index_->sightings.size()];
    return ++sightings % kSightingsToAdd == 0;
  }

  /// Then it must be cleared before another is added.
  [[nodiscard]] bool is_full() const { return paths_.size() == kMaxPaths; }

  Summary& add(PathKey key, uint32_t context) {
    const size_t slot = slot_of(key, context);
    std::array<uint16_t, kSlots>& slots = index_->slots;
    if (slots[slot] != 0) slots[slot ^ 1U] = slots[slot];
    slots[slot] = static_cast<uint16_t>(paths_.size());
    Path& path = paths_.emplace_back();
    std::ranges::copy(key, path.key.begin());
    path.context = context;
    return path.summary;
  }

  [[nodiscard]] std::span<Path> paths() { return std::span(paths_).subspan(1); }

  void clear() {
    if (paths_.size() > 1) index_->slots.fill(0);
    paths_.resize(1);
  }

 private:
  static constexpr size_t kMaxPaths = size_t{1} << 16U;
  static constexpr unsigned kSlotBits = 17;
  static constexpr size_t kSlots = size_t{1} << kSlotBits;
  static constexpr unsigned kSightingsToAdd = 4;
  static constexpr size_t kBlocksAhead = 512;  // another core may have written the log

  struct Index {
    std::array<uint16_t, kSlots> slots;  ///< a path is in its own, or in the other of that pair
    std::array<uint8_t, kSlots / 4> sightings;
  };

  static uint64_t word_of(const uint32_t* blocks, size_t index) {
    uint64_t word = 0;
    std::memcpy(&word, blocks + 2 * index, sizeof word);
    return word;
  }

  static size_t slot_of(PathKey key, uint32_t context) {
    const uint64_t hash = (word_of(key.data(), 0) + context) * 0x9e3779b97f4a7c15U ^
                          word_of(key.data(), 1) * 0xc2b2ae3d27d4eb4fU ^
                          word_of(key.data(), 2) * 0x165667b19e3779f9U ^
                          word_of(key.data(), 3) * 0xd6e8feb86659fd93U;
    return static_cast<size_t>(hash >> (64 - kSlotBits));
  }

  static bool is_it(const Path& path, PathKey key, uint32_t context) {
    const auto differs = [&](size_t index) {
      return word_of(path.key.data(), index) ^ word_of(key.data(), index);
    };
    return (differs(0) | differs(1) | differs(2) | differs(3) | (path.context ^ context)) == 0;
  }

  // An earlier path of the batch may have swapped the pair already.
  [[gnu::noinline]] Path* find_elsewhere(PathKey key, uint32_t context) {
    const size_t slot = slot_of(key, context);
    std::array<uint16_t, kSlots>& slots = index_->slots;
    if (is_it(paths_[slots[slot ^ 1U]], key, context)) std::swap(slots[slot], slots[slot ^ 1U]);
    return is_it(paths_[slots[slot]], key, context) ? &paths_[slots[slot]] : nullptr;
  }

  std::vector<Path> paths_{1};  // the first is no path
  ZeroPages<Index> index_;
  std::array<Path*, kBatch> found_{};
  size_t batch_ = 1;  // grows while all are found
};

}  // namespace harness::trace
