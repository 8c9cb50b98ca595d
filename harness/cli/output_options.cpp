#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/output.hpp"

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
  Terms terms;
  for (const Format* format : formats_for(output.parts))
    terms.push_back({std::string(format->name), std::string(format->description)});
  return {"--format", "FORMAT",
          format_names(output.parts) + "; the default follows the name given to -o",
          [&](Given name) { output.format = parse_format(name, output.parts); },
          [terms] { return terms; }};
}

Option path_option(OutputOptions& output) {
  return {"-o,--output", "FILE", "Write the report there; - is standard output",
          [&](Given path) { output.path = parse_output("-o", path); }};
}

Option save_option(OutputOptions& output) {
  return {"--save", "FILE", "Write the result as JSON, for compare and report",
          [&](Given path) { output.save_path = parse_output("--save", path); }};
}

Option label_option(OutputOptions& output) {
  return {"--label", "TEXT", "Name the run; the default is its program",
          [&](Given text) { output.label = parse_text("--label", text); }};
}

}  // namespace

std::vector<Option> counter_output_options(OutputOptions& output) {
  return {
      format_option(output),
      {"-x,--field-separator", "SEP", "Print CSV in perf's field order",
       [&](Given text) { output.separator = text == "\\t" ? "\t" : parse_text("-x", text); }},
      {"-j,--json-output", "", "Print JSON lines as perf does", [&](Given) { output.json = true; }},
      path_option(output),
      {"--append", "", "Add to the file of -o", [&](Given) { output.append = true; }},
      save_option(output),
      label_option(output),
  };
}

std::vector<Option> list_output_options(OutputOptions& output, bool measures) {
  std::vector<Option> options = {
      {"--top", "N", "Show this many rows of each list",
       [&](Given count) { output.top = static_cast<size_t>(parse_count("--top", count, 1)); }},
      {"--all", "", "Show every row", [&](Given) { output.top = SIZE_MAX; }},
      format_option(output),
      path_option(output)};
  if (measures) options.insert(options.end(), {save_option(output), label_option(output)});
  return options;
}

std::vector<Option> comparison_output_options(OutputOptions& output, GateOptions& gate) {
  return {
      baseline_option(gate.baseline),
      {"--limit", "LIMIT", "Exit with 1 beyond it: 'instructions=+1%', 'instructions@REGION=5000'",
       [&](Given limit) { gate.limits.push_back(parse_limit(limit)); }},
      {"--allow-incomplete", "", "Judge a run that is incomplete, if its exit status is 0",
       [&](Given) { gate.allows_incomplete = true; }},
      format_option(output),
      path_option(output),
      save_option(output),
  };
}

Option baseline_option(std::string& baseline) {
  return {"--baseline", "RUN",
          "What ratios are to: a label, a number or a file; the default is the first",
          [&](Given run) { baseline = parse_text("--baseline", run); }};
}

}  // namespace harness::cli
