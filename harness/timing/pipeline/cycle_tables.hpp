#pragma once

#include <string_view>

#include "harness/timing/pipeline/costs.hpp"
#include "harness/timing/pipeline/decoded_code.hpp"

namespace harness::timing {

/// The timings of a core that runs one instruction at a time.
struct CycleTable;

/// Null for a core that has none.
const CycleTable* find_cycle_table(std::string_view core);

/// Where its timings come from, as part of a model's name.
std::string_view origin_of(const CycleTable& table);

Costs table_costs(const CycleTable& table, const DecodedCode& code);

}  // namespace harness::timing
