#pragma once

#include <vector>

#include "harness/report/profile/profile_view.hpp"

namespace harness::profile_view {

/// Each of the functions between its callers and its callees.
Document::Part call_graph_part(const Run& run, const ProfileChoice& choice,
                               const std::vector<uint32_t>& functions);

}  // namespace harness::profile_view
