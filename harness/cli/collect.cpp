#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/run_output.hpp"
#include "harness/model/wire_log.hpp"

namespace harness::cli {
namespace {

std::string read_log(const std::string& path) {
  struct stat status {};
  if (path != "-" && ::stat(path.c_str(), &status) == 0 && S_ISCHR(status.st_mode)) {
    throw Error(quote(path) + " is a device, which has no end to read up to",
                "save its output to a file, and name that");
  }
  std::optional<std::string> log = path == "-" ? read_all(STDIN_FILENO) : read_file(path);
  if (log) return std::move(*log);
  throw Error("cannot read " + quote(path) + ": " + errno_text(errno),
              "name the file that HARNESS_OUTPUT wrote");
}

}  // namespace

int run_collect(const Arguments& arguments) {
  OutputOptions options{.stream = STDOUT_FILENO};
  const auto operands = parse_arguments(
      {.command = "collect",
       .description = "Make a result of the regions that a program has reported.",
       .operands = "FILE | -",
       .examples = "  HARNESS_OUTPUT=run.log ./kernel\n  harness collect run.log --save run.json",
       .options = output_options(options),
       .options_after_operands = true},
      arguments);
  if (!operands) return EXIT_SUCCESS;
  if (operands->size() != 1) {
    throw Error("collect reads one log", "name its file, or - for standard input");
  }
  const std::string& path = operands->front();
  RunOutput output(options, path == "-" ? "" : path);

  const std::string log = read_log(path);
  Result result{read_wire_log(log)};
  if (result.runs.empty()) {
    throw Error(
        quote(path) + " has no records of harness's wire format",
        log.find("\"harness-result\"") != std::string::npos
            ? "it is a result already"
            : "run the program with HARNESS_OUTPUT=FILE, and let it reach a region and exit");
  }
  for (Run& run : result.runs) {
    if (!run.regions.empty() && run.regions.front().counters.empty()) {
      warn(run, "the log has calls but no counts; for a run under QEMU, use harness stat --save");
    }
    if (run.label.empty()) run.label = path;
    if (!options.label.empty()) run.label = options.label;
  }
  output.finish(result);
  return EXIT_SUCCESS;
}

}  // namespace harness::cli
