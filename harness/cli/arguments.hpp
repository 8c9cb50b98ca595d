#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace harness::cli {

using Arguments = std::vector<std::string>;

/// What an option is given; short, for the many handlers that take it.
using Given = const std::string&;

struct Option {
  std::string names;       ///< "-e,--event"
  std::string value_name;  ///< empty for a flag
  std::string help;
  std::function<void(const std::string& value)> apply;  ///< once for each time that it is given
};

struct Syntax {
  std::string command;
  std::string description;
  std::string operands;  ///< as the usage line shows them; empty if the command takes none
  std::string examples;
  std::vector<Option> options;
  bool options_after_operands = false;  ///< no operand is a program with options of its own
};

/// Applies the options and returns what follows them: everything from the first operand or "--" on.
/// Prints the help and returns nothing if that was asked for. Throws Error for bad usage.
std::optional<Arguments> parse_arguments(const Syntax& syntax, const Arguments& arguments);

}  // namespace harness::cli
