#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "harness/result/core.hpp"
#include "harness/result/result.hpp"
#include "harness/timing/core_models.hpp"
#include "harness/timing/pipeline/costs.hpp"
#include "harness/timing/pipeline/decoded_code.hpp"

namespace harness::timing {

/// Where modelled cycles were spent.
struct CycleBreakdown {
  struct Sum {
    double cycles = 0;
    double instructions = 0;
  };
  std::vector<Sum> blocks;  ///< for each of Recording::code, in all its runs, without misses
  std::function<double(const ModelCounts&)> penalty;  ///< what the misses add
};

/// The cycles of one run's code on one core.
class CycleModel {
 public:
  /// `code` must have been decoded for `model.timed_as`, and must outlast the result. The first of
  /// `profiles` is the whole. Nothing if this LLVM lacks the scheduling model.
  static std::optional<CycleModel> create(const CoreModel& model, const Core& core,
                                          const DecodedCode& code,
                                          std::span<const EdgeProfile* const> profiles);

  /// A modelled counter without a name, for one of those edge profiles.
  [[nodiscard]] Counter cycles(const EdgeProfile& profile) const;

  /// The result does not refer to the model or the code, so it may outlast them.
  [[nodiscard]] CycleBreakdown breakdown(const EdgeProfile& profile) const;

 private:
  CycleModel(const CoreModel& model, const Core& core, const DecodedCode& code, Costs costs);

  /// The cycles of one traversal of the edge.
  [[nodiscard]] double cycles_of(const EdgeCount& edge) const;

  const DecodedCode* code_;
  Costs costs_;
  std::string core_;
  std::string name_;
  Penalties penalties_;  ///< 0 for what the core lacks
  bool has_last_level_;
};

}  // namespace harness::timing
