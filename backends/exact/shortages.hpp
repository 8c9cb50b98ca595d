#pragma once

#include <string>
#include <vector>

#include "backends/exact/shared/shortage.hpp"
#include "harness/base/supervisor.hpp"

namespace harness::exact {

/// A sentence for each way in which a run lacked memory. Throws Error if the emulator gave up.
std::vector<std::string> describe_shortage(const Shortage& shortage, const ExitStatus& exit);

}  // namespace harness::exact
