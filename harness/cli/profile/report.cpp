#include "harness/base/error.hpp"
#include "harness/cli/arguments.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/profile/showing.hpp"
#include "harness/result/result_file.hpp"

namespace harness::cli {
namespace {

Syntax bind_report(ShowOptions& options) {
  std::vector<Option> output = report_options(options.output, false);
  output.push_back(baseline_option(options.baseline));
  return {
      .command = "report",
      .description = "Show saved results as text, as a page, or for another tool",
      .usages = {"RESULT..."},
      .operands = Operands::Files,
      .groups = {show_options(options), {"Output", std::move(output)}},
      .examples = {
          {"One page of two results, which opens offline",
           "harness report base.json new.json -o report.html"},
          {"A source file with its counts", "harness report profile.json --annotate kernel.c"},
          {"For KCachegrind", "harness report profile.json --format callgrind -o callgrind.out"},
          {"For genhtml and coverage services",
           "harness report profile.json --format lcov -o coverage.info"}}};
}

}  // namespace

Syntax report_syntax() { return unbound(bind_report); }

int run_report(const Arguments& arguments) {
  ShowOptions options;
  const std::optional<Parsed> parsed = parse_arguments(bind_report(options), arguments);
  if (!parsed) return EXIT_SUCCESS;
  const Arguments& paths = parsed->operands;
  if (paths.empty()) throw Error("no result to show", "name a file that --save wrote");
  const ReportOutput output(options.output, paths);
  check_show_options(options, output);
  Result result;
  std::vector<std::string> origins;
  for (const std::string& path : paths) {
    for (Run& run : read_result_file(path).runs) result.runs.push_back(std::move(run));
    origins.resize(result.runs.size(), path);
  }
  output.write(render_result(result, origins, options, output));
  if (output.format() != "html") output.log_warnings(result);
  return EXIT_SUCCESS;
}

}  // namespace harness::cli
