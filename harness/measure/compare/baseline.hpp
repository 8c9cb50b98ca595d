#pragma once

#include <vector>

#include "harness/measure/compare/entry.hpp"
#include "harness/measure/compare/host.hpp"

namespace harness::measure {

/// Fills in what each entry's request leaves open from the saved run that the entry will be
/// compared with, so that both are counted in the same way. Throws Error if a gate would compare
/// two targets that nobody asked for, or needs a model that the baseline's backend lacks.
void follow_baselines(const CompareRequest& request, const Host& host, std::vector<Entry>& entries);

}  // namespace harness::measure
