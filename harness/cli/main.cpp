#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <exception>
#include <optional>
#include <utility>

#include "harness/base/file.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/base/workspace.hpp"
#include "harness/cli/command.hpp"
#include "harness/cli/exit_status.hpp"
#include "harness/measure/compare/worker.hpp"
#include "harness/report/output/terminal.hpp"

namespace harness::cli {
namespace {

constexpr auto kCommands = std::to_array<std::pair<std::string_view, Command (*)()>>({
    {"stat", stat_command},
    {"compare", compare_command},
    {"profile", profile_command},
    {"size", size_command},
    {"memory", memory_command},
    {"instrument", instrument_command},
    {"collect", collect_command},
    {"report", report_command},
    {"list", list_command},
    {"doctor", doctor_command},
    {"setup", setup_command},
});

std::vector<Command> all_commands() {
  return transformed(kCommands, [](const auto& command) { return command.second(); });
}

Command command_named(const std::string& name) {
  std::vector<std::string> names = {"help", "--help", "--version"};
  for (const auto& [known, make] : kCommands) {
    if (known == name) return make();
    names.emplace_back(known);
  }
  std::string remedy = did_you_mean(near_names(name, names, 1));
  if (remedy.empty()) {
    remedy = is_option(name)     ? "name the command first; see harness --help"
             : file_exists(name) ? "name a command before the file; see harness --help"
                                 : "see harness --help";
  }
  throw Error((is_option(name) ? "unknown option " : "unknown command ") + quote(name), remedy);
}

/// The answer to --help, --version and the like. Nothing if `first` may be the name of a command.
std::optional<std::string> own_answer(const std::string& first, const Arguments& rest) {
  if (first == "--version" || first == "-V") return "harness " HARNESS_VERSION "\n";
  if (first == "__complete") return complete(all_commands(), rest);
  if (first == "__syntax") return render_syntax_table(all_commands());
  const auto asks_for_help = [](const std::string& word) {
    return word == "help" || word == "--help" || word == "-h";
  };
  if (!asks_for_help(first)) return std::nullopt;
  if (rest.empty() || asks_for_help(rest.front())) return render_overview(all_commands());
  return render_help(command_named(rest.front()));
}

int failure_status(const std::optional<Command>& command, Failure failure) {
  if (!command || command->operands != Operands::Program) return kFailed;
  if (failure == Failure::NotFound) return kNotFound;
  return failure == Failure::NotExecutable ? kNotExecutable : kHarnessFailed;
}

/// Keeps our own files off standard descriptors that our caller closed. The program that is
/// measured still finds them closed.
void reserve_standard_descriptors() {
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
}

int run(const Arguments& arguments) {
  std::optional<Command> command;
  try {
    if (arguments.empty()) {
      print_to_stderr(render_overview(all_commands()));
      return kFailed;
    }
    const Arguments rest(arguments.begin() + 1, arguments.end());
    if (arguments.front() == measure::kWorkerCommand) {
      measure::serve_as_worker(rest);
      return EXIT_SUCCESS;
    }
    if (const std::optional<std::string> answer = own_answer(arguments.front(), rest)) {
      print(*answer);
      return EXIT_SUCCESS;
    }
    command = command_named(arguments.front());
    if (!command->run) refuse_without_llvm();
    const std::optional<Parsed> parsed = parse_arguments(*command, rest, all_commands);
    return parsed ? command->run(*parsed) : EXIT_SUCCESS;
  } catch (const Interrupted& interrupted) {
    // A shell leaves a loop on Ctrl-C only if the command in it died of the signal.
    ::raise(interrupted.signal);
    return 128 + interrupted.signal;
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
