#pragma once

#include <string>
#include <vector>

#include "harness/analysis/compare/comparison.hpp"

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

}  // namespace harness
