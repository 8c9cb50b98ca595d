#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/command.hpp"
#include "harness/cli/exit_status.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/output_options.hpp"
#include "harness/report/size/size_view.hpp"

namespace harness::cli {
namespace {

struct SizeOptions : SizeRequest {
  OutputOptions output;
};

std::vector<std::string> grouping_names() {
  return {"section", "function", "variable", "file", "library"};
}

std::string parse_grouping(const std::string& text) {
  const std::vector<std::string> names = grouping_names();
  const std::string given = lower_case(text);
  for (const std::string& name : names) {
    if (given == name || given == (name == "library" ? "libraries" : name + "s")) return name;
  }
  reject_value(text, "one of " + join(names, ", "));
}

std::optional<uint64_t> parse_place(std::string_view text) {
  const std::string number = lower_case(trim(text));
  return number.starts_with("0x") ? parse_number<uint64_t>(number.substr(2), 16)
                                  : parse_size(number);
}

SizeRegion parse_region(const std::string& text, const std::vector<SizeRegion>& others) {
  const size_t equals = text.find('=');
  const std::string name(trim(std::string_view(text).substr(0, equals)));
  const std::vector<std::string_view> numbers =
      split(std::string_view(text).substr(equals + 1), ':');
  const std::optional<uint64_t> origin = parse_place(numbers.front());
  const uint64_t length = parse_place(numbers.back()).value_or(0);
  if (equals == std::string::npos || name.empty() || numbers.size() != 2 || !origin ||
      length == 0 || length - 1 > UINT64_MAX - *origin) {
    reject_value(text, "NAME=ORIGIN:LENGTH, such as FLASH=0x08000000:512K");
  }
  if (std::any_of(others.begin(), others.end(), [&](auto& other) { return other.name == name; })) {
    throw Error("the region " + quote(name) + " is given twice", "give each a name of its own");
  }
  return {name, *origin, length, 0};
}

std::vector<Option> what_to_show(SizeOptions& options) {
  return {
      {"--by", "WHAT", "One table, by section, function, variable, file or library",
       [&](Value what) { options.by = parse_grouping(what); }, one_of(grouping_names())},
      {"--function", "NAME", "Show a function with all that it can reach",
       add_text(options.functions)},
      {"--map", "FILE", "The map that GNU ld or lld wrote; with two files, once for each",
       add_text(options.maps)},
      {"--why", "NAME", "Say from the map why a symbol, object or library is linked in",
       add_text(options.why)},
      {"--why-extract", "FILE", "For --why, the file that lld's option of that name wrote",
       set_text(options.why_extract)},
      {"--region", "REGION", "A memory of the target, as NAME=ORIGIN:LENGTH: FLASH=0x08000000:512K",
       [&](Value text) { options.regions.push_back(parse_region(text, options.regions)); }},
      {"--group-templates", "", "Of two files, sum the instances of each template",
       set_flag(options.group_templates)},
      {"--keep-clones", "", "Of two files, show clones such as f.part.0 apart from f",
       set_flag(options.keep_clones)},
      {"--limit", "LIMIT", "Exit with 1 beyond it: 'flash=64K', 'ram=+1%'",
       [&](Value limit) { options.limits.push_back(parse_limit(limit)); }},
  };
}

void check_combination(const SizeOptions& options) {
  const size_t files = options.files.size();
  if (files == 0 && options.maps.empty())
    throw Error("no file to measure", "name one, as in: harness size fw.elf");
  if (files > 2) throw Error("more than two files were named", "name one, or an old and a new one");
  if (options.maps.size() > std::max<size_t>(files, 1)) {
    throw Error("there are more maps than files", "give --map once for each file");
  }
  if (!options.why_extract.empty() && options.why.empty()) {
    throw Error("--why-extract is for --why", "add --why NAME");
  }
  if (files == 2) {
    if (options.why.empty() && options.functions.empty()) return;
    throw Error("--why and --function are for one file", "name only one, or drop them");
  }
  if (options.group_templates || options.keep_clones) {
    throw Error("--group-templates and --keep-clones are for two files",
                "name an old and a new one");
  }
  const bool has_table = !options.by.empty() && (options.by != "function" || !options.why.empty());
  if ((!options.functions.empty() && !options.why.empty()) ||
      (has_table && !(options.functions.empty() && options.why.empty()))) {
    throw Error("--by, --function and --why each ask for a report of their own",
                "give one of them");
  }
}

/// A page always shows the whole inventory, with its own ways to group it.
void check_for_page(const SizeOptions& options, const Output& output) {
  output.refuse_with_format(!options.by.empty(), "--by");
  output.refuse_with_format(!options.functions.empty(), "--function");
  output.refuse_with_format(!options.why.empty(), "--why");
  output.refuse_with_format(options.group_templates, "--group-templates");
  output.refuse_with_format(options.keep_clones, "--keep-clones");
}

int run_size(SizeOptions& options, const Parsed& parsed) {
  options.files = parsed.operands;
  check_combination(options);
  Arguments inputs = options.files;
  inputs.insert(inputs.end(), options.maps.begin(), options.maps.end());
  inputs.push_back(options.why_extract);
  Output output(options.output, inputs);
  const bool is_page = output.format().kind == Format::Kind::Page;
  if (is_page) check_for_page(options, output);
  options.label = options.output.label;
  options.is_whole = is_page || options.output.save_path;

  const SizeAnalysis analysis = analyse_sizes(options);
  Report report = size_report(analysis, options, output.top());
  DiffTrial trial;
  Verdict verdict;
  if (!options.limits.empty()) {
    trial = trial_of(analysis, options);
    verdict = apply_limits(trial.comparison, trial.limits);
    report.verdict = &verdict;
  }
  output.save(analysis.result);
  output.write(report);
  return exit_status_of(verdict);
}

}  // namespace

Command size_command() {
  const auto owner = std::make_shared<SizeOptions>();
  SizeOptions& options = *owner;
  return {
      .name = "size",
      .description = "Show where a file's bytes and instructions are, or what grew between two",
      .usages = {"FILE [NEW_FILE]"},
      .operands = Operands::Files,
      .groups = {{"What to show", what_to_show(options)},
                 {"Output", list_output_options(options.output, true)}},
      .examples = {{"Flash and RAM, and what is largest", "harness size fw.elf"},
                   {"The twenty largest variables", "harness size fw.elf --by variable --top 20"},
                   {"A function, with all that it can reach",
                    "harness size fw.elf --function main"},
                   {"Why something is linked in", "harness size fw.elf --map fw.map --why malloc"},
                   {"Fail a CI job if it does not fit", "harness size fw.elf --limit flash=64K"},
                   {"What grew, and whether by too much",
                    "harness size old.elf fw.elf --limit flash=+1%"}},
      .has_limits = true,
      .run = run_with(owner, run_size)};
}

}  // namespace harness::cli
