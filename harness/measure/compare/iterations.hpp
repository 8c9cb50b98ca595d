#pragma once

#include <functional>
#include <vector>

#include "harness/measure/compare/entry.hpp"
#include "harness/measure/compare/host.hpp"

/// All the runs of a comparison give a benchmark of a Google Benchmark program the same iterations.
namespace harness::measure {

/// If the entry's program is such a suite, fixes its iterations, and unless the user has given them
/// finds by a short run how many suit each benchmark. Throws Error if it cannot be split up.
void try_suite(const CompareRequest& compare, const Host& host,
               const std::function<Run(const Request&)>& run, Entry& entry);

inline bool is_fixed_suite(const Entry& entry) { return entry.request.iterations.are_fixed; }

/// After all trials: each benchmark gets the iterations that it had in a finished run, such as a
/// saved baseline, or else the fewest that any trial found.
void agree_on_iterations(const CompareRequest& compare, std::vector<Entry>& entries);

}  // namespace harness::measure
