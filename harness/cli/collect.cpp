#include "harness/cli/collect.hpp"
#include "harness/cli/output_options.hpp"

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/command.hpp"
#include "harness/cli/option_values.hpp"

namespace harness::cli {
namespace {

uint64_t parse_reports(const std::string& text) {
  if (text == "all") return measure::CaptureOptions::kAllReports;
  const auto count = parse_number<uint64_t>(trim(text));
  if (count && *count != 0) return *count;
  reject_value(text, "a whole number from 1 up, or all");
}

std::vector<Option> what_to_read(CollectOptions& options) {
  return {
      {"--elf", "FILE", "The instrumented image that ran, for a profile of its calls",
       [&](Value path) {
         options.image = parse_text(path);
         options.capture.wants_calls = true;
       }},
      {"--baud", "RATE", "The serial port's speed; the default is 115200",
       set_count(options.source.baud, 1)},
      {"--listen", "", "Wait for connections to tcp://ADDRESS:PORT",
       set_flag(options.source.listen)},
      {"--reports", "N|all", "Stop after N whole reports; 1 for a live source, all for a file",
       [&](Value count) { options.capture.reports = parse_reports(count); }, one_of({"all"})},
      {"--timeout", "TIME",
       "Stop after this long, and keep what has arrived: 30 (seconds), 500ms, 2m",
       [&](Value time) {
         options.source.timeout = options.capture.timeout =
             parse_duration(time, std::chrono::seconds(1));
       }},
      {"--show-log", "", "Show the text between the records, on standard error",
       set_flag(options.capture.show_log)},
      {"--save-log", "FILE", "Write every byte that arrives there",
       [&](Value path) { options.capture.log_path = parse_output(path); }},
  };
}

void check_log_path(const CollectOptions& options) {
  const std::optional<std::string>& path = options.capture.log_path;
  if (!path) return;
  const std::string input = options.source.name == "-" ? "/dev/stdin" : options.source.name;
  refuse_input_as_output(*path, {input});
  for (const auto& other : {options.output.path, options.output.save_path}) {
    if (other && identity_of(*other) == identity_of(*path)) {
      throw Error("--save-log and another option both name " + quote(*path),
                  "give each its own file");
    }
  }
}

int run_collect(CollectOptions& options, const Parsed& parsed) {
  if (parsed.operands.size() != 1) {
    throw Error("collect reads one log",
                "name its file, a serial port, tcp://ADDRESS:PORT, or - for standard input");
  }
  const std::string& name = options.source.name = parsed.operands.front();
  check_log_path(options);
  const std::string input = name == "-" ? "" : name;
  if (!options.image.empty()) {
    collect_profiles(options, input);
    return EXIT_SUCCESS;
  }
  Output output(options.output, {input});
  output.require({ResultPart::Counts});
  measure::Capture capture(options.capture);
  measure::LogSource source(options.source);

  Result result{capture.read(source)};
  for (Run& run : result.runs) {
    if (!options.output.label.empty()) run.label = options.output.label;
  }
  output.write_runs(result);
  if (const std::optional<Error>& failure = capture.failure()) throw Error(*failure);
  return EXIT_SUCCESS;
}

}  // namespace

Command collect_command() {
  const auto owner = std::make_shared<CollectOptions>();
  CollectOptions& options = *owner;
  return {
      .name = "collect",
      .description = "Make a result of the regions or calls that a program has reported",
      .usages = {"FILE | - | SERIAL-PORT | tcp://ADDRESS:PORT"},
      .operands = Operands::Files,
      .groups = {{"What to read", what_to_read(options)},
                 {"Output", counter_output_options(options.output)}},
      .examples = {{"A board's report, from its serial port",
                    "harness collect /dev/ttyUSB0 --baud 921600 --show-log"},
                   {"The regions of a program that ran on its own",
                    "HARNESS_OUTPUT=run.log ./kernel && harness collect run.log --save run.json"},
                   {"The calls of an instrumented program, as a page",
                    "./probed && harness collect harness-calls.log --elf probed -o profile.html"},
                   {"Wait for a program whose HARNESS_OUTPUT is this address",
                    "harness collect --listen tcp://127.0.0.1:5555"}},
      .run = run_with(owner, run_collect)};
}

}  // namespace harness::cli
