#pragma once

#include <string>
#include <vector>

#include "backends/exact/ledger/shortage.hpp"
#include "harness/base/supervisor.hpp"

namespace harness::exact {

/// A sentence for each way in which a run lacked memory. Throws Error if the emulator gave up.
std::vector<std::string> describe_shortage(const Shortage& shortage, const Ending& ending);

}  // namespace harness::exact
