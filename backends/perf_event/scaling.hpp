#pragma once

#include <cstdint>
#include <span>

#include "backends/perf_event/kernel.hpp"

namespace harness::perf_event {

/// value * enabled / running, rounded to nearest, with a 128-bit product and saturating at the
/// top. `running` is not 0.
uint64_t scale(uint64_t value, uint64_t enabled, uint64_t running);

/// What was added since `before`; a field that went back gives 0.
Reading since(const Reading& now, const Reading& before);

/// Joins the readings of one event on several core types. Each was enabled for the whole time and
/// ran for its own share, so counts and running times add up and enabled times do not.
Reading join_core_types(std::span<const Reading> readings);

}  // namespace harness::perf_event
