#pragma once

#include <string>
#include <vector>

#include "harness/result/result.hpp"

/// A profile in the formats of other tools. Each run has one.
namespace harness {

/// For callgrind_annotate, KCachegrind and Eclipse.
std::string render_callgrind(const Run& run);

/// A line for each chain of calls, with its own cost. Several runs each have their label on top.
std::string render_folded(const std::vector<const Run*>& runs);

/// Their timelines, for Chrome's trace viewer and Perfetto.
std::string render_trace(const std::vector<const Run*>& runs);

/// A tracefile with the user's functions, lines and branches; empty if no line is known.
std::string render_lcov(const Run& run);

}  // namespace harness
