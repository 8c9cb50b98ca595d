
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/text.hpp"
#include "harness/cli/command.hpp"

namespace harness::cli {
namespace {

std::string answer(std::string_view kind, size_t number = 0) {
  return fmt::format("{} {}\n", kind, number);
}

std::string offer(const Candidates& candidates, const std::string& word, size_t kept = 0) {
  std::string text = answer("words", kept);
  std::set<std::string> seen;
  for (const Candidate& candidate : candidates) {
    if (candidate.name.starts_with(word.substr(kept)) && seen.insert(candidate.name).second)
      text += printable(candidate.name) + "\t" + printable(candidate.description) + "\n";
  }
  return text;
}

std::string complete_value(const Option& option, const std::string& word, size_t kept) {
  if (option.value_name == "FILE") return answer("files", kept);
  if (option.value_name == "DIR") return answer("folders", kept);
  if (option.value_name == "PROGRAM") return answer("programs", kept);
  if (option.value_name.ends_with(",...")) kept = std::max(kept, word.find_last_of(",{") + 1);
  return offer(option.values ? option.values() : Candidates{}, word, kept);
}

/// `first` is the index of the word where the operands have begun, and `last` that of `word`.
std::string complete_operand(const Command& command, const std::string& word, size_t first,
                             size_t last, bool is_after_dashes) {
  if (command.operands == Operands::None) return answer("words");
  if (command.operands == Operands::Names) return offer(command.names(), word);
  if (command.operands == Operands::Program ||
      (command.operands == Operands::FilesThenCommand && is_after_dashes)) {
    return first == last ? answer("programs") : answer("command", first);
  }
  return answer("files");
}

/// `words` start with the command's name.
std::string complete_arguments(const Command& command, const Arguments& words) {
  const size_t last = words.size() - 1;
  const std::string& word = words[last];
  for (size_t index = 1; index < last; ++index) {
    if (words[index] == "--") return complete_operand(command, word, index + 1, last, true);
    if (is_option(words[index])) {
      const OptionWord read = read_option_word(command, words[index]);
      if (read.option == nullptr || read.option->value_name.empty() || read.value_at) continue;
      if (++index == last) return complete_value(*read.option, word, 0);
    } else if (command.operands == Operands::Program) {
      return complete_operand(command, word, index, last, false);
    }
  }
  if (!word.starts_with('-')) return complete_operand(command, word, last, last, false);
  const OptionWord read = read_option_word(command, word);
  if (read.option != nullptr && read.value_at)
    return complete_value(*read.option, word, *read.value_at);
  return offer(option_names(command), word);
}

}  // namespace

std::string complete(const std::vector<Command>& commands, Arguments words) {
  if (words.empty()) words.emplace_back();
  Candidates names;
  for (const Command& command : commands) {
    if (words.size() > 1 && command.name == words.front())
      return complete_arguments(command, words);
    names.push_back({command.name, command.description});
  }
  if (words.size() > 1)
    return offer(words.size() == 2 && words.front() == "help" ? names : Candidates{}, words.back());
  names.push_back({"help", "Describe a command"});
  const Candidates options = {{"--help", "List the commands"}, {"--version", "Print the version"}};
  return offer(words.front().starts_with('-') ? options : names, words.front());
}

}  // namespace harness::cli
