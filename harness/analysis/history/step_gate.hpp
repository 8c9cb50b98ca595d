#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "harness/analysis/compare/gate.hpp"
#include "harness/analysis/history/steps.hpp"

namespace harness {

/// Applies limits to each step of a history, with the first step as the baseline. Its verdict lists
/// a check only at the step where that stops holding, and says each sentence once.
class StepGate {
 public:
  /// The options must outlast this.
  explicit StepGate(const GateOptions& options);

  /// For each step in order. `runs` has a side, with its scopes, for each series.
  void judge_step(const Sequence& sequence, size_t step, std::vector<Side> runs);

  [[nodiscard]] const Verdict& verdict() const { return verdict_; }

  /// For each limit, the ruling on each step; nothing for the baseline.
  using Rulings = std::vector<std::pair<const Limit*, std::vector<std::optional<Ruling>>>>;
  [[nodiscard]] const Rulings& rulings() const { return rulings_; }

 private:
  using CheckKey = std::tuple<const Limit*, size_t, Scope::Kind, std::string, std::string>;

  /// Returns the series of each side.
  std::vector<size_t> place_sides(const Sequence& sequence, size_t step, std::vector<Side> runs);
  void note_rulings(const Verdict& verdict);
  bool is_news(const CheckKey& key, Ruling ruling);

  const GateOptions* options_;
  bool judges_growth_;
  Comparison current_;  // the baselines, and then the sides of one step
  std::vector<size_t> baseline_series_;
  std::list<Comparison> kept_;  // those that the verdict's checks refer to
  std::set<CheckKey> broken_;
  std::set<std::pair<CheckKey, Ruling>> doubted_;
  std::set<std::string> said_;
  bool has_obstacle_ = false;
  Rulings rulings_;
  Verdict verdict_;
};

}  // namespace harness
