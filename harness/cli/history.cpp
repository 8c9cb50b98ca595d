#include "harness/cli/history.hpp"

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/cli/exit_status.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/report/history/history_view.hpp"
#include "harness/report/output/terminal.hpp"

namespace harness::cli {
namespace {

/// It names what a limit would name.
Limit parse_tracked(Value text) {
  try {
    Limit limit = parse_limit(text + " =+0%");
    limit.text = text;
    return limit;
  } catch (const Error&) {
    reject_value(text, "QUANTITY or QUANTITY@SCOPE, as in flash or cycles@parse");
  }
}

}  // namespace

OptionGroup history_options(HistoryOptions& history) {
  return {"History",
          {{"--history", "", "Show each step's change; several files are sorted by their commits",
            set_flag(history.is_wanted)},
           {"--track", "QUANTITY", "The history of this: flash, 'cycles@parse'; may be repeated",
            [&](Value text) {
              history.tracked.push_back(parse_tracked(text));
              history.is_wanted = true;
            }}}};
}

void check_history(const Output& output, const std::string& baseline) {
  refuse_together(!baseline.empty(), "--baseline", "a history");
  output.refuse_with_format(output.format().kind == Format::Kind::Export, "a history");
}

int write_history(Output& output, const Result& result, const std::vector<std::string>& origins,
                  bool may_sort, const HistoryOptions& options, const GateOptions& gate) {
  const History history = history_of(sequence_of(result, origins, may_sort), options.tracked, gate);
  const auto documents = [&] {
    const std::optional<size_t> top = output.top();
    const HistoryExtent extent = top ? HistoryExtent{*top, *top, *top, *top} : HistoryExtent();
    return std::vector{history_document(history, extent, locale_charset())};
  };
  Report report{.result = &result,
                .verdict = history.gate ? &history.gate->verdict() : nullptr,
                .history = &history,
                .shows_comparison = false,
                .documents = documents,
                .rows = [&] { return history_rows(history); }};
  if (output.format().kind == Format::Kind::Table) report.warnings = history_warnings(history);
  output.write(report);

  const auto is_gap = [&](const Run& run) {
    return !run.complete && !(gate.allows_incomplete && may_be_excused(run));
  };
  if (std::ranges::any_of(result.runs, is_gap)) return kFailed;
  return history.gate ? exit_status_of(history.gate->verdict()) : EXIT_SUCCESS;
}

}  // namespace harness::cli
