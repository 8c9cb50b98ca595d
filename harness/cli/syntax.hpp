#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What a command accepts. Parsing, the help, completion and the manual are all made from this.
namespace harness::cli {

using Arguments = std::vector<std::string>;

/// What an option is given; short, for the many handlers that take it.
using Given = const std::string&;

/// A word that completion offers.
struct Term {
  std::string name;
  std::string description;
};

using Terms = std::vector<Term>;

struct Option {
  std::string names;  ///< "-e,--event"
  /// Empty for a flag. FILE, DIR and PROGRAM are completed as such; one ending in ",..." is a list.
  std::string value_name;
  std::string help;
  std::function<void(Given value)> apply;  ///< once for each time that it is given
  std::function<Terms()> values;           ///< if its values have names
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

struct Syntax {
  std::string command;
  std::string description;
  std::vector<std::string> usages;  ///< what follows the options, for each form of the command
  Operands operands = Operands::None;
  std::function<Terms()> names;  ///< for Operands::Names
  std::vector<OptionGroup> groups;
  std::vector<Example> examples;
  bool has_limits = false;  ///< it exits with 1 if one is exceeded
};

/// The syntax alone, with no options to fill in.
template <typename Options>
Syntax unbound(Syntax (*bind)(Options&)) {
  Options options{};
  Syntax syntax = bind(options);
  for (OptionGroup& group : syntax.groups) {
    for (Option& option : group.options) option.apply = nullptr;
  }
  return syntax;
}

/// For Option::values.
std::function<Terms()> one_of(std::vector<std::string> names);

/// The option with such a name as "-e" or "--event", or null.
const Option* find_option(const Syntax& syntax, std::string_view name);

inline bool is_option(std::string_view word) { return word.starts_with('-') && word != "-"; }

/// A word such as "--save", "--save=a.json" or "-ddx,", by the last option in it.
struct OptionWord {
  std::string name;
  const Option* option = nullptr;  ///< null if there is no such option
  std::optional<size_t> value_at;  ///< where a value starts, if it is in the same word
};

OptionWord read_option_word(const Syntax& syntax, const std::string& word);

/// Every name of every option, with its help.
Terms option_names(const Syntax& syntax);

}  // namespace harness::cli
