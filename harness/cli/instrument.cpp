#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "backends/perf_event/generic_events.hpp"
#include "harness/base/error.hpp"
#include "harness/base/output_file.hpp"
#include "harness/base/text.hpp"
#include "harness/build/flags.hpp"
#include "harness/build/toolchain.hpp"
#include "harness/cli/command.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/instrument/probes/request.hpp"
#include "harness/report/output/output.hpp"
#include "harness/report/output/terminal.hpp"
#include "harness/report/probe_summary.hpp"

namespace harness::cli {
namespace {

struct InstrumentOptions {
  instrument::Request request;
  std::string output;
  std::string for_linux;  ///< an option that was given, and applies to only one kind of program
  std::string for_firmware;
};

int parse_signal(const std::string& text) {
  const std::string name = lower_case(text);
  for (const int number : {SIGUSR1, SIGUSR2, SIGHUP}) {
    const std::string own = lower_case(::sigabbrev_np(number));
    if (name == own || name == "sig" + own) return number;
  }
  reject_value(text, "USR1, USR2 or HUP");
}

std::string parse_sink(const std::string& text) {
  constexpr uint64_t kSmallestBuffer = 256;
  if (text == "semihosting") return "-DHARNESS_SINK_SEMIHOSTING";
  const auto size =
      text.starts_with("buffer=") ? parse_size(text.substr(text.find('=') + 1)) : std::nullopt;
  if (size >= kSmallestBuffer) return fmt::format("-DHARNESS_SINK_BUFFER={}", *size);
  reject_value(text, "semihosting, or buffer=BYTES with at least 256");
}

std::string parse_clock(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-';
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  reject_value(text, "the name of one event, or none");
}

Candidates clock_names() {
  Candidates candidates = event_names();
  std::erase_if(candidates, [](const Candidate& candidate) {
    return perf_event::find_generic(candidate.name) == nullptr;
  });
  candidates.push_back({"time", "the default on Linux"});
  candidates.push_back({"none", "count calls alone"});
  return candidates;
}

/// GCC and Clang are looked for later, by the target, and their absence has a package as its
/// remedy.
std::string parse_compiler(const std::string& name) {
  const bool is_known = build::is_plain_gcc(name) || contains(name, "gcc") ||
                        contains(name, "g++") || name.starts_with("clang");
  if (is_known || find_program(parse_text(name))) return name;
  throw Error("the compiler " + quote(name) + " was not found",
              "give --compiler the name or path of GCC or Clang");
}

std::vector<Option> probe_options(InstrumentOptions& options) {
  instrument::Request& request = options.request;
  return {
      {"-o,--output", "FILE", "Write the instrumented program there",
       [&](Value path) { options.output = parse_output(path); }},
      {"--include", "PATTERN", "Functions to give probes, in place of your own, which are @user",
       add_text(request.includes)},
      {"--exclude", "PATTERN", "Functions to leave alone", add_text(request.excludes)},
      {"--coverage", "", "Mark each basic block too; their probes count in the times",
       set_flag(request.coverage)},
      {"--timeline", "N", "Keep the first N calls and regions of each thread",
       set_count(request.spans, 1, 10'000'000)},
      {"--clock", "EVENT", "Count this in place of time or cycles; none for calls alone",
       [&](Value name) { request.clock = parse_clock(name); }, clock_names},
      {"--depth", "N", "Time calls down to this depth, and only count the rest",
       set_count(request.depth, 1, 65535)},
      {"--edges", "N", "Room for this many pairs of caller and callee",
       set_count(request.edges, 1, 10'000'000)},
      {"--report-at", "PATTERN", "Report whenever this function returns",
       add_text(request.report_at)},
      remembered_in(options.for_linux, {"--report-on", "SIGNAL", "Report on USR1, USR2 or HUP",
                                        [&](Value name) { request.signal = parse_signal(name); },
                                        one_of({"USR1", "USR2", "HUP"})}),
      remembered_in(options.for_linux,
                    {"--threads", "N", "Time this many threads, and only count the rest",
                     set_count(request.threads, 1, 65536)}),
      remembered_in(options.for_linux,
                    {"--compiler", "PROGRAM", "Build a Linux program's runtime with this",
                     [&](Value name) { request.compiler = parse_compiler(name); }}),
      remembered_in(
          options.for_firmware,
          {"--sink", "SINK", "In place of firmware's harness_write: semihosting, or buffer=BYTES",
           [&](Value sink) { request.runtime_flags.push_back(parse_sink(sink)); },
           one_of({"semihosting", "buffer="})}),
      {"--flags", "FLAGS", "For compiling the runtime, such as -DHARNESS_PROBE_SYSTICK",
       [&](Value flags) { append(request.runtime_flags, build::split_words(flags, "--flags")); }}};
}

void resolve_clock(instrument::Request& request) {
  if (request.clock == "time") request.clock.clear();
  if (request.clock.empty() || request.clock == "none") return;
  const perf_event::GenericEvent* const event = perf_event::find_generic(request.clock);
  if (event == nullptr)
    throw Error("unknown event " + quote(request.clock) + " for --clock",
                "give one of perf's generic events, which harness list shows");
  request.clock = event->name;
  request.event = {event->code.type, event->code.config[0]};
}

int run_instrument(InstrumentOptions& options, const Parsed& parsed) {
  const auto& [files, rest] = parsed;
  if (files.size() > 1 || files.empty() == rest.empty()) {
    throw Error("instrument takes one program, or a link command after --",
                "see harness instrument --help");
  }
  if (options.output.empty()) throw Error("no file to write", "name one with -o");
  const Arguments& operands = files.empty() ? rest : files;
  const bool is_link = rest.size() > 1;
  const std::string& misplaced = is_link ? options.for_linux : options.for_firmware;
  if (!misplaced.empty())
    throw Error(misplaced + " does not apply to " + (is_link ? "firmware" : "a Linux program"),
                "drop it");
  if (!is_link) resolve_clock(options.request);
  for (size_t index = 0; index < operands.size(); ++index) {
    if (index == 0 || operands[index - 1] != "-o")
      refuse_input_as_output(options.output, {operands[index]});
  }
  const AtomicFile file(options.output);
  Workspace workspace;
  std::string messages;
  const instrument::Instrumented result =
      is_link ? instrument::instrument_firmware(operands, options.request, workspace, messages)
              : instrument::instrument_program(operands.front(), options.request, workspace);
  file.replace(result.image);
  struct stat status{};
  if (::stat(options.output.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    ::chmod(options.output.c_str(), (status.st_mode & 0777U) | (status.st_mode & 0444U) >> 2U);
  }
  print_to_stderr(messages);
  const std::string summary =
      probe_summary(result.table, options.output) +
      (result.may_be_stripped ? ""
                              : "  do not strip it: its program headers had to move, as it has no "
                                "build ID or other note to make room\n");
  options.output == "/dev/stdout" ? print_to_stderr(summary) : print(summary);
  return EXIT_SUCCESS;
}

}  // namespace

Command instrument_command() {
  const auto owner = std::make_shared<InstrumentOptions>();
  InstrumentOptions& options = *owner;
  return {.name = "instrument",
          .description = "Add probes to compiled code, for a profile on the real target",
          .usages = {"PROGRAM -o FILE", "-o FILE -- LINK COMMAND..."},
          .operands = Operands::FilesThenCommand,
          .groups = {{"Options", probe_options(options)}},
          .examples =
              {{"Time a Linux program's own functions",
                "harness instrument kernel -o probed && harness profile ./probed"},
               {"With coverage, and with some of the C library",
                "harness instrument kernel -o probed --coverage --include @user --include 'mem*'"},
               {"Firmware, from its link command; harness collect --elf reads its report",
                "harness instrument -o probed.elf -- arm-none-eabi-gcc $CFLAGS fw.o $LDFLAGS"}},
          .run = run_with(owner, run_instrument)};
}

}  // namespace harness::cli
