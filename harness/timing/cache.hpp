#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "harness/result/core.hpp"
#include "harness/result/edge_profile.hpp"

/// Set-associative caches that evict the least recently used line. They hold no data. All three
/// behave alike, and differ in what is fast.
namespace harness::timing {

inline unsigned shift_of(const CacheGeometry& geometry) {
  return geometry.size != 0 ? static_cast<unsigned>(std::countr_zero(geometry.line)) : 0;
}

/// For first-level data, with a power of two of sets: a hit in any way costs one comparison.
class DataCache {
 public:
  explicit DataCache(const CacheGeometry& geometry)
      : shift_(shift_of(geometry)),
        ways_(geometry.ways),
        slots_(geometry.size >> shift_),
        set_mask_(slots_.empty() ? 0 : slots_.size() / ways_ - 1) {
    // Each leads into its own set, so that it never finds the line after its own.
    for (size_t line = 0; line < kHints; ++line)
      hints_[line] = slots_.data() + (line & set_mask_) * ways_;
  }

  [[nodiscard]] bool exists() const { return !slots_.empty(); }
  [[nodiscard]] unsigned shift() const { return shift_; }

  void clear() { std::fill(slots_.begin(), slots_.end(), Slot{}); }

  /// Whether the line is where it was last seen.
  [[nodiscard]] bool surely_has(uint64_t line) const { return hints_[line % kHints]->line == line; }

  /// Uses the line `first` if it surely has it and `last` is the same.
  [[gnu::always_inline]] bool hits(uint64_t first, uint64_t last) {
    Slot* const slot = hints_[first % kHints];
    if (slot->line != last) return false;
    slot->used_at = ++clock_;
    return true;
  }

  /// Calls `hits` for the words from `next` on while it holds, and returns where it did not.
  /// `lines_of` gives a word's two arguments.
  template <typename LinesOf>
  [[gnu::always_inline]] const uint64_t* skip_hits(const uint64_t* next, const uint64_t* end,
                                                   LinesOf lines_of) {
    uint64_t clock = clock_;
    const auto is_hit = [&] {
      const auto [first, last] = lines_of(next);
      Slot* const slot = hints_[first % kHints];
      if (slot->line != last) [[unlikely]] {
        return false;
      }
      slot->used_at = ++clock;
      ++next;
      return true;
    };
    bool goes_on = true;
    while (goes_on && end - next >= 4) {
      __builtin_prefetch(next + kWordsAhead);
      // NOLINTNEXTLINE(misc-redundant-expression): each call takes the next word
      goes_on = is_hit() && is_hit() && is_hit() && is_hit();
    }
    while (goes_on && next != end) goes_on = is_hit();
    clock_ = clock;
    return next;
  }

  /// Uses the line, and returns whether it had to be fetched.
  [[gnu::always_inline]] bool misses(uint64_t line) {
    // The usual numbers of ways, as constants.
    return ways_ == 8 ? misses(line, 8) : ways_ == 4 ? misses(line, 4) : misses(line, ways_);
  }

 private:
  [[gnu::always_inline]] bool misses(uint64_t line, uint32_t ways) {
    Slot* const set = &slots_[(line & set_mask_) * ways];
    uint64_t oldest = UINT64_MAX;  // with its way in the low bits, so that no branch finds it
    uint32_t way = 0;
#pragma GCC unroll 8
    for (; way < ways; ++way) {
      if (set[way].line == line) break;
      oldest = std::min(oldest, set[way].used_at << kWayBits | way);
    }
    const bool missed = way == ways;
    Slot* const slot = set + (missed ? oldest % (1U << kWayBits) : way);
    hints_[line % kHints] = slot;
    *slot = {line, ++clock_};
    return missed;
  }

  static constexpr size_t kHints = 2048;
  static constexpr size_t kWordsAhead = 256;  // another core may have written a log
  static constexpr unsigned kWayBits = 10;

  struct Slot {
    uint64_t line = UINT64_MAX;
    uint64_t used_at = 0;
  };

  uint64_t clock_ = 0;
  unsigned shift_;
  uint32_t ways_;
  std::vector<Slot> slots_;
  uint64_t set_mask_;
  std::array<Slot*, kHints> hints_{};
};

/// For first-level code, with a power of two of sets. Each line that has ever run has a stamp,
/// which its blocks can point to: a hit needs no search at all.
class InstructionCache {
 public:
  /// When the line was last used; 0 if it is not in the cache.
  using Stamp = uint64_t;

  explicit InstructionCache(const CacheGeometry& geometry)
      : shift_(shift_of(geometry)),
        ways_(geometry.ways),
        slots_(geometry.size >> shift_, &unused_) {}
  InstructionCache(const InstructionCache&) = delete;
  InstructionCache& operator=(const InstructionCache&) = delete;
  ~InstructionCache() = default;

