#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/compare/comparison.hpp"
#include "harness/analysis/compare/gate.hpp"
#include "harness/report/document.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/grid.hpp"
#include "harness/report/remark.hpp"
#include "harness/report/table.hpp"

namespace harness {

/// One quantity of one run as it is shown; all empty if the run lacks it.
struct Figure {
  Cell value;
  std::string value_marks;  ///< of footnotes
  std::string interval;
  Cell ratio;
  std::string ratio_marks;
  bool is_unavailable = false;  ///< then `value` is a word
  bool is_noise = false;
  std::optional<double> bar;  ///< its part of the column's greatest value

  // In a sweep, for its plot.
  std::optional<double> number;
  Source source = Source::Unavailable;
};

struct FigureColumn {
  /// What a program costs, the same per item or call, why it does, what room it takes, and the
  /// classes of its instructions. A table that is too wide is divided between these.
  enum class Group { Cost, Quotient, Cause, Memory, Mix };
  Group group = Group::Cost;
  std::string title;
  std::string source;           ///< of its figures, but for those with a footnote that has another
  std::vector<Figure> figures;  ///< one for each row

  // In a sweep.
  std::string series;  ///< the runs that it is of
  std::string unit;
};

/// The table of one scope with a row for each run or each value of a sweep, or of one run with a
/// row for each region.
struct ScopeView {
  struct Row {
    std::string name;
    Cell absence;  ///< why it has no figures, if it has none
  };
  std::string title;
  std::vector<Row> rows;
  std::vector<FigureColumn> columns;
  std::string subject;  ///< what the rows are, if they are not runs
  std::string rest;     ///< a line that stands for the rows that are left out
};

struct Footnote {
  std::string mark;
  std::string text;
};

/// All that `compare` shows to people of a comparison.
struct CompareView {
  Charset charset = Charset::Unicode;
  std::string key;  ///< what ratios and intervals mean
  std::vector<ScopeView> scopes;
  std::vector<Facts> values;            ///< in a sweep, those of each row of the tables
  std::vector<Document::Part> changes;  ///< by function, where two runs have profiles
  std::vector<Footnote> footnotes;
  std::vector<std::string> methods;  ///< the engines and models behind each run
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::vector<std::string> failures;
};

/// A long list of regions leaves out those that are unchanged, unless it `shows_all`.
CompareView view_of(const Comparison& comparison, Charset charset, bool shows_all = false);

/// A verdict as it is shown.
struct GateView {
  Cell headline;
  Document::Part checks;  ///< those that are beyond their limit, or too noisy
  Document::Part blame;   ///< the functions that changed in the regions of those
  /// The functions behind other checks, why the gate cannot judge, and its warnings and notes.
  Remarks remarks;
};

GateView view_of(const Verdict& verdict, Charset charset, bool shows_all = false);

/// "held", "noise", "broke" or "undecided".
std::string_view to_string(Ruling ruling);

/// The tables and all that is said of them, as text. A table wider than `width` continues below
/// itself.
std::string render_text(const CompareView& view, const Painter& painter, size_t width);

/// Only the warnings and failures, one to a line, each after `prefix`.
std::string render_problems(const CompareView& view, const Painter& painter,
                            const std::string& prefix);

std::string render_text(const GateView& view, const Painter& painter);

/// GitHub's Markdown.
std::string render_markdown(const CompareView& view);
std::string render_markdown(const GateView& view);

/// Markdown that a comment on GitHub has room for, with the ends of its longest blocks left out.
std::string fit_to_comment(std::string markdown);

/// The view of a comparison for programs: a row for each quantity of each scope of each run, with
/// numbers in full, and one row for a run that failed.
Grid rows_of(const Comparison& comparison, const Verdict& verdict);

}  // namespace harness
