#pragma once

#include <array>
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
  /// What a direction does to a branch in some state. A state is the index of its move for not
  /// taken, and that for taken comes next.
  struct Move {
    uint16_t state;
    /// Four bits for each value of the pattern: its next value times 4, plus 1 for a misprediction.
    uint16_t outcomes;
  };

  /// The part that predicts conditions. A loop may use a copy, if it puts the history back.
  struct Directions {
    /// `index` is index_of the branch.
    [[gnu::always_inline]] bool mispredicts(uint32_t index, bool is_taken) {
      const uint32_t taken = is_taken ? 1 : 0;
      const uint32_t before = std::exchange(history, 2 * history + taken);
      const uint32_t state = states[index];
      if (state == 2 * taken) return false;
      const Move& move = moves[state + taken];
      uint16_t& pattern = patterns[(index ^ before) & mask];
      const uint32_t outcome = uint32_t{move.outcomes} >> pattern;
      states[index] = move.state;
      pattern = outcome & 0xcU;
      return outcome % 2 != 0;
    }

    const Move* moves;
    uint16_t* states;    ///< 0 is steadily not taken, and 2 steadily taken
    uint16_t* patterns;  ///< two-bit counters times 4: from 2 up, the branch will deviate
    uint32_t mask;
    uint32_t history;
  };

  /// `entries` is a power of two, or 0 for a predictor that is never asked.
  explicit BranchPredictor(uint32_t entries);
  BranchPredictor(BranchPredictor&&) = default;
  BranchPredictor& operator=(BranchPredictor&&) = default;
  ~BranchPredictor() = default;

  [[nodiscard]] bool exists() const { return !states_.empty(); }

  /// The branch has led to `to`.
  [[gnu::always_inline]] bool mispredicts(const Branch& branch, uint64_t to) {
    bool missed = false;
    if (branch.is_conditional) {
      missed = directions_.mispredicts(index_of(branch.address), to != branch.next);
      if (to == branch.next) return missed;
    }
    if (branch.is_return) return mispredicts_return(to) || missed;
    if (branch.is_call) note_call(branch.next);
    if (branch.is_direct) return missed;
    uint32_t& target = targets_[(index_of(branch.address) ^ path_) & directions_.mask];
    path_ = path_ << 5U ^ static_cast<uint32_t>(to ^ to >> 4U);
    return std::exchange(target, static_cast<uint32_t>(to)) != static_cast<uint32_t>(to) || missed;
  }

  /// Its parts, for a caller that knows the kind of branch.
  Directions& directions() { return directions_; }
  [[nodiscard]] uint32_t index_of(uint64_t address) const {
    return static_cast<uint32_t>(address ^ address >> 2U) & directions_.mask;
  }
  void note_call(uint64_t next) { returns_[++depth_ % kReturns] = next; }
  bool mispredicts_return(uint64_t to) { return returns_[depth_-- % kReturns] != to; }

 private:
  static constexpr uint32_t kReturns = 32;

  std::vector<uint16_t> states_;
  std::vector<uint16_t> patterns_;
  std::vector<uint32_t> targets_;
  Directions directions_;
  uint32_t path_ = 0;  // of computed targets
  uint32_t depth_ = 0;
  std::array<uint64_t, kReturns> returns_{};
};

}  // namespace harness::timing
