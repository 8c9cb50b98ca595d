#include "harness/cli/output_options.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/option_values.hpp"

namespace harness::cli {
namespace {

const Format* parse_format(const std::string& name, const ResultParts& parts) {
  if (const Format* const format = find_format(name)) {
    check_fit(*format, parts);
    return format;
  }
  throw Error("unknown format " + quote(name),
              "choose one of " + format_names(parts) +
                  (lower_case(name) == "json" ? "; --save writes the result as JSON" : ""));
}

Option format_option(OutputOptions& output) {
  Candidates candidates;
  for (const Format* format : formats_for(output.parts))
    candidates.push_back({std::string(format->name), std::string(format->description)});
  return {"--format", "FORMAT",
          format_names(output.parts) + "; the default follows the name given to -o",
          [&](Value name) { output.format = parse_format(name, output.parts); },
          [candidates] { return candidates; }};
}

Option path_option(OutputOptions& output) {
  return {"-o,--output", "FILE", "Write the report there; - is standard output", [&](Value path) {
            if (output.path) {
              throw Error(
                  "-o is given twice",
                  "keep the result with --save, and give that to harness report for the other");
            }
            output.path = parse_output(path);
          }};
}

Option save_option(OutputOptions& output) {
  return {"--save", "FILE", "Write the result as JSON, for compare and report",
          [&](Value path) { output.save_path = parse_output(path); }};
}

Option all_option(OutputOptions& output) {
  return {"--all", "", "Show every row", [&](Value) { output.top = SIZE_MAX; }};
}

Option label_option(OutputOptions& output) {
  return {"--label", "TEXT", "Name the run; the default is its program", set_text(output.label)};
}

}  // namespace

std::vector<Option> counter_output_options(OutputOptions& output) {
  return {
      format_option(output),
      {"-x,--field-separator", "SEP", "Print CSV in perf's field order",
       [&](Value text) { output.separator = text == "\\t" ? "\t" : parse_text(text); }},
      {"-j,--json-output", "", "Print JSON lines as perf does", set_flag(output.json)},
      path_option(output),
      {"--append", "", "Add to the file of -o", set_flag(output.append)},
      save_option(output),
      label_option(output),
  };
}

std::vector<Option> list_output_options(OutputOptions& output, bool measures) {
  std::vector<Option> options = {
      {"--top", "N", "Show this many rows of each list",
       [&](Value count) { output.top = static_cast<size_t>(parse_count(count, 1)); }},
      all_option(output),
      format_option(output),
      path_option(output)};
  if (measures) options.insert(options.end(), {save_option(output), label_option(output)});
  return options;
}

std::vector<Option> comparison_output_options(OutputOptions& output, GateOptions& gate) {
  return {
      baseline_option(gate.baseline),
      {"--limit", "LIMIT", "Exit with 1 beyond it: 'instructions=+1%', 'instructions@REGION=5000'",
       [&](Value limit) { gate.limits.push_back(parse_limit(limit)); }},
      {"--allow-incomplete", "", "Judge a run that is incomplete, if its exit status is 0",
       set_flag(gate.allows_incomplete)},
      all_option(output),
      format_option(output),
      path_option(output),
      save_option(output),
  };
}

Option baseline_option(std::string& baseline) {
  return {"--baseline", "RUN",
          "The run to compare with: a label, a number or a file; the default is the first",
          set_text(baseline)};
}

}  // namespace harness::cli
