#pragma once

#include <string>

#include "harness/analysis/compare/gate.hpp"
#include "harness/report/compare/compare_view.hpp"
#include "harness/report/grid.hpp"

/// A comparison and its verdict as text, Markdown and CSV.
namespace harness {

/// The tables and all that is said of them. A table wider than `width` continues below itself.
std::string render_text(const CompareView& view, const Painter& painter, size_t width);

/// Only the warnings and failures, one to a line, each after `prefix`.
std::string render_problems(const CompareView& view, const Painter& painter,
                            const std::string& prefix);

std::string render_text(const GateView& view, const Painter& painter);

/// GitHub's Markdown.
std::string render_markdown(const CompareView& view);
std::string render_markdown(const GateView& view);

/// The view of a comparison for programs: a row for each quantity of each scope of each run, with
/// numbers in full, and one row for a run that failed.
Grid rows_of(const Comparison& comparison, const Verdict& verdict);

}  // namespace harness
