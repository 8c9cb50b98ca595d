#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <exception>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/terminal.hpp"

namespace harness::cli {
namespace {

constexpr int kBadInput = 2;

struct Command {
  std::string_view name;
  std::string_view summary;
  int (*run)(const Arguments&);
  bool runs_program;  // so its exit status is the program's, and ours are 125 and up
};

constexpr std::array<Command, 10> kCommands = {{
    {"stat", "Run a program and count its instructions, cycles and other events", run_stat, true},
    {"compare", "Compare sources, programs and results across targets, flags and machines",
     run_compare, false},
    {"profile", "Run a program and find its costly functions, call graph and coverage", run_profile,
     true},
    {"size", "Show where a file's bytes and instructions are, or what grew between two", run_size,
     false},
    {"memory", "Run a program and find its peak stack and heap", run_memory, true},
    {"instrument", "Add probes to compiled code, for a profile on the real target", run_instrument,
     false},
    {"collect", "Make a result of the regions or calls that a program has reported",
     [](const Arguments& arguments) { return run_collect(arguments, open_calls_output); }, false},
    {"report", "Show saved results as text, as a page, or for another tool", run_report, false},
    {"list", "Show the events, backends and targets", run_list, false},
    {"doctor", "Say what works on this machine, and how to mend the rest", run_doctor, false},
}};

std::string usage() {
  Table table({{}, {}});
  for (const Command& command : kCommands) {
    table.add({{std::string(command.name)}, {std::string(command.summary)}});
  }
  return "What a program costs on a PC and on ARM, with or without a PMU.\n\n"
         "Usage: harness COMMAND [OPTIONS]\n\nCommands:\n" +
         table.render(Painter(false)) +
         "\nharness COMMAND --help describes a command; harness --version names this build.\n";
}

const Command& command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  const std::string guess = did_you_mean(near_names(name, names, 1));
  throw Error("unknown command " + quote(name), guess.empty() ? "see harness --help" : guess);
}

int failure_status(const Command* command, Failure failure) {
  if (command == nullptr || !command->runs_program) return kBadInput;
  return failure == Failure::NotFound ? 127 : failure == Failure::NotExecutable ? 126 : 125;
}

/// Keeps our own files off standard descriptors that our caller closed. The program that is
/// measured still finds them closed.
void reserve_standard_descriptors() {
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
}

int run(Arguments arguments) {
  const Command* command = nullptr;
  try {
    if (arguments.empty()) {
      print_to_stderr(usage());
      return kBadInput;
    }
    if (arguments.front() == "help" && arguments.size() > 1) arguments = {arguments[1], "--help"};
    const std::string& first = arguments.front();
    if (first == "--version" || first == "--help" || first == "-h" || first == "help") {
      print(first == "--version" ? "harness " HARNESS_VERSION "\n" : usage());
      return EXIT_SUCCESS;
    }
    command = &command_named(first);
    return command->run({arguments.begin() + 1, arguments.end()});
  } catch (const std::exception& exception) {
    print_to_stderr("harness: " + printable(exception.what()) + "\n");
    const auto* const error = dynamic_cast<const Error*>(&exception);
    return failure_status(command, error != nullptr ? error->failure() : Failure::General);
  }
}

}  // namespace
}  // namespace harness::cli

int main(int count, char** arguments) {
  harness::cli::reserve_standard_descriptors();
  return harness::cli::run({arguments + (count > 0 ? 1 : 0), arguments + count});
}
