#pragma once

#include "harness/analysis/profile/line_costs.hpp"

namespace harness::profile {

/// Lists the user's functions in a module, whether or not they ran, with their lines and branches.
/// To come after add_line_costs.
void add_coverage(uint32_t module, bool is_program, const Executed& executed, Draft& draft);

}  // namespace harness::profile
