#include "harness/cli/stat_options.hpp"

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/option_values.hpp"

namespace harness::cli {
namespace {

using namespace std::chrono_literals;

constexpr int kMostDetail = 3;

std::vector<Option> what_to_count(StatOptions& stat, int& detail) {
  return {
      {"-e,--event", "EVENTS", "Events in perf's syntax; see harness list",
       [&](Given list) { parse_event_list(list, stat.events); }},
      {"-d,--detailed", "", "Add cache events, and models where there is no PMU; repeat for more",
       [&](Given) { ++detail; }},
      {"--mix", "", "Show the instruction mix, and start-up apart from main",
       [&](Given) { stat.engine.qemu.mix = true; }},
      {"--cache", "CACHES", "Model these: L1I=32K/8/64,L1D=32K/8/64,LL=8M/16/64",
       [&](Given list) { stat.engine.qemu.caches = parse_caches(list, "--cache"); }},
      {"--core", "NAME", "Model this core's cycles: cortex-a53, skylake, host",
       [&](Given name) { stat.engine.qemu.core = parse_text("--core", name); }},
      {"--function", "NAME", "Count only this function and all that it reaches",
       [&](Given name) {
         if (!stat.engine.qemu.function.empty()) {
           throw Error("--function is given twice", "count one function in each run");
         }
         stat.engine.qemu.function = parse_text("--function", name);
       }},
      {"-p,--pid", "PID,...", "Count running processes, until they or PROGRAM end",
       [&](Given list) {
         for (const std::string_view pid : split(list, ',')) {
           stat.pids.push_back(parse_count("-p", std::string(pid), 1));
         }
       }},
  };
}

std::vector<Option> how_to_run(StatOptions& stat) {
  return {
      {"-r,--repeat", "N", "Run N times; show the mean and deviation",
       [&](Given count) { stat.repeats = parse_count("-r", count, 1); }},
      {"--warmup", "N", "First run N times uncounted",
       [&](Given count) { stat.warm_ups = parse_count("--warmup", count, 0); }},
      {"--pin", "CPUS", "Keep the program on these CPUs: 2, or 0-3",
       [&](Given list) { stat.cpus = parse_cpus("--pin", list); }},
  };
}

std::vector<Option> what_to_write(StatOptions& stat) {
  std::vector<Option> options = output_options(stat.output);
  options.push_back({"-I,--interval-print", "MS", "Print the counts of every MS milliseconds",
                     [&](Given time) { stat.interval = parse_duration("-I", time, 1ms); }});
  options.push_back({"--no-progress", "", "Show no progress on a terminal",
                     [&](Given) { stat.progress = false; }});
  return options;
}

void check_combination(const StatOptions& stat) {
  const auto refuse = [](bool clash, const char* first, const char* second) {
    if (clash) throw Error(std::string(first) + " does not go with " + second, "drop one of them");
  };
  if (stat.command.empty() && stat.pids.empty()) {
    throw Error("no program to measure", "name one, as in: harness stat ./program");
  }
  const bool only_attached = stat.command.empty();
  refuse(stat.interval && stat.repeats > 1, "-I", "-r");
  refuse(stat.interval && stat.engine.backend == Backend::Probe, "-I", "--backend probe");
  refuse(!stat.pids.empty() && !stat.cpus.empty(), "--pin", "-p");
  refuse(only_attached && stat.repeats > 1, "-r", "-p without a program");
  refuse(only_attached && stat.warm_ups > 0, "--warmup", "-p without a program");
}

}  // namespace

std::optional<StatOptions> parse_stat_options(const Arguments& arguments) {
  StatOptions stat;
  int detail = 0;
  Syntax syntax{.command = "stat",
                .description = "Run a program and count its instructions, cycles and other events.",
                .operands = "[--] PROGRAM [ARGS]",
                .examples =
                    "  harness stat ./kernel\n"
                    "  harness stat -e cycles,instructions -r 10 --pin 2 ./kernel\n"
                    "  harness stat --function fir --clean-env --save arm.json ./kernel-aarch64\n"
                    "  harness stat --target cortex-m4 --stop-at idle fw.elf"};
  for (const auto& options :
       {what_to_count(stat, detail), how_to_run(stat),
        launch_options(stat, "auto (the default), perf, qemu, qemu-log or probe"),
        what_to_write(stat)}) {
    syntax.options.insert(syntax.options.end(), options.begin(), options.end());
  }
  std::optional<Arguments> command = parse_arguments(syntax, arguments);
  if (!command) return std::nullopt;
  stat.command = std::move(*command);
  check_combination(stat);

  stat.default_events = stat.events.empty();
  if (stat.default_events) parse_event_list(default_events(), stat.events);
  stat.engine.qemu.models = detail > 0;
  if (stat.default_events && stat.engine.qemu.caches) detail = std::max(detail, 1);
  for (int level = 1; level <= std::min(detail, kMostDetail); ++level) {
    parse_event_list(detailed_events(level), stat.events);
  }
  return stat;
}

}  // namespace harness::cli
