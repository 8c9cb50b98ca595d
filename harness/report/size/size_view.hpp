#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/size/breakdown.hpp"
#include "harness/analysis/size/diff.hpp"
#include "harness/analysis/size/footprint.hpp"
#include "harness/analysis/size/request.hpp"
#include "harness/analysis/size/why.hpp"
#include "harness/report/document.hpp"
#include "harness/report/report.hpp"
#include "harness/result/result.hpp"

namespace harness {

/// The totals, regions, sections, owners, and the largest functions and variables.
Document overview_of(const SizeDetail& detail, std::optional<size_t> top);

/// `rows` are those of break_down().
Document view_of(const SizeDetail& detail, Grouping by, const std::vector<SizeRow>& rows);

/// `rows` are those of the footprint's functions.
Document view_of(const SizeDetail& detail, const Footprint& footprint,
                 const std::vector<SizeRow>& rows);

/// Why the footprint is not exact, a sentence for each kind of reason.
std::vector<std::string> holes_of(const Footprint& footprint);

/// The columns name, file, start, end, size and instructions, for a program to read.
Grid csv_rows_of(const SizeDetail& detail, const std::vector<SizeRow>& rows);

/// Each total, with what it means for this file.
Document::Part totals_part(const SizeDetail& detail, const SizeTotals& totals);

Document::Part regions_part(const SizeDetail& detail);

/// With as many digits as the machine's addresses usually have.
std::string address_text(uint64_t address);

/// Each answer's chain, and the `top` largest of what its last link pulls in.
Document view_of(const SizeDetail& detail, const std::vector<WhyAnswer>& answers, size_t top);

/// A row for each link of each chain.
Grid why_rows(const std::vector<WhyAnswer>& answers);

/// The totals of the two runs, the `top` largest changes with the sum of the rest, and warnings.
Document view_of(const Result& result, const SizeDiff& diff, size_t top);

/// The columns name, file, old, new and delta: every row, or the `top` largest changes and the
/// rest.
Grid diff_rows(const SizeDiff& diff, size_t top);

/// What either run and the comparison warn of.
std::vector<std::string> diff_warnings(const Result& result, const SizeDiff& diff);

/// The report of `size`. It refers to `analysis`.
Report size_report(const SizeAnalysis& analysis, const SizeRequest& request,
                   std::optional<size_t> top);

}  // namespace harness
