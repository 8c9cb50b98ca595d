// The one file that includes CLI11, which is slow to compile.

#include "harness/cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/terminal.hpp"

namespace harness::cli {
namespace {

class HelpFormat final : public CLI::Formatter {
 public:
  explicit HelpFormat(const Syntax& syntax) : syntax_(syntax) { column_width(28); }

  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "\nUsage: harness " + syntax_.command + " [OPTIONS]" +
           (syntax_.operands.empty() ? "" : " ") + syntax_.operands + "\n";
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_items_expected_max() != 0 ? " " + option->get_type_name() : "";
  }

 private:
  const Syntax& syntax_;
};

void add(CLI::App& app, const Option& option) {
  if (option.value_name.empty()) {
    const auto apply_each = [&option](int64_t times) {
      while (times-- > 0) option.apply("");
    };
    app.add_flag_function(option.names, apply_each, option.help)->disable_flag_override();
    return;
  }
  const auto apply_each = [&option](const CLI::results_t& values) {
    for (const std::string& value : values) option.apply(value);
    return true;
  };
  app.add_option(option.names, apply_each, option.help)
      ->type_name(option.value_name)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

[[noreturn]] void reject_option(const Syntax& syntax, const std::string& given,
                                const std::string& see_help) {
  std::vector<std::string> names;
  for (const Option& option : syntax.options) {
    for (const std::string_view name : split(option.names, ',')) {
      if (name.starts_with("--")) names.emplace_back(name);
    }
  }
  const std::string name = given.substr(0, given.find('='));
  const std::string guess = did_you_mean(near_names(name, names, 2));
  throw Error("unknown option " + quote(name), guess.empty() ? see_help : guess);
}

}  // namespace

std::optional<Arguments> parse_arguments(const Syntax& syntax, const Arguments& arguments) {
  const std::string see_help = "see harness " + syntax.command + " --help";
  CLI::App app(syntax.description);
  app.formatter(std::make_shared<HelpFormat>(syntax));
  app.footer("Examples:\n" + syntax.examples);
  app.prefix_command(!syntax.options_after_operands);
  app.allow_extras();
  for (const Option& option : syntax.options) add(app, option);
  try {
    app.parse(Arguments(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw Error(error.what(), see_help);
  }

  Arguments operands = app.remaining();
  for (auto word = operands.begin(); word != operands.end(); ++word) {
    if (*word == "--") {
      operands.erase(word);
      break;
    }
    if (word->starts_with('-') && *word != "-") reject_option(syntax, *word, see_help);
    if (!syntax.options_after_operands) break;
  }
  if (!operands.empty() && syntax.operands.empty()) {
    throw Error("unexpected argument " + quote(operands.front()), see_help);
  }
  return operands;
}

}  // namespace harness::cli
