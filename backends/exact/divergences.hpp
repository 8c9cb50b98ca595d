#pragma once

#include <string>
#include <vector>

#include "backends/exact/shared/divergence.hpp"
#include "harness/base/supervisor.hpp"

namespace harness::exact {

/// A warning for each, with its remedy.
std::vector<std::string> describe_divergences(const Divergences& divergences,
                                              const ExitStatus& ending);

}  // namespace harness::exact
