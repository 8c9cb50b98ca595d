#include "harness/base/error.hpp"
#include "harness/base/parallel.hpp"
#include "harness/cli/command.hpp"
#include "harness/cli/history.hpp"
#include "harness/cli/output_options.hpp"
#include "harness/cli/result_output.hpp"
#include "harness/result/input/result_file.hpp"

namespace harness::cli {
namespace {

struct ReportOptions {
  ProfileSelection selection;
  Arrangement arrangement;
  HistoryOptions history;
  OutputOptions output{.parts = all_result_parts()};
};

int run_report(ReportOptions& options, const Parsed& parsed) {
  const Arguments& paths = parsed.operands;
  if (paths.empty()) throw Error("no result to show", "name a file that --save wrote");
  Output output(options.output, paths);
  check_selection(options.selection, output);
  if (options.history.is_wanted) {
    check_history(output, options.arrangement.baseline);
    const std::string option = profile_option(options.selection);
    refuse_together(!option.empty(), option, "a history");
  }
  Result result;
  std::vector<Result> files = transformed_in_parallel(paths, read_result_file);
  for (size_t index = 0; index < paths.size(); ++index) {
    for (Run& run : files[index].runs) result.runs.push_back(std::move(run));
    options.arrangement.origins.resize(result.runs.size(), paths[index]);
  }
  output.require(result_parts_of(result.runs));
  if (options.history.is_wanted) {
    write_history(output, result, options.arrangement.origins, paths.size() > 1, options.history,
                  {});
  } else {
    write_result(output, result, options.selection, options.arrangement);
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command report_command() {
  const auto owner = std::make_shared<ReportOptions>();
  ReportOptions& options = *owner;
  std::vector<Option> output = list_output_options(options.output, false);
  output.push_back(baseline_option(options.arrangement.baseline));
  return {.name = "report",
          .description = "Show saved results as text, as a page, or for another tool",
          .usages = {"RESULT..."},
          .operands = Operands::Files,
          .groups = {selection_options(options.selection),
                     history_options(options.history),
                     {"Output", std::move(output)}},
          .examples = {{"One page of two results, which opens offline",
                        "harness report base.json new.json -o report.html"},
                       {"The history of saved results, in the order of their commits",
                        "harness report --history results/*.json"},
                       {"A source file with its counts",
                        "harness report profile.json --annotate kernel.c"},
                       {"For KCachegrind",
                        "harness report profile.json --format callgrind -o callgrind.out"},
                       {"For genhtml and coverage services",
                        "harness report profile.json --format lcov -o coverage.info"}},
          .run = run_with(owner, run_report)};
}

}  // namespace harness::cli
