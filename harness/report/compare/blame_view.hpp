#pragma once

#include <string>
#include <vector>

#include "harness/analysis/compare/gate.hpp"
#include "harness/report/document.hpp"

/// The functions behind a limit that broke in a region.
namespace harness {

/// Whether the check is on the cost of a region whose functions were recorded, and if it limits
/// growth, those of the baseline too.
bool can_blame(const Check& check);

/// For the regions of the first `most` checks, the functions whose own instructions changed most.
/// For a ceiling with no baseline, those that have most.
Document::Part blame_part(const std::vector<const Check*>& checks, size_t most);

/// The first of those functions and its change, for one cell; empty if there is none.
std::string brief_blame(const Check& check);

}  // namespace harness
