#pragma once

#include <string>
#include <vector>

#include "backends/exact/shared/divergence.hpp"
#include "harness/base/supervisor.hpp"

namespace harness::exact {

/// Returns a warning, with its remedy, for each divergence that may have changed the run.
std::vector<std::string> describe_divergences(const Divergences& divergences,
                                              const ExitStatus& exit);

}  // namespace harness::exact
