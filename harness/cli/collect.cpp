#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/arguments.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/output.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/measure/collect/capture.hpp"
#include "harness/measure/collect/log_source.hpp"

namespace harness::cli {
namespace {

struct CollectOptions {
  measure::SourceOptions source;
  measure::CaptureOptions capture;
  std::string image;
  OutputOptions output{.parts = all_result_parts()};
};

uint64_t parse_reports(const std::string& text) {
  if (text == "all") return measure::CaptureOptions::kAllReports;
  const auto count = parse_number<uint64_t>(trim(text));
  if (count && *count != 0) return *count;
  reject_value("--reports", text, "a whole number from 1 up, or all");
}

std::vector<Option> what_to_read(CollectOptions& options) {
  return {
      {"--elf", "FILE", "The instrumented image that ran, for a profile of its calls",
       [&](Given path) {
         options.image = parse_text("--elf", path);
         options.capture.wants_calls = true;
       }},
      {"--baud", "RATE", "The serial port's speed; the default is 115200",
       [&](Given rate) { options.source.baud = parse_count("--baud", rate, 1); }},
      {"--listen", "", "Wait for connections to tcp://ADDRESS:PORT",
       [&](Given) { options.source.listen = true; }},
      {"--reports", "N|all", "Stop after N whole reports; 1 for a live source, all for a file",
       [&](Given count) { options.capture.reports = parse_reports(count); }, one_of({"all"})},
      {"--timeout", "TIME",
       "Stop after this long, and keep what has arrived: 30 (seconds), 500ms, 2m",
       [&](Given time) {
         options.source.timeout = options.capture.timeout =
             parse_duration("--timeout", time, std::chrono::seconds(1));
       }},
      {"--show-log", "", "Show the text between the records, on standard error",
       [&](Given) { options.capture.show_log = true; }},
      {"--save-log", "FILE", "Write every byte that arrives there",
       [&](Given path) { options.capture.log_path = parse_output("--save-log", path); }},
  };
}

Syntax bind_collect(CollectOptions& options) {
  return {
      .command = "collect",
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
                    "harness collect --listen tcp://127.0.0.1:5555"}}};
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

int collect_calls(const CollectOptions& options, const CallsOutput& output) {
  measure::Capture capture(options.capture);
  measure::LogSource source(options.source);
  std::vector<Run> runs = capture.read(source);
  const std::optional<Error>& failure = capture.failure();
  output({std::move(runs), capture.calls(),
          options.output.label.empty() ? options.image : options.output.label,
          failure ? failure->cause() : ""});
  if (failure) throw Error(*failure);
  return EXIT_SUCCESS;
}

}  // namespace

Syntax collect_syntax() { return unbound(bind_collect); }

int run_collect(const Arguments& arguments, OpenCallsOutput* open_calls) {
  CollectOptions options;
  const std::optional<Parsed> parsed = parse_arguments(bind_collect(options), arguments);
  if (!parsed) return EXIT_SUCCESS;
  if (parsed->operands.size() != 1) {
    throw Error("collect reads one log",
                "name its file, a serial port, tcp://ADDRESS:PORT, or - for standard input");
  }
  const std::string& name = options.source.name = parsed->operands.front();
  check_log_path(options);
  if (!options.image.empty())
    return collect_calls(options,
                         open_calls(options.image, options.output, name == "-" ? "" : name));
  Output output(options.output, {name == "-" ? "" : name});
  output.require({});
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

}  // namespace harness::cli
