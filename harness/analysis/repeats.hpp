#pragma once

#include <vector>

#include "harness/result/result.hpp"

namespace harness {

/// One run that stands for several of the same job: each value is their mean, with the samples and
/// their deviation. It is as weak as the weakest, and has the first exit status that is not 0.
/// `runs` is not empty.
Run merge_repeats(const std::vector<Run>& runs);

}  // namespace harness
