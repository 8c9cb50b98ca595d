#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/size/breakdown.hpp"
#include "harness/analysis/size/footprint.hpp"
#include "harness/report/markup.hpp"

namespace harness {

/// An inventory as it is shown.
struct SizeView {
  struct Part {
    std::string title;
    Grid grid;
    std::vector<std::string> notes;
    bool ends_in_prose = false;  ///< its last column is wrapped, where names are shortened
  };
  std::string title;
  std::vector<Part> parts;
  std::vector<std::string> warnings;
};

/// The totals, regions, sections, owners, and the largest functions and variables.
SizeView overview_of(const SizeDetail& detail, std::optional<size_t> top);

/// `rows` are those of break_down().
SizeView view_of(const SizeDetail& detail, Grouping by, const std::vector<SizeRow>& rows);

/// `rows` are those of the footprint's functions.
SizeView view_of(const SizeDetail& detail, const Footprint& footprint,
                 const std::vector<SizeRow>& rows);

/// Why the footprint is not exact, a sentence for each kind of reason.
std::vector<std::string> holes_of(const Footprint& footprint);

/// The columns name, file, start, end, size and instructions, for a program to read.
Grid sheet_of(const SizeDetail& detail, const std::vector<SizeRow>& rows);

}  // namespace harness
