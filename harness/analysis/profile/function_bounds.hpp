#pragma once

#include "harness/analysis/profile/line_costs.hpp"

namespace harness::profile {

/// Marks as lower bounds the figures of each function that miss part of it: copies that ran inlined
/// or as clones, and work that it handed to another thread or process. To come after merge_threads.
void mark_partial_functions(Draft& draft);

}  // namespace harness::profile
