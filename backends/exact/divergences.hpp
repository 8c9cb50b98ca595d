#pragma once

#include <string>
#include <vector>

#include "backends/exact/ledger/divergence.hpp"
#include "harness/base/supervisor.hpp"

namespace harness::exact {

/// A warning for each, with its remedy.
std::vector<std::string> describe_divergences(const Divergences& divergences, const Ending& ending);

}  // namespace harness::exact
