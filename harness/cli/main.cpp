#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <exception>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/base/workspace.hpp"
#include "harness/cli/arguments.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/completion.hpp"
#include "harness/cli/exit_status.hpp"
#include "harness/cli/help.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/measure/compare/worker.hpp"

namespace harness::cli {
namespace {

struct Subcommand {
  std::string_view name;
  Syntax (*syntax)();
  int (*run)(const Arguments&);
};

constexpr std::array<Subcommand, 11> kCommands = {{
    {"stat", stat_syntax, run_stat},
    {"compare", compare_syntax, run_compare},
    {"profile", profile_syntax, run_profile},
    {"size", size_syntax, run_size},
    {"memory", memory_syntax, run_memory},
    {"instrument", instrument_syntax, run_instrument},
    {"collect", collect_syntax,
     [](const Arguments& arguments) { return run_collect(arguments, open_calls_output); }},
    {"report", report_syntax, run_report},
    {"list", list_syntax, run_list},
    {"doctor", doctor_syntax, run_doctor},
    {"setup", setup_syntax, run_setup},
}};

std::vector<Syntax> all_syntaxes() {
  std::vector<Syntax> syntaxes;
  syntaxes.reserve(kCommands.size());
  for (const Subcommand& command : kCommands) syntaxes.push_back(command.syntax());
  return syntaxes;
}

/// "it belongs to stat, profile", or empty.
std::string owners_of(const std::string& option) {
  std::vector<std::string> names;
  for (const Syntax& syntax : all_syntaxes()) {
    if (find_option(syntax, option) != nullptr) names.push_back(syntax.command);
  }
  return names.empty() ? "" : "it belongs to " + join(names, ", ");
}

const Subcommand& command_named(const std::string& name) {
  std::vector<std::string> names = {"help", "--help", "--version"};
  for (const Subcommand& command : kCommands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  std::string remedy = did_you_mean(near_names(name, names, 1));
  if (remedy.empty() && is_option(name)) {
    remedy = "name the command first; see harness --help";
  } else if (remedy.empty()) {
    remedy = file_exists(name) ? "name a command before the file; see harness --help"
                               : "see harness --help";
  }
  throw Error((is_option(name) ? "unknown option " : "unknown command ") + quote(name), remedy);
}

/// What is asked of harness as a whole; nothing if `first` may be a command.
std::optional<std::string> own_answer(const std::string& first, const Arguments& rest) {
  if (first == "--version" || first == "-V") return "harness " HARNESS_VERSION "\n";
  if (first == "__complete") return complete(all_syntaxes(), rest);
  if (first == "__syntax") return render_syntax_table(all_syntaxes());
  const auto asks_for_help = [](const std::string& word) {
    return word == "help" || word == "--help" || word == "-h";
  };
  if (!asks_for_help(first)) return std::nullopt;
  if (rest.empty() || asks_for_help(rest.front())) return render_overview(all_syntaxes());
  return render_help(command_named(rest.front()).syntax());
}

int run_command(const Subcommand& command, const Arguments& arguments) {
  try {
    return command.run(arguments);
  } catch (const UnknownOption& error) {
    const std::string owners = owners_of(error.name());
    if (owners.empty()) throw;
    throw Error(error.cause() + " for " + std::string(command.name),
                owners + "; " + error.remedy());
  }
}

int failure_status(const Subcommand* command, Failure failure) {
  if (command == nullptr || command->syntax().operands != Operands::Program) return kFailed;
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
  const Subcommand* command = nullptr;
  try {
    if (arguments.empty()) {
      print_to_stderr(render_overview(all_syntaxes()));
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
    command = &command_named(arguments.front());
    return run_command(*command, rest);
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
