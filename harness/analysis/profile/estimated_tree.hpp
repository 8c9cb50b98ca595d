#pragma once

#include <vector>

#include "harness/result/profile.hpp"

namespace harness::profile {

/// The chains of calls, where only the calls between pairs are known: what a function calls is
/// shared among its callers as its own inclusive cost is. What is under a ten-thousandth of the
/// whole stays in its caller.
std::vector<Profile::Node> estimated_tree(const std::vector<Profile::Call>& calls);

}  // namespace harness::profile
