#include "harness/base/error.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/profile/showing.hpp"
#include "harness/model/result_file.hpp"

namespace harness::cli {

int run_report(const Arguments& arguments) {
  ShowOptions options;
  Syntax syntax{
      .command = "report",
      .description = "Show saved results as text, as a page, or in another tool's format.",
      .operands = "RESULT...",
      .examples =
          "  harness report old.json new.json -o report.html\n"
          "  harness report profile.json --annotate kernel.c\n"
          "  harness report profile.json --format callgrind -o callgrind.out\n"
          "  harness report profile.json --format lcov -o coverage.info",
      .options = show_options(options, false),
      .options_after_operands = true};
  syntax.options.push_back({"--baseline", "RUN", "What ratios are to: a label, a number or a file",
                            [&](Given run) { options.baseline = parse_text("--baseline", run); }});
  const std::optional<Arguments> paths = parse_arguments(syntax, arguments);
  if (!paths) return EXIT_SUCCESS;
  if (paths->empty()) throw Error("no result to show", "name a file that --save wrote");
  const ReportOutput output(options.output, *paths);
  check_show_options(options, output);
  Result result;
  std::vector<std::string> origins;
  for (const std::string& path : *paths) {
    for (Run& run : read_result_file(path).runs) result.runs.push_back(std::move(run));
    origins.resize(result.runs.size(), path);
  }
  output.write(render_result(result, origins, options, output));
  // These formats have no place for a warning.
  if (output.format() != "text" && output.format() != "md" && output.format() != "html") {
    for (const Run& run : result.runs) ReportOutput::log_warnings(run);
  }
  return EXIT_SUCCESS;
}

}  // namespace harness::cli
