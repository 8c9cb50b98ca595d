#pragma once

#include <optional>
#include <string>

#include "harness/analysis/compare/gate.hpp"
#include "harness/report/document.hpp"

/// The functions that explain the difference between two profiles.
namespace harness {

/// Nothing unless both sides have a profile of one metric.
std::optional<Document::Part> changes_part(const Side& baseline, const Side& side);

/// A sentence with the functions that moved a broken check most; empty without two profiles.
std::string culprits_of(const Check& check, const Side& baseline);

}  // namespace harness
