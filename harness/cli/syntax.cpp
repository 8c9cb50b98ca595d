#include "harness/cli/syntax.hpp"

#include "harness/base/text.hpp"

namespace harness::cli {

std::function<Terms()> one_of(std::vector<std::string> names) {
  return [names = std::move(names)] {
    Terms terms;
    for (const std::string& name : names) terms.push_back({name});
    return terms;
  };
}

const Option* find_option(const Syntax& syntax, std::string_view name) {
  for (const OptionGroup& group : syntax.groups) {
    for (const Option& option : group.options) {
      for (const std::string_view own : split(option.names, ',')) {
        if (own == name) return &option;
      }
    }
  }
  return nullptr;
}

OptionWord read_option_word(const Syntax& syntax, const std::string& word) {
  OptionWord read;
  if (word.starts_with("--")) {
    read.name = word.substr(0, word.find('='));
    read.option = find_option(syntax, read.name);
    if (read.name != word) read.value_at = read.name.size() + 1;
    return read;
  }
  for (size_t index = 1; index < word.size(); ++index) {
    read.name = {'-', word[index]};
    read.option = find_option(syntax, read.name);
    if (read.option == nullptr) break;
    if (read.option->value_name.empty()) continue;
    if (index + 1 < word.size()) read.value_at = index + 1;
    break;
  }
  return read;
}

Terms option_names(const Syntax& syntax) {
  Terms terms;
  for (const OptionGroup& group : syntax.groups) {
    for (const Option& option : group.options) {
      for (const std::string_view name : split(option.names, ',')) {
        terms.push_back({std::string(name), option.help});
      }
    }
  }
  terms.push_back({"--help", "Describe this command"});
  return terms;
}

}  // namespace harness::cli
