#pragma once

#include <functional>
#include <set>

#include "harness/analysis/profile/line_costs.hpp"
#include "harness/analysis/profile/user_code.hpp"

namespace harness::profile {

/// Lists the user's functions in a module, whether or not they ran, with their lines and branches.
/// To come after add_line_costs.
void add_coverage(uint32_t module, const std::vector<UserSymbol>& symbols, const Executed& executed,
                  Draft& draft);

/// The addresses of the functions that have an inlined copy of whose range `has_run` holds, in a
/// unit that has one of the `addresses`.
std::set<uint64_t> ran_inlined(const DebugInfo& debug, const std::vector<uint64_t>& addresses,
                               const std::function<bool(uint64_t, uint64_t)>& has_run);

}  // namespace harness::profile
