#include "harness/cli/completion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/text.hpp"

namespace harness::cli {
namespace {

std::string answer(std::string_view kind, size_t number = 0) {
  return fmt::format("{} {}\n", kind, number);
}

std::string offer(const Terms& terms, const std::string& word, size_t kept = 0) {
  std::string text = answer("words", kept);
  std::set<std::string> seen;
  for (const Term& term : terms) {
    if (term.name.starts_with(word.substr(kept)) && seen.insert(term.name).second)
      text += printable(term.name) + "\t" + printable(term.description) + "\n";
  }
  return text;
}

std::string complete_value(const Option& option, const std::string& word, size_t kept) {
  if (option.value_name == "FILE") return answer("files", kept);
  if (option.value_name == "DIR") return answer("folders", kept);
  if (option.value_name == "PROGRAM") return answer("programs", kept);
  if (option.value_name.ends_with(",...")) kept = std::max(kept, word.find_last_of(",{") + 1);
  return offer(option.values ? option.values() : Terms{}, word, kept);
}

/// `first` is the index of the word where the operands have begun, and `last` that of `word`.
std::string complete_operand(const Syntax& syntax, const std::string& word, size_t first,
                             size_t last, bool is_after_dashes) {
  if (syntax.operands == Operands::None) return answer("words");
  if (syntax.operands == Operands::Names) return offer(syntax.names(), word);
  if (syntax.operands == Operands::Program ||
      (syntax.operands == Operands::FilesThenCommand && is_after_dashes)) {
    return first == last ? answer("programs") : answer("command", first);
  }
  return answer("files");
}

/// `words` start with the command's name.
std::string complete_arguments(const Syntax& syntax, const Arguments& words) {
  const size_t last = words.size() - 1;
  const std::string& word = words[last];
  for (size_t index = 1; index < last; ++index) {
    if (words[index] == "--") return complete_operand(syntax, word, index + 1, last, true);
    if (is_option(words[index])) {
      const OptionWord read = read_option_word(syntax, words[index]);
      if (read.option == nullptr || read.option->value_name.empty() || read.value_at) continue;
      if (++index == last) return complete_value(*read.option, word, 0);
    } else if (syntax.operands == Operands::Program) {
      return complete_operand(syntax, word, index, last, false);
    }
  }
  if (!word.starts_with('-')) return complete_operand(syntax, word, last, last, false);
  const OptionWord read = read_option_word(syntax, word);
  if (read.option != nullptr && read.value_at)
    return complete_value(*read.option, word, *read.value_at);
  return offer(option_names(syntax), word);
}

}  // namespace

std::string complete(const std::vector<Syntax>& commands, Arguments words) {
  if (words.empty()) words.emplace_back();
  Terms names;
  for (const Syntax& syntax : commands) {
    if (words.size() > 1 && syntax.command == words.front())
      return complete_arguments(syntax, words);
    names.push_back({syntax.command, syntax.description});
  }
  if (words.size() > 1)
    return offer(words.size() == 2 && words.front() == "help" ? names : Terms{}, words.back());
  names.push_back({"help", "Describe a command"});
  const Terms options = {{"--help", "List the commands"}, {"--version", "Print the version"}};
  return offer(words.front().starts_with('-') ? options : names, words.front());
}

}  // namespace harness::cli
