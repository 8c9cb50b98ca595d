#include "harness/analysis/run/analyse.hpp"

#include <utility>

#include "harness/analysis/models.hpp"
#include "harness/analysis/profile/make_profile.hpp"

namespace harness {

void analyse(Execution& execution) {
  Run& run = execution.run;
  if (auto recording = std::exchange(execution.recording, std::nullopt)) {
    const std::optional<timing::CycleBreakdown> cycles = add_models(*recording, run);
    add_region_functions(run, *recording);
    if (recording->calls) add_profile(run, std::move(*recording), cycles);
  }
  const std::optional<Samples> samples = std::exchange(execution.samples, std::nullopt);
  if (samples && !samples->sites.empty()) add_profile(run, *samples);
}

}  // namespace harness
