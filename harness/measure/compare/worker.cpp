#include "harness/measure/compare/worker.hpp"

#include <fmt/format.h>

#include "harness/base/text.hpp"
#include "harness/measure/compare/program_output.hpp"
#include "harness/measure/compare/program_size.hpp"
#include "harness/measure/measure.hpp"
#include "harness/result/json/result_json.hpp"
#include "harness/result/json/result_reader.hpp"
#include "harness/result/target_file.hpp"
#include "harness/trace/memory/memory_table.hpp"

namespace harness::measure {
namespace {

constexpr const char* kMeasureTask = "measure";
constexpr const char* kSizeTask = "size";

// The files of a worker's folder. It answers with a run, an error, or both.
constexpr const char* kRequestFile = "/request";
constexpr const char* kRunFile = "/run.json";
constexpr const char* kErrorFile = "/error";

/// Each call of firmware's allocators waits for the emulator; this many take a few seconds.
constexpr int kMaxHeapCalls = 10'000;

void write_error(const std::string& folder, const Error& error) {
  write_new_file(folder + kErrorFile,
                 fmt::format("{} {} {}", percent_encoded(error.cause()),
                             percent_encoded(error.remedy()), static_cast<int>(error.failure())));
}

std::optional<Error> read_error(const std::string& folder) {
  const std::string text = read_file(folder + kErrorFile).value_or("");
  const std::vector<std::string_view> fields = split(text, ' ');
  if (fields.size() != 3) return std::nullopt;
  return Error(printable(percent_decoded(fields[0])), printable(percent_decoded(fields[1])),
               static_cast<Failure>(parse_number<int>(fields[2]).value_or(0)));
}

}  // namespace

PassResult Workers::call(const char* task, const Request& request, Command command) const {
  const std::string folder = workspace_.make_folder();
  write_new_file(folder + kRequestFile, serialize(request));
  command.arguments = {"/proc/self/exe", std::string(kWorkerCommand), task, folder};
  Outcome outcome = workspace_.run(command);

  const std::optional<Error> error = read_error(folder);
  const std::optional<std::string> saved = read_file(folder + kRunFile);
  if (!saved) {
    throw error.value_or(
        Error(fmt::format("the process that measured it ended with status {} and no result",
                          outcome.status),
              "run the program under harness stat to see why"));
  }
  Run run = std::move(result_from_json(*saved, "the result of a pass").runs.at(0));
  if (error) mark_incomplete(run, error->what());
  return {std::move(run), std::move(outcome.messages)};
}

PassResult Workers::run(Request request) const {
  std::string& program = request.command.front();
  const std::string folder = folder_of(program);
  // Found on PATH, a program has no folder in its argv[0].
  if (!is_bare_metal(target_named(request.target_name)) && !contains(folder, ":"))
    program = file_name(program);
  const Environment ours = current_environment();
  const std::string search = lookup(ours, "PATH").value_or("/usr/bin:/bin");
  OutputDigest output(request.warm_ups + request.repeats);
  Command command{.variables = {"PATH=" + folder + ":" + search, "TMPDIR=" + workspace_.path()},
                  .input = input_.path(),
                  .on_output = [&](std::string_view bytes) { output.add(bytes); }};
  if (request.observe == Observe::Memory && !lookup(ours, trace::kHeapCallsVariable)) {
    command.variables.push_back(fmt::format("{}={}", trace::kHeapCallsVariable, kMaxHeapCalls));
  }
  PassResult result = call(kMeasureTask, request, std::move(command));
  result.run.output = output.facts();
  for (auto& [name, fact] : result.run.engine) {
    if (name == "input_bytes" && input_.holds_placeholder()) fact = int64_t{0};
  }
  return result;
}

std::vector<Counter> Workers::size_of(const std::string& program) const {
  return call(kSizeTask, {.command = {program}}, {}).run.size;
}

void serve_as_worker(const Words& arguments) {
  if (arguments.size() != 2) throw Error("this command is for harness compare's own use", "");
  const std::string& folder = arguments[1];
  const Request request = parse_request(contents_of(folder + kRequestFile));
  try {
    Measured measured = arguments[0] == kSizeTask
                            ? Measured{.run = {.size = program_size(request.command.at(0))}}
                            : measure(request);
    write_new_file(folder + kRunFile, to_json({{std::move(measured.run)}}));
    if (measured.failure) write_error(folder, *measured.failure);
  } catch (const Error& error) {
    write_error(folder, error);
  } catch (const std::exception& exception) {
    write_error(folder, Error(exception.what(), ""));
  }
}

}  // namespace harness::measure
