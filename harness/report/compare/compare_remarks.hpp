#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/compare/comparison.hpp"
#include "harness/analysis/compare/gate.hpp"
#include "harness/report/document.hpp"

/// What is said below a comparison's tables. Each text comes once, after the runs it is true of.
namespace harness {

/// The engines and the models.
std::vector<std::string> methods_of(const Comparison& comparison);

/// The notes on counters.
std::vector<std::string> notes_of(const Comparison& comparison);

/// The runs' own warnings, and how they behaved unlike their baselines.
std::vector<std::string> warnings_of(const Comparison& comparison);

/// Why runs gave no numbers.
std::vector<std::string> failures_of(const Comparison& comparison);

/// "LRU caches (caches L1D=32K/8/64)"; empty if the counter has no model.
std::string model_text(const Counter& counter);

/// The functions that explain the difference between two profiles.
/// Nothing unless both sides have a profile of one metric.
std::optional<Document::Part> changes_part(const Side& baseline, const Side& side);

/// A sentence with the functions that moved a broken check most; empty without two profiles.
std::string culprits_of(const Check& check, const Side& baseline);

}  // namespace harness
