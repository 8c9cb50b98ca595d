#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace harness::timing {

struct Branch {
  uint64_t address = 0;
  uint64_t next = 0;  ///< the address of the instruction after it
  bool is_conditional = false;
  bool is_call = false;
  bool is_return = false;
  bool is_direct = false;
};

/// A textbook predictor, since real ones are not published (docs/reference/models.md). The target
/// of a direct branch is always known.
class BranchPredictor {
 public:
  /// Predictors this large also count the iterations of short loops.
  static constexpr uint32_t kMinEntriesWithLoops = 8192;
  static constexpr uint16_t kLongestLoop = 64;

  /// `entries` is a power of two, or 0 for a predictor that is never asked.
  explicit BranchPredictor(uint32_t entries)
      : mask_(entries - 1),
        longest_loop_(entries >= kMinEntriesWithLoops ? kLongestLoop : 0),
        branches_(entries),
        patterns_(entries, 1),
        targets_(entries) {}

  [[nodiscard]] bool exists() const { return !branches_.empty(); }

  /// The branch has led to `to`.
  [[gnu::always_inline]] bool mispredicts(const Branch& branch, uint64_t to) {
    bool missed = false;
    if (branch.is_conditional) {
      missed = mispredicts_direction(index_of(branch.address), to != branch.next);
      if (to == branch.next) return missed;
    }
    if (branch.is_return) return returns_[depth_-- % kReturns] != to || missed;
    if (branch.is_call) returns_[++depth_ % kReturns] = branch.next;
    if (branch.is_direct) return missed;
    uint32_t& target = targets_[(index_of(branch.address) ^ path_) & mask_];
    path_ = path_ << 5U ^ static_cast<uint32_t>(to ^ to >> 4U);
    return std::exchange(target, static_cast<uint32_t>(to)) != static_cast<uint32_t>(to) || missed;
  }

  /// For a direct conditional jump these two do the same, and the first need be called only once.
  [[nodiscard]] uint32_t index_of(uint64_t address) const {
    return static_cast<uint32_t>(address ^ address >> 2U) & mask_;
  }
  [[gnu::always_inline]] bool mispredicts_direction(uint32_t index, bool taken) {
    const uint32_t history = std::exchange(history_, history_ << 1U | (taken ? 1U : 0U));
    Entry& branch = branches_[index];
    const Trend steady{.is_usually_taken = taken};
    if (std::bit_cast<uint32_t, Trend>(branch) == std::bit_cast<uint32_t>(steady)) return false;
    const bool deviates = taken != branch.is_usually_taken;
    uint16_t& pattern = patterns_[(index ^ history) & mask_];
    const bool will_deviate = branch.is_loop ? branch.streak == branch.last_streak : pattern >= 2;
    constexpr uint32_t kNext = 0x33212100;  // a digit for each value: down, then up
    pattern = kNext >> 4 * (pattern + (deviates ? 4U : 0U)) & 3U;
    if (deviates) {
      note_deviation(branch);
    } else if (branch.streak++ >= branch.last_streak) {
      branch.is_loop = false;
    }
    return will_deviate != deviates;
  }

 private:
  static constexpr uint32_t kReturns = 32;
  static constexpr uint16_t kSteady = 255;
  static constexpr uint16_t kDeviationsToFlip = 16;

  /// One comparison of this finds a branch that goes as it long has, and so is no loop.
  struct Trend {
    uint16_t streak = kSteady;  ///< in its usual direction, since it last deviated
    bool is_usually_taken = false;
    bool is_loop = false;
  };
  struct Entry : Trend {
    uint16_t last_streak = 0;                 ///< how many there were the time before
    uint16_t deviations = kDeviationsToFlip;  ///< in a row
  };

  void note_deviation(Entry& branch) const {
    const bool is_new = branch.deviations == kDeviationsToFlip;
    branch.deviations = branch.streak == 0 ? branch.deviations + 1 : 0;
    if (is_new || branch.deviations == kDeviationsToFlip) {
      branch = {{.is_usually_taken = !branch.is_usually_taken}, 0, 0};
      return;
    }
    // A loop that is short enough for the history needs no counting.
    branch.is_loop =
        branch.streak == branch.last_streak && branch.streak > 7 && branch.streak < longest_loop_;
    branch.last_streak = std::exchange(branch.streak, 0);
  }

  uint32_t mask_;
  uint16_t longest_loop_;
  uint32_t history_ = 0;  // of directions
  uint32_t path_ = 0;     // of computed targets
  uint32_t depth_ = 0;
  std::vector<Entry> branches_;
  std::vector<uint16_t> patterns_;  // two-bit counters: from 2 up, the branch will deviate
  std::vector<uint32_t> targets_;
  std::array<uint64_t, kReturns> returns_{};
};

}  // namespace harness::timing
