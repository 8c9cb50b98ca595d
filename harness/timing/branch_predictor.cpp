#include "harness/timing/branch_predictor.hpp"

#include <algorithm>

namespace harness::timing {
namespace {

/// Predictors this large also count the iterations of short loops.
constexpr uint32_t kMinEntriesWithLoops = 8192;
constexpr uint8_t kLongestLoop = 64;
/// A shorter loop fits into the history, and needs no counting.
constexpr uint8_t kShortestLoop = 8;

constexpr uint8_t kSteady = 255;
constexpr uint8_t kDeviationsToFlip = 16;

/// What is known of one branch. A member is 0 when it cannot matter, which keeps the states few.
struct Trend {
  bool is_usually_taken = false;
  bool is_loop = false;                    ///< its last two streaks were equal
  uint8_t streak = kSteady;                ///< in its usual direction, since it last deviated
  uint8_t last_streak = 0;                 ///< the one before, if a loop may be that long
  uint8_t deviations = kDeviationsToFlip;  ///< in a row; a new branch flips at its first
};

/// Each state has its own number below kKeys.
constexpr size_t kKeys = size_t{4} * (kLongestLoop * kLongestLoop + kSteady + 1);
size_t key_of(const Trend& trend) {
  const size_t place = trend.deviations != 0    ? kLongestLoop + trend.deviations
                       : trend.last_streak != 0 ? kLongestLoop * trend.last_streak + trend.streak
                                                : kLongestLoop * kLongestLoop + trend.streak;
  return 4 * place + (trend.is_loop ? 2 : 0) + (trend.is_usually_taken ? 1 : 0);
}

Trend after_usual(Trend trend) {
  if (trend.streak == kSteady) return trend;
  if (trend.streak++ < trend.last_streak) return trend;
  return {.is_usually_taken = trend.is_usually_taken, .streak = trend.streak, .deviations = 0};
}

Trend after_deviation(const Trend& trend, uint8_t longest_loop) {
  const auto deviations = static_cast<uint8_t>(trend.streak == 0 ? trend.deviations + 1 : 0);
  if (trend.deviations == kDeviationsToFlip || deviations == kDeviationsToFlip) {
    return {.is_usually_taken = !trend.is_usually_taken, .deviations = 0};
  }
  const bool may_be_loop = trend.streak >= kShortestLoop && trend.streak < longest_loop;
  return {.is_usually_taken = trend.is_usually_taken,
          .is_loop = may_be_loop && trend.streak == trend.last_streak,
          .streak = 0,
          .last_streak = may_be_loop ? trend.streak : uint8_t{0},
          .deviations = deviations};
}

// A branch that goes as it long has leaves the patterns to the others.
uint16_t outcomes_of(const Trend& trend, bool deviates) {
  const bool is_steady = trend.streak == kSteady && !deviates;
  unsigned outcomes = 0;
  for (int pattern = 3; pattern >= 0; --pattern) {
    const bool will_deviate = trend.is_loop ? trend.streak == trend.last_streak : pattern >= 2;
    const int next = is_steady ? pattern : std::clamp(pattern + (deviates ? 1 : -1), 0, 3);
    outcomes = 16 * outcomes + 4 * static_cast<unsigned>(next) +
               (!is_steady && will_deviate != deviates ? 1 : 0);
  }
  return static_cast<uint16_t>(outcomes);
}

/// A new branch's state comes after the two steady ones.
constexpr uint16_t kNewState = 4;

/// The rules above for each state that a branch can reach. A table needs no branches of its own,
/// which would be as hard to predict as the program's.
std::vector<BranchPredictor::Move> make_moves(uint8_t longest_loop) {
  constexpr uint16_t kUnknown = 1;
  std::vector<Trend> trends;
  std::vector<uint16_t> states(kKeys, kUnknown);
  const auto state_of = [&](const Trend& trend) {
    uint16_t& state = states[key_of(trend)];
    if (state == kUnknown) {
      state = static_cast<uint16_t>(2 * trends.size());
      trends.push_back(trend);
    }
    return state;
  };
  for (const bool is_taken : {false, true})
    state_of({.is_usually_taken = is_taken, .deviations = 0});
  state_of({});
  std::vector<BranchPredictor::Move> moves;
  while (moves.size() < 2 * trends.size()) {
    const Trend trend = trends[moves.size() / 2];
    const bool deviates = (moves.size() % 2 != 0) != trend.is_usually_taken;
    const Trend next = deviates ? after_deviation(trend, longest_loop) : after_usual(trend);
    moves.push_back({state_of(next), outcomes_of(trend, deviates)});
  }
  return moves;
}

// They are never freed, since a thread of an emulator may run while another exits.
template <uint8_t LongestLoop>
const BranchPredictor::Move* moves_for() {
  static const auto* const moves = new std::vector(make_moves(LongestLoop));
  return moves->data();
}

}  // namespace

BranchPredictor::BranchPredictor(uint32_t entries)
    : states_(entries, kNewState),
      patterns_(entries, 4),
      targets_(entries),
      directions_{entries >= kMinEntriesWithLoops ? moves_for<kLongestLoop>() : moves_for<0>(),
                  states_.data(), patterns_.data(), entries - 1, 0} {}

}  // namespace harness::timing
