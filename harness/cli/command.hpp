#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What a command accepts. Parsing, the help, completion and the manual are all made from this.
#include "harness/base/error.hpp"

namespace harness::cli {

using Arguments = std::vector<std::string>;

/// The value of an option; it is empty for a flag.
using Value = const std::string&;

/// Applies an option, once for each time that it is given.
using Handler = std::function<void(Value)>;

/// A word that completion offers.
struct Candidate {
  std::string name;
  std::string description;
};

using Candidates = std::vector<Candidate>;

struct Option {
  std::string names;  ///< "-e,--event"
  /// Empty for a flag. FILE, DIR and PROGRAM are completed as such; one ending in ",..." is a list.
  std::string value_name;
  std::string help;
  Handler apply;
  std::function<Candidates()> values;  ///< if its values have names
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

struct Example {
  std::string purpose;
  std::string command;  ///< a line for the shell; tests/commands/help runs it
};

enum class Operands {
  None,
  Names,
  Files,
  Program,             ///< all that follows it is its own, and so is the exit status
  FilesThenArguments,  ///< after "--", those of the programs
  FilesThenCommand,    ///< after "--", a command
};

/// What is left of the arguments when the options have been applied.
struct Parsed {
  Arguments operands;
  Arguments after_dashes;  ///< for Operands::FilesThenArguments and FilesThenCommand
};

struct Command {
  std::string name;
  std::string description;
  std::vector<std::string> usages;  ///< what follows the options, for each form of the command
  Operands operands = Operands::None;
  std::function<Candidates()> names;  ///< for Operands::Names
  std::vector<OptionGroup> groups;
  std::vector<Example> examples;
  bool has_limits = false;  ///< it exits with 1 if one is exceeded
  /// Returns the exit status, or throws Error. It is null if this build lacks the command.
  std::function<int(const Parsed&)> run;
};

/// For Command::run. It keeps alive the `options` that the handlers of the command fill in.
template <typename Options>
auto run_with(const std::shared_ptr<Options>& options, int (*run)(Options&, const Parsed&)) {
  return [options, run](const Parsed& parsed) { return run(*options, parsed); };
}

/// "-e" for the option "-e,--event".
std::string first_name(const Option& option);

/// For Option::values.
std::function<Candidates()> one_of(std::vector<std::string> names);

/// The option with such a name as "-e" or "--event", or null.
const Option* find_option(const Command& command, std::string_view name);

inline bool is_option(std::string_view word) { return word.starts_with('-') && word != "-"; }

/// A word such as "--save", "--save=a.json" or "-ddx,", by the last option in it.
struct OptionWord {
  std::string name;
  const Option* option = nullptr;  ///< null if there is no such option
  std::optional<size_t> value_at;  ///< where a value starts, if it is in the same word
};

OptionWord read_option_word(const Command& command, const std::string& word);

/// Every name of every option, with its help.
Candidates option_names(const Command& command);

/// Applies the options and returns the rest. Prints the help and returns nothing if that was asked
/// for. Throws Error for bad usage; that of an unknown option names which of `all` have it.
std::optional<Parsed> parse_arguments(const Command& command, const Arguments& arguments,
                                      std::vector<Command> (*all)());

/// `harness COMMAND --help`.
std::string render_help(const Command& command);

/// `harness --help`.
std::string render_overview(const std::vector<Command>& commands);

/// `harness __syntax`, from which packaging/generate makes the manual page and the reference: a
/// line for each thing that the help says, with its kind and its fields between tabs.
std::string render_syntax_table(const std::vector<Command>& commands);

/// `harness __complete WORD...`, which the scripts in packaging/ ask. The words follow "harness" up
/// to the cursor, without quotes; the last is the one being typed. The answer's first line is one
/// of
///
///     words N      the other lines each have a word, a tab and a description
///     files N
///     folders N
///     programs N   commands on PATH, and files
///     command N    the words from the Nth, counted from 0, are another program's command line
///
/// In the first four, N characters at the start of the last word, such as "--format=", stay.
std::string complete(const std::vector<Command>& commands, Arguments words);

/// Each command is defined in the file of its name.
Command stat_command();
Command compare_command();
Command profile_command();
Command size_command();
Command memory_command();
Command instrument_command();
Command collect_command();
Command report_command();
Command list_command();
Command doctor_command();
Command setup_command();

[[noreturn]] inline void refuse_without_llvm() {
  throw Error("this harness was built without LLVM, which the command needs",
              "build it with -DHARNESS_LLVM=ON");
}

}  // namespace harness::cli
