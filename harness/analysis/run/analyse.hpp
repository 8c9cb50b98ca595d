#pragma once

#include "harness/result/execution.hpp"

namespace harness {

/// Completes `execution.run` from what the backend observed: the mix, the modelled counters, the
/// functions of its regions, and a profile if there are calls or samples. It uses up the recording
/// and the samples.
void analyse(Execution& execution);

}  // namespace harness
