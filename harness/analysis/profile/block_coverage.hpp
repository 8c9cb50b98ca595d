#pragma once

#include "harness/analysis/profile/line_costs.hpp"
#include "harness/result/json/probe_table.hpp"

namespace harness::profile {

/// Gives a function's lines the state of its blocks. `ran` has each mark that was reported; `body`
/// is null for a function that has no probes.
void add_block_coverage(const Module& module, const ProbeTable::Function& function,
                        const std::map<uint64_t, bool>& ran, Profile::Body* body,
                        SourceFiles& files);

}  // namespace harness::profile