  [[nodiscard]] bool exists() const { return !slots_.empty(); }
  [[nodiscard]] unsigned shift() const { return shift_; }
  Stamp& stamp_of(uint64_t line) { return stamps_[line]; }
  void clear() {
    for (Stamp*& slot : slots_) *std::exchange(slot, &unused_) = 0;
  }

  /// Uses both lines, which may be the same, if the cache has both.
  [[gnu::always_inline]] bool hits(Stamp& first, Stamp& last) { return hits(first, last, clock_); }

  /// The same for a loop that has a copy of the clock, and puts it back at its end.
  [[gnu::always_inline]] static bool hits(Stamp& first, Stamp& last, Stamp& clock) {
    if (first == 0 || last == 0) [[unlikely]] {
      return false;
    }
    first = last = ++clock;
    return true;
  }
  Stamp& clock() { return clock_; }

  /// Uses the line, and returns whether it had to be fetched.
  bool misses(uint64_t line, Stamp& stamp) {
    if (std::exchange(stamp, ++clock_) != 0) return false;
    const auto set = std::span(slots_).subspan((line * ways_) % slots_.size(), ways_);
    Stamp*& oldest = *std::ranges::min_element(
        set, [](const Stamp* one, const Stamp* other) { return *one < *other; });
    *std::exchange(oldest, &stamp) = 0;
    return true;
  }

 private:
  uint64_t clock_ = 0;
  unsigned shift_;
  uint32_t ways_;
  Stamp unused_ = 0;
  std::vector<Stamp*> slots_;
  std::unordered_map<uint64_t, Stamp> stamps_;
};

/// For a last level: only the sets that are used take memory.
class LargeCache {
 public:
  explicit LargeCache(const CacheGeometry& geometry)
      : shift_(shift_of(geometry)),
        ways_(geometry.ways),
        sets_(geometry.size != 0 ? (geometry.size >> shift_) / ways_ : 0),
        tags_(static_cast<uint64_t*>(std::calloc(sets_ * ways_ + 1, sizeof(uint64_t)))) {
    if (!tags_) std::abort();
  }

  [[nodiscard]] bool exists() const { return sets_ != 0; }

  /// Uses the line of an address, and returns whether it had to be fetched.
  bool misses(uint64_t address) {
    const uint64_t line = address >> shift_;
    const uint64_t index = (sets_ & (sets_ - 1)) == 0 ? line & (sets_ - 1) : line % sets_;
    uint64_t moved = std::exchange(tags_.get()[index], ~line);
    if (moved == ~line) return false;
    uint64_t* const set = tags_.get() + sets_ + index * (ways_ - 1);
    for (uint32_t way = 0; way + 1 < ways_ && moved != 0; ++way) {
      std::swap(moved, set[way]);
      if (moved == ~line) return false;
    }
    return true;
  }

 private:
  struct Free {
    void operator()(uint64_t* tags) const { std::free(tags); }
  };

  unsigned shift_;
  uint32_t ways_;
  uint64_t sets_;
  // Inverted, so that zero is no line. The newest of all sets come first, where they lie close
  // together, and then each set's others from newer to older.
  std::unique_ptr<uint64_t, Free> tags_;
};

/// The caches of one core. An engine tests for a hit in the first level itself, and comes here with
/// everything else. `count` is called with the member of ModelCounts for each kind of miss.
struct Hierarchy {
  explicit Hierarchy(const Caches& caches)
      : code(caches.instructions), data(caches.data), last(caches.last) {}

  void fetch(uint64_t line, InstructionCache::Stamp& stamp, auto count) {
    if (!code.misses(line, stamp)) return;
    count(&ModelCounts::fetch_misses);
    if (last.exists() && last.misses(line << code.shift())) count(&ModelCounts::last_fetch_misses);
  }

  /// An access that spans two lines is one miss at most, as it is one access.
  [[gnu::always_inline]] void access(uint64_t first_byte, uint64_t last_byte, bool is_store,
                                     auto count) {
    bool missed = false;
    bool missed_last = false;
    for (uint64_t line = first_byte >> data.shift(); line <= last_byte >> data.shift(); ++line) {
      if (!data.misses(line)) continue;
      missed = true;
      if (last.exists() && last.misses(line << data.shift())) missed_last = true;
    }
    if (missed) count(is_store ? &ModelCounts::store_misses : &ModelCounts::load_misses);
    if (missed_last)
      count(is_store ? &ModelCounts::last_store_misses : &ModelCounts::last_load_misses);
  }

  InstructionCache code;
  DataCache data;
  LargeCache last;
};

}  // namespace harness::timing
