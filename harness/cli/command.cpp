#include "harness/cli/command.hpp"

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"

namespace harness::cli {

std::function<Candidates()> one_of(std::vector<std::string> names) {
  return [names = std::move(names)] {
    return transformed(names, [](const std::string& name) { return Candidate{name}; });
  };
}

std::string first_name(const Option& option) {
  return option.names.substr(0, option.names.find(','));
}

const Option* find_option(const Command& command, std::string_view name) {
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      if (is_among(name, split(option.names, ','))) return &option;
    }
  }
  return nullptr;
}

OptionWord read_option_word(const Command& command, const std::string& word) {
  OptionWord read;
  if (word.starts_with("--")) {
    read.name = word.substr(0, word.find('='));
    read.option = find_option(command, read.name);
    if (read.name != word) read.value_at = read.name.size() + 1;
    return read;
  }
  for (size_t index = 1; index < word.size(); ++index) {
    read.name = {'-', word[index]};
    read.option = find_option(command, read.name);
    if (read.option == nullptr) break;
    if (read.option->value_name.empty()) continue;
    if (index + 1 < word.size()) read.value_at = index + 1;
    break;
  }
  return read;
}

Candidates option_names(const Command& command) {
  Candidates candidates;
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      for (const std::string_view name : split(option.names, ',')) {
        candidates.push_back({std::string(name), option.help});
      }
    }
  }
  candidates.push_back({"--help", "Describe this command"});
  return candidates;
}

}  // namespace harness::cli
