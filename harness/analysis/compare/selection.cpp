#include "harness/analysis/compare/selection.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>
#include <utility>

#include "harness/base/text.hpp"
#include "harness/binary/frameworks.hpp"
#include "harness/result/regions.hpp"

namespace harness {
namespace {

/// NAME or KIND:NAME. A function's name also covers "NAME#2" and so on.
bool names_scope(std::string_view text, const Scope& scope) {
  const auto is_named = [&](std::string_view name) {
    return text == trim(name) ||
           (text.ends_with(name) &&
            text == std::string(to_string(scope.kind)).append(":").append(name));
  };
  const std::string_view name = scope.name;
  const size_t mark = name.rfind('#');
  return is_named(name) ||
         (scope.kind == Scope::Kind::Function && mark != std::string_view::npos &&
          parse_number<int>(name.substr(mark + 1)) && is_named(name.substr(0, mark)));
}

/// Where scopes share a name, a limit means the one with the lowest value here: what the user has
/// marked or asked to count comes before harness's own names, and those before the functions of a
/// profile.
std::pair<bool, Scope::Kind> precedence(const Scope* scope) {
  return {scope->kind == Scope::Kind::Function && !scope->is_primary, scope->kind};
}

}  // namespace

std::vector<std::string> globs_of(std::string_view name) {
  if (!contains_any(name, {"*", "?", "[", "\\"})) return {};
  std::vector<std::string> globs = {replace_all(std::string(name), "[", "[[]")};
  add_once(globs, std::string(name));
  return globs;
}

bool matches_glob(const std::string& glob, const std::string& name) {
  return ::fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

Selection::Selection(const Limit& limit, const Side* baseline, const Side& side)
    : limit_(limit), is_by_clock_(is_by_clock(baseline, side)) {
  if (!limit.scope) return;
  const auto look_up = [&] {
    for (const Side* each : {&side, baseline}) {
      if (each == nullptr) continue;
      for (const Scope& scope : each->scopes) {
        if (names(scope)) named_.push_back(&scope);
      }
    }
  };
  look_up();
  std::string_view text = *limit.scope;
  if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
    glob_kind_ = enumerator_named(text.substr(0, colon), Scope::Kind::Program);
    if (text.substr(colon).starts_with("::")) glob_kind_.reset();
    if (glob_kind_) text.remove_prefix(colon + 1);
  }
  for (const std::string& glob : globs_of(text)) {
    if (!named_.empty()) break;
    glob_ = glob;
    look_up();
  }
  std::erase_if(named_, [&](const Scope* scope) {
    return std::ranges::none_of(
        scope->quantities, [&](const Quantity& each) { return answers_to(each, limit.quantity); });
  });
  std::ranges::stable_sort(named_, {}, precedence);
}

bool Selection::names(const Scope& scope) const {
  if (!limit_.functions.empty())
    return scope.kind == Scope::Kind::Function && limit_.functions.contains(scope.name);
  if (!glob_) return names_scope(*limit_.scope, scope);
  const bool is_of_kind =
      glob_kind_ ? scope.kind == glob_kind_ : scope.kind <= Scope::Kind::Function;
  return is_of_kind && matches_glob(*glob_, scope.name);
}

bool Selection::covers(const Scope& scope, const Quantity& quantity) const {
  if (!answers_to(quantity, limit_.quantity)) return false;
  if (limit_.scope) return !named_.empty() && scope.kind == named_.front()->kind && names(scope);
  if (limit_.per == Per::Item) return find_quantity(&scope, "items") != nullptr;
  if (limit_.per == Per::Call) return scope.is_primary && scope.kind != Scope::Kind::Program;
  if (is_by_clock_ && scope.kind != Scope::Kind::Region && !is_footprint(quantity)) return false;
  // If the whole program stays under a ceiling on size or memory, so does each function.
  return scope.is_primary || (scope.kind == Scope::Kind::Program && is_footprint(quantity) &&
                              limit_.kind == Limit::Kind::Fixed && !limit_.is_floor);
}

bool is_by_clock(const Side* baseline, const Side& side) {
  return has_framework(*side.run) || (baseline != nullptr && has_framework(*baseline->run));
}

std::string why_no_regions(const Run& run) {
  if (!has_framework(run))
    return "has no regions, and is compared with benchmarks; measure it again";
  const std::string cause = "uses " + printable(fact_text(run.engine, fact::kFramework)) +
                            ", so its total depends on the clock, and ";
  if (fact_text(run.engine, fact::kFramework) == kGoogleBenchmark) {
    // The run's warning has the cause, and its remedy.
    const std::string* const why = find_first(
        run.warnings, [](const std::string& warning) { return contains(warning, "benchmark"); });
    if (why != nullptr) return cause + printable(*why);
    return cause + "it has no benchmarks; measure the unstripped program again";
  }
  return cause + "it has no regions; put a region in each benchmark, as docs/regions.md shows";
}

std::string hint_for(const Limit& limit, const Side& side) {
  std::vector<std::string> quantities;
  std::vector<std::string> holders;
  std::set<std::string_view> held;
  for (const Scope& scope : side.scopes) {
    for (const Quantity& quantity : scope.quantities) {
      add_once(quantities, quantity.name);
      if (answers_to(quantity, limit.quantity) && held.insert(scope.name).second) {
        holders.push_back(scope.name);
      }
    }
  }
  constexpr size_t kMaxNames = 24;
  const auto choice = [](const std::string& name, std::vector<std::string> names,
                         const std::string& lead) {
    const std::string guess = did_you_mean(near_names(name, names));
    if (names.size() > kMaxNames) {
      names.resize(kMaxNames);
      names.emplace_back("...");
    }
    return guess.empty() ? lead + join(names, ", ") : guess;
  };
  if (holders.empty()) return choice(limit.quantity, quantities, "it has ");
  if (!limit.scope && limit.per.value_or(Per::Total) != Per::Total)
    return "it has no region with " + std::string(to_string(*limit.per)) + "s";
  return choice(limit.scope.value_or(limit.quantity), holders, "after '@', name one of ");
}

}  // namespace harness
