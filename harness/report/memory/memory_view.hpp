#pragma once

#include "harness/report/report.hpp"
#include "harness/result/memory_detail.hpp"

namespace harness {

/// What `memory` shows of a run. No list has more than `max_rows` rows.
Document memory_document(const Run& run, size_t max_rows);

/// The report of `memory`, whose result has one run. Its CSV has the numbers alone.
Report memory_report(const Result& result, std::optional<size_t> top);

/// The parts of that document that show a static worst case.
void add_worst_case_parts(const StaticStack& worst, size_t max_rows, Document& document);

}  // namespace harness
