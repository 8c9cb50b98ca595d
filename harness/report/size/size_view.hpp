#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/size/breakdown.hpp"
#include "harness/analysis/size/footprint.hpp"
#include "harness/report/document.hpp"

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

}  // namespace harness
