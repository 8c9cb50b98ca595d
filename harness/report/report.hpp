#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/compare/gate.hpp"
#include "harness/report/document.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/stat/stat_view.hpp"

namespace harness {

struct History;

/// The length of each list of a profile or of memory, unless --top is given.
inline constexpr size_t kDefaultRows = 10;

/// What a command shows of a result. Every format renders one of these, and takes the views that
/// it has a use for. The costly views are functions, so that they are built only when needed.
struct Report {
  const Result* result = nullptr;  ///< it has at least one run; null for an interval of `stat -I`
  mutable std::optional<Comparison> comparison;  ///< read it through comparison_of()
  const Verdict* verdict = nullptr;              ///< null if no limit was given
  const History* history = nullptr;              ///< a page shows it in the place of the runs

  /// One table like `perf stat`'s for each run. The text format shows them in place of the
  /// comparison.
  std::vector<StatView> counters;

  bool shows_comparison = true;                      ///< in text and Markdown
  std::function<std::vector<Document>()> documents;  ///< these follow the comparison
  std::function<Grid()> rows;                        ///< for CSV; if null, those of the comparison

  /// For standard error, if the format has no place for them.
  std::vector<std::string> warnings;
  bool logs_failures = false;  ///< the comparison's warnings and failures are logged instead

  std::vector<std::string> search_folders;  ///< for sources and programs that have moved
  bool with_source = true;                  ///< whether a page holds source text and disassembly
  bool is_one_thread = false;               ///< the profiles are one thread out of several
};

/// The comparison that the report was given, or else that of each run with the first one.
const Comparison& comparison_of(const Report& report);

/// The report of `stat` and `collect`: the counters of each run.
Report counters_report(const Result& result);

/// The warnings of every run.
std::vector<std::string> warnings_of(const Result& result);

/// How a report is shown at its destination.
struct RenderOptions {
  Painter painter{false};
  Charset charset = Charset::Unicode;
  size_t width = 120;
  bool shows_all = false;  ///< no row of a comparison or its verdict is left out

  // The rest is for the counters of `stat` and `collect`.
  std::string separator;   ///< of -x
  std::string first_line;  ///< the "# started on" with which perf starts a file; may be empty
  bool is_file = false;    ///< then perf's rows always have the header of their run
  std::vector<std::string> announced;  ///< warnings that the reader has seen already
};

}  // namespace harness
