#include "harness/instrument/probes/selection.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "harness/analysis/profile/user_code.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness::instrument {
namespace {

constexpr std::string_view kUsersOwn = "@user";

class Patterns {
 public:
  Patterns(std::string option, const std::vector<std::string>& texts)
      : option_(std::move(option)), texts_(texts) {}

  bool match(const std::vector<std::string>& names, bool is_user) {
    bool any = false;
    for (const std::string& text : texts_) {
      const auto fits = [&](const std::string& name) {
        return name == text || ::fnmatch(text.c_str(), name.c_str(), 0) == 0;
      };
      if (text == kUsersOwn ? !is_user : std::ranges::none_of(names, fits)) continue;
      used_.insert(text);
      any = true;
    }
    return any;
  }

  void check(const std::vector<std::string>& names) const {
    for (const std::string& text : texts_) {
      if (used_.contains(text) || text == kUsersOwn) continue;
      const std::string guess = did_you_mean(near_names(text, names));
      throw Error(option_ + " " + quote(text) + " matches no function",
                  contains(text, ",") ? "give the option once for each pattern"
                  : guess.empty() ? "a function that is inlined everywhere has no code of its own"
                                  : guess);
    }
  }

 private:
  std::string option_;
  const std::vector<std::string>& texts_;
  std::set<std::string> used_;
};

void add_spellings(std::string_view symbol, std::vector<std::string>& names) {
  names.emplace_back(symbol);
  names.push_back(plain_name(symbol));
  if (symbol.starts_with("_Z")) names.push_back(demangle(symbol));
}

}  // namespace

std::string_view callee_of(const code::Call& call, const code::Code& code) {
  if (call.to == code::Call::To::Import) return call.name;
  if (!call.callee) return {};
  const std::string_view name = code.functions()[*call.callee].name;
  return name.substr(0, name.find("@plt"));
}

Selection select_functions(const Module& module, const std::string& path, const Request& request) {
  const std::vector<std::string> usual = {std::string(kUsersOwn)};
  Patterns includes("--include", request.includes.empty() ? usual : request.includes);
  Patterns excludes("--exclude", request.excludes);
  Patterns reports("--report-at", request.report_at);
  const std::vector<size_t> users =
      profile::user_functions(module, profile::user_symbols(path, true));
  Selection selection;
  std::vector<std::string> known;
  const std::vector<code::Function>& functions = module.code().functions();
  for (size_t index = 0; index < functions.size(); ++index) {
    const code::Function& function = functions[index];
    if (function.kind != code::Function::Kind::Plain || function.guessed ||
        function.name.starts_with("harness_"))
      continue;
    std::vector<std::string> names;
    add_spellings(function.name, names);
    known.push_back(names[1]);
    for (const std::string_view alias : function.aliases) add_spellings(alias, names);
    const bool is_user = std::ranges::binary_search(users, index);
    const bool is_included = includes.match(names, is_user);
    const bool is_excluded = excludes.match(names, is_user);
    const bool is_reporting = reports.match(names, is_user);
    if ((is_included && !is_excluded) || is_reporting)
      selection.functions.push_back({index, is_user, is_reporting});
  }
  for (const std::string& symbol : module.elf().imports()) {
    std::vector<std::string> names;
    add_spellings(symbol, names);
    known.push_back(names[1]);
    names.push_back(names[1] + "@plt");
    const bool is_excluded = excludes.match(names, false);
    if (includes.match(names, false) && !is_excluded) selection.imports.push_back(symbol);
  }
  for (const Patterns* patterns : {&includes, &excludes, &reports}) patterns->check(known);
  if (selection.functions.empty()) {
    throw Error("no function of " + quote(file_name(path)) + " is chosen",
                selection.imports.empty()
                    ? "name some with --include"
                    : "calls into a library are seen from their callers: add --include @user");
  }
  return selection;
}

}  // namespace harness::instrument
