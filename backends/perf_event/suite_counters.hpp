#pragma once

#include "backends/perf_event/plan.hpp"
#include "backends/runner/suite_table.hpp"

/// The events that the hooks in a Google Benchmark program read around each timed part.
namespace harness::perf_event {

/// Has each benchmark's threads open the plan's events. They are pinned, so that the PMU's counters
/// go to the benchmarks before the totals. The clock is read if the plan has it, or `with_time`.
void request_suite_counters(const Plan& plan, bool with_time, const SuiteTable& table);

/// Adds a region for each benchmark that was counted.
void add_suite_regions(Sysfs& sysfs, const Plan& plan, const SuiteTable& table, Run& run);

}  // namespace harness::perf_event
