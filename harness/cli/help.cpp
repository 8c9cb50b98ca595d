
#include <fmt/format.h>

#include "harness/base/text.hpp"
#include "harness/cli/command.hpp"
#include "harness/report/table.hpp"

namespace harness::cli {
namespace {

/// `head`, then the words of `text` in lines that start at the column `indent` and fit in 80.
std::string hanging(const std::string& head, std::string_view text, size_t indent) {
  constexpr size_t kWidth = 80;
  const std::string new_line = "\n" + std::string(indent, ' ');
  const bool has_own_line = !head.empty() && head.size() + 2 > indent;
  return head + (has_own_line ? new_line : std::string(indent - head.size(), ' ')) +
         join(wrapped(text, kWidth - indent), new_line) + "\n";
}

std::vector<std::string> usage_lines(const Command& command) {
  const std::string start =
      "harness " + command.name + (command.groups.empty() ? "" : " [OPTIONS]");
  std::vector<std::string> lines = transformed(
      command.usages, [&](const std::string& usage) { return fmt::format("{} {}", start, usage); });
  return lines.empty() ? std::vector{start} : lines;
}

std::string heading_of(const Option& option) {
  std::string heading = option.names.starts_with("--") ? "      " : "  ";
  for (const char letter : option.names) heading += letter == ',' ? ", " : std::string(1, letter);
  return option.value_name.empty() ? heading : heading + " " + option.value_name;
}

std::string exit_statuses(const Command& command) {
  if (command.operands == Operands::Program) {
    return "the program's own, or 128 plus the signal that killed it; 124 on --timeout, 125 if "
           "harness failed, 126 if the program cannot be run, 127 if it is not found.";
  }
  return std::string("0 on success, ") + (command.has_limits ? "1 if a limit was exceeded, " : "") +
         "2 for bad input or any other failure.";
}

}  // namespace

std::string render_help(const Command& command) {
  constexpr size_t kHelpColumn = 28;
  std::string text = hanging("", command.description + ".", 0) +
                     "\nUsage: " + join(usage_lines(command), "\n       ") + "\n";
  for (const OptionGroup& group : command.groups) {
    text += "\n" + group.title + ":\n";
    for (const Option& option : group.options)
      text += hanging(heading_of(option), option.help, kHelpColumn);
  }
  text += "\nExamples:\n";
  for (const Example& example : command.examples)
    text += fmt::format("  # {}\n  {}\n", example.purpose, example.command);
  return text + "\n" + hanging("", "Exit status: " + exit_statuses(command), 0);
}

std::string render_overview(const std::vector<Command>& commands) {
  constexpr size_t kDescriptionColumn = 14;
  std::string text =
      "What a program costs on a PC and on ARM, with or without a PMU.\n\n"
      "Usage: harness COMMAND [OPTIONS]\n"
      "       harness help [COMMAND]\n"
      "       harness --version\n\nCommands:\n";
  for (const Command& command : commands)
    text += hanging("  " + command.name, command.description, kDescriptionColumn);
  text += "\nExamples:\n";
  for (const Command& command : commands) {
    if (!command.examples.empty()) text += "  " + command.examples.front().command + "\n";
  }
  return text + "\nharness help COMMAND gives a command's options, and more examples.\n";
}

std::string render_syntax_table(const std::vector<Command>& commands) {
  std::string text;
  const auto add = [&](const std::vector<std::string>& fields) {
    text += join(fields, "\t") + "\n";
  };
  for (const Command& command : commands) {
    add({"command", command.name, command.description, exit_statuses(command)});
    for (const std::string& usage : usage_lines(command)) add({"usage", usage});
    for (const OptionGroup& group : command.groups) {
      add({"group", group.title});
      for (const Option& option : group.options)
        add({"option", option.names, option.value_name, option.help});
    }
    for (const Example& example : command.examples)
      add({"example", example.purpose, example.command});
  }
  return text;
}

}  // namespace harness::cli
