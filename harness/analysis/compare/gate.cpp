#include "harness/analysis/compare/gate.hpp"

#include <algorithm>
#include <map>

#include "harness/analysis/compare/comparable.hpp"
#include "harness/analysis/compare/per_item.hpp"
#include "harness/analysis/compare/selection.hpp"
#include "harness/analysis/compare/work.hpp"
#include "harness/base/text.hpp"
#include "harness/result/gbench/gbench_json.hpp"

namespace harness {
namespace {

constexpr const char* kOnlyPerItem =
    ", or limit only costs per item, as in 'instructions/item=+1%'";

/// A region with fewer items than in the baseline, which may be null.
const Scope* shrunk_region(const Side* baseline, const Side& side) {
  const ScopeIndex old_scopes(baseline != nullptr ? &baseline->scopes : nullptr);
  return find_first(side.scopes, [&](const Scope& scope) {
    return has_fewer(old_scopes.find(scope), scope, "items");
  });
}

bool is_zero(const Quantity* quantity) {
  return quantity != nullptr && quantity->counter.value == 0;
}

/// A renamed function and a counter that does not count both give 0, which is no gain.
std::string why_empty(const Scope& scope, const Quantity& quantity) {
  if (is_zero(find_quantity(&scope, "calls"))) return "it was never entered";
  const bool must_count = quantity.name == "instructions" || quantity.name == "cycles";
  return must_count && scope.kind != Scope::Kind::Region && scope.is_primary && is_zero(&quantity)
             ? "the counter counted nothing"
             : "";
}

/// The model's number for a quantity that a PMU has measured too; else the quantity itself.
const Quantity* modelled_form(const Scope* scope, const Quantity* quantity) {
  if (quantity == nullptr) return nullptr;
  const Quantity* const form = find_quantity(scope, std::string(kModelledPrefix) + quantity->name);
  return form != nullptr ? form : quantity;
}

bool is_modelled(const Quantity* quantity) {
  return quantity != nullptr && quantity->counter.source == Source::Modelled;
}

const Quantity* answer_to(const Limit& limit, const Scope& scope) {
  return find_first(scope.quantities,
                    [&](const Quantity& each) { return answers_to(each, limit.quantity); });
}

/// A region or function that a limit with no scope covers, though only the whole program has its
/// quantity. Nobody expects a region to have a size or a CPU time of its own.
const Scope* unmeasured_scope(const Limit& limit, const Selection& selection, const Side& side) {
  const Scope& program = side.scopes.back();
  const Quantity* const whole = answer_to(limit, program);
  if (limit.scope || whole == nullptr || program.kind != Scope::Kind::Program) return nullptr;
  const bool is_programs = is_footprint(*whole) || whole->name == "user" || whole->name == "system";
  if (is_programs && selection.covers(program, *whole)) return nullptr;
  return find_first(side.scopes, [&](const Scope& scope) {
    return scope.is_primary && answer_to(limit, scope) == nullptr;
  });
}

class Gate {
 public:
  Gate(const Comparison& comparison, bool has_baselines)
      : comparison_(comparison), has_baselines_(has_baselines) {}

  void inspect(const Side& side, bool allows_incomplete) {
    const auto obstruct = [&](const std::string& why) {
      if (!why.empty()) verdict_.obstacles.push_back(quote(side.name) + " " + why);
    };
    const Run& run = *side.run;
    if (has_failed(side) || !may_be_excused(run)) {
      obstruct(has_failed(side) ? "failed, and has no numbers" : failure_of(run));
    } else if (allows_incomplete) {
      warn(side, "it is judged though it is incomplete");
    } else {
      obstruct(
          "is incomplete; if the warnings describe intended behaviour, give --allow-incomplete");
    }
    if (!side.missing_from.empty()) {
      verdict_.obstacles.push_back("the run " + quote(run.label) + " has vanished: it is not in " +
                                   join(side.missing_from, " or "));
    }
    const Side* const baseline = baseline_of(side);
    const bool is_compared =
        has_baselines_ && baseline != nullptr && !has_failed(side) && !has_failed(*baseline);
    if (const OtherWork work = is_compared ? other_work(*baseline->run, run) : OtherWork{};
        work.is_only_less) {
      less_work_.emplace_back(&side, work);
    } else if (!work.how.empty()) {
      obstruct(work.how + "; " + work.remedy);
    }
    if (is_compared && is_mispaired(side, *baseline)) {
      obstruct(
          "has a baseline of another target, though other files have runs of the same targets; "
          "give the runs that belong together one --label, or name the --baseline");
    }
    for (const std::string& caution : cautions_about(is_compared ? baseline->run : nullptr, run))
      warn(side, caution);
  }

  void apply(const Limit& limit) {
    const bool is_fixed = limit.kind == Limit::Kind::Fixed;
    bool has_judged_run = false;
    for (const Side& side : comparison_.sides) {
      if (!is_fixed && side.is_baseline) continue;
      if (side.is_reference && has_baselines_) {
        add_once(verdict_.spared, side.name);
        continue;
      }
      const Side* const baseline = baseline_of(side);
      if (!is_fixed && baseline == nullptr) {
        warn(side, "it has no baseline, so its growth is not judged");
        continue;
      }
      has_judged_run = true;
      if (has_failed(side) || (!is_fixed && has_failed(*baseline))) continue;
      // Runs made side by side need not have the same regions to stay under a ceiling.
      const bool is_alone = is_fixed && baseline != nullptr && !baseline->is_reference;
      apply_to(limit, is_alone ? nullptr : baseline, side);
    }
    if (!has_judged_run) {
      verdict_.obstacles.push_back("the limit " + quote(limit.text) +
                                   " has no two runs to compare; give a baseline and another run, "
                                   "or a ceiling, which has no sign");
    }
  }

  Verdict finish() {
    for (const auto& [side, work] : less_work_) weigh_less_work(*side, work);
    for (const auto& [subject, scopes] : doubted_) warn_of_scopes(subject, scopes);
    const auto rulings =
        transformed(verdict_.checks, [](auto& each) { return each.judgement.ruling; });
    const auto has = [&](Ruling ruling) { return is_among(ruling, rulings); };
    if (has(Ruling::Noise)) verdict_.ruling = Ruling::Undecided;
    if (has(Ruling::Broke)) verdict_.ruling = Ruling::Broke;
    if (has(Ruling::Undecided) || !verdict_.obstacles.empty()) verdict_.ruling = Ruling::Undecided;
    for (const auto& [text, names] : warnings_)
      verdict_.warnings.push_back(join(names, ", ") + ": " + text);
    return std::move(verdict_);
  }

 private:
  [[nodiscard]] const Side* baseline_of(const Side& side) const {
    return side.baseline ? &comparison_.sides[*side.baseline] : nullptr;
  }

  /// Two targets are compared on purpose only if no other file has a run of either.
  [[nodiscard]] bool is_mispaired(const Side& side, const Side& baseline) const {
    const std::string& target = side.run->target;
    if (target.empty() || baseline.run->target.empty() || target == baseline.run->target ||
        comparison_.is_baseline_named) {
      return false;
    }
    return std::ranges::any_of(comparison_.sides, [&](const Side& other) {
      return other.origin != side.origin && &other != &baseline &&
             (other.run->target == target || other.run->target == baseline.run->target);
    });
  }

  void warn(const Side& side, const std::string& text) {
    const auto [place, is_new] = warning_places_.try_emplace(text, warnings_.size());
    if (is_new) warnings_.push_back({text, {}});
    add_once(warnings_[place->second].second, side.name);
  }

  void doubt(const Check& check, const std::string& predicate) {
    doubted_[{check.side, predicate}].push_back(check.scope);
  }

  /// A suite may have thousands of scopes with the same warning.
  void warn_of_scopes(const std::pair<const Side*, std::string>& subject,
                      std::vector<const Scope*> scopes) {
    constexpr size_t kMaxWarnings = 3;
    const auto& [side, predicate] = subject;
    sort_unique(scopes);
    if (scopes.size() > kMaxWarnings) {
      return warn(*side, describe(*scopes.front()) + ", like " + with_commas(scopes.size() - 1) +
                             " more, " + predicate);
    }
    for (const Scope* scope : scopes) warn(*side, describe(*scope) + " " + predicate);
  }

  /// Less work leaves only costs per item to be judged, and those only if the items show it or the
  /// user has asked for them. Items that stayed the same may not be what the number stands for.
  void weigh_less_work(const Side& side, const OtherWork& work) {
    const bool is_explained =
        is_by_clock(baseline_of(side), side) || shrunk_region(baseline_of(side), side) != nullptr;
    bool has_quotients = false;
    bool has_others = false;
    for (const Check& check : verdict_.checks) {
      if (check.side != &side) continue;
      const bool is_per_item = check.per == Per::Item;
      has_quotients = has_quotients || is_per_item;
      has_others = has_others || !is_per_item || !(is_explained || check.limit->per);
    }
    if (has_quotients && !has_others) return warn(side, "it " + work.how);
    verdict_.obstacles.push_back(quote(side.name) + " " + work.how + "; " + work.remedy +
                                 (has_quotients ? kOnlyPerItem : ""));
  }

  /// Whether the limit needs regions that a run of a framework, or the run beside it, lacks.
  bool lacks_regions(const Limit& limit, const Selection& selection, const Side* baseline,
                     const Side& side) {
    if (!is_by_clock(baseline, side)) return false;
    const Quantity* const whole = answer_to(limit, side.scopes.back());
    const std::vector<const Scope*>& named = selection.named();
    if ((whole != nullptr && is_footprint(*whole)) ||
        (!named.empty() && named.front()->kind != Scope::Kind::Region)) {
      return false;
    }
    for (const Side* each : {&side, limit.kind != Limit::Kind::Fixed ? baseline : nullptr}) {
      if (each == nullptr || !each->run->regions.empty()) continue;
      add_once(verdict_.obstacles, quote(each->name) + " " + why_no_regions(*each->run));
      return true;
    }
    return false;
  }

  void apply_to(const Limit& limit, const Side* baseline, const Side& side) {
    const Selection selection(limit, baseline, side);
    if (lacks_regions(limit, selection, baseline, side)) return;
    warn_of_namesakes(limit, selection, side);
    const size_t before = verdict_.checks.size();
    check_scopes(limit, selection, baseline, side);
    if (baseline != nullptr) check_vanished(limit, selection, *baseline, side);
    if (const Scope* lacking = unmeasured_scope(limit, selection, side)) {
      verdict_.obstacles.push_back(
          "the limit " + quote(limit.text) + " covers " + describe(*lacking) + " of " +
          quote(side.name) + ", and only the whole program has that quantity; for that, write " +
          quote(limit.quantity + "@total"));
    } else if (verdict_.checks.size() == before) {
      verdict_.obstacles.push_back("the limit " + quote(limit.text) + " matches nothing in " +
                                   quote(side.name) + "; " + hint_for(limit, side));
    }
  }

  void warn_of_namesakes(const Limit& limit, const Selection& selection, const Side& side) {
    if (!selection.is_named() || selection.named().empty()) return;
    const Scope& meant = *selection.named().front();
    for (const Scope* other : selection.named()) {
      if (meant.kind != Scope::Kind::Region || other->kind == meant.kind) continue;
      warn(side, "the limit " + quote(limit.text) + " is on " + describe(meant) + "; for the " +
                     std::string(to_string(other->kind)) + ", write " +
                     quote("@" + std::string(to_string(other->kind)) + ":" + other->name));
    }
  }

  void check_scopes(const Limit& limit, const Selection& selection, const Side* baseline,
                    const Side& side) {
    const ScopeIndex old_scopes(baseline != nullptr ? &baseline->scopes : nullptr);
    const Scope* const shrunk =
        is_by_clock(baseline, side) ? nullptr : shrunk_region(baseline, side);
    for (const Scope& scope : side.scopes) {
      const Scope* const old = old_scopes.find(scope);
      for (const Quantity& quantity : scope.quantities) {
        const Quantity* const before = find_quantity(old, quantity.name);
        if (!selection.covers(scope, quantity) &&
            (before == nullptr || !selection.covers(*old, *before))) {
          continue;
        }
        Check check{&limit, &side, &scope, before, &quantity, {}, baseline, old};
        if (limit.kind != Limit::Kind::Fixed && old == nullptr && !selection.is_named() &&
            scope.kind == Scope::Kind::Region) {
          doubt(check, "is new, so its growth is not judged");
        } else {
          verdict_.checks.push_back(judged(std::move(check), shrunk));
        }
      }
    }
  }

  void check_vanished(const Limit& limit, const Selection& selection, const Side& baseline,
                      const Side& side) {
    const ScopeIndex scopes(&side.scopes);
    for (const Scope& old : baseline.scopes) {
      const Scope* const scope = scopes.find(old);
      for (const Quantity& quantity : old.quantities) {
        if (!selection.covers(old, quantity) || find_quantity(scope, quantity.name) != nullptr)
          continue;
        const bool lacks_scope = scope == nullptr && old.kind != Scope::Kind::Program;
        const std::string lost(lacks_scope ? to_string(old.kind) : "counter");
        const Judgement vanished{.reason = "the " + lost + " has vanished"};
        verdict_.checks.push_back({&limit, &side, &old, &quantity, nullptr, vanished});
      }
    }
  }

  /// `shrunk` is a region of the run with fewer items than its baseline, if there is one.
  Check judged(Check check, const Scope* shrunk) {
    const Limit& limit = *check.limit;
    const Scope* const old = check.baseline_scope;
    const bool is_fixed = limit.kind == Limit::Kind::Fixed;
    if (limit.accepts_model ||
        (!is_fixed && is_modelled(check.baseline) != is_modelled(check.quantity))) {
      check.baseline = modelled_form(old, check.baseline);
      check.quantity = modelled_form(check.scope, check.quantity);
    }
    check.per = per_of(check);
    std::string& reason = check.judgement.reason;
    reason = why_empty(*check.scope, *check.quantity);
    if (reason.empty()) reason = why_undivided(*check.quantity, check.scope, check.per);
    if (reason.empty() && !is_fixed) reason = obstacle_to_growth(check, shrunk);
    if (!reason.empty()) return check;
    const std::optional<Quantity> before = divided(check.baseline, old, check.per);
    check.judgement =
        judge(limit, before ? &*before : nullptr, *divided(check.quantity, check.scope, check.per),
              check.side->run->backend == kGbenchBackend ? "--benchmark_repetitions" : "-r");
    if (check.judgement.ruling != Ruling::Undecided) warn_of_doubts(check);
    return check;
  }

  std::string obstacle_to_growth(const Check& check, const Scope* shrunk) {
    const Scope* const old = check.baseline_scope;
    if (old == nullptr || check.baseline == nullptr) return "the baseline lacks it";
    std::string why = why_empty(*old, *check.baseline);
    if (why.empty()) why = why_undivided(*check.baseline, old, check.per);
    if (!why.empty()) return why + " in the baseline";
    if (check.quantity->run == nullptr) return "";  // the limit may be on those very numbers
    if (why = why_other_work(check); !why.empty()) return why;
    if (shrunk != nullptr && check.scope->kind != Scope::Kind::Region) {
      return describe(*shrunk) + " had fewer items than the baseline; give both the same work" +
             kOnlyPerItem;
    }
    if (check.per != Per::Total) return "";
    if (has_fewer(old, *check.scope, "calls")) doubt(check, "had fewer calls than in the baseline");
    if (!check.limit->per && check.limit->kind == Limit::Kind::Relative &&
        (divisor_of(old, Per::Item) == nullptr) !=
            (divisor_of(check.scope, Per::Item) == nullptr)) {
      doubt(check, "has a cost per item on one side only, so its total is judged");
    }
    return "";
  }

  void warn_of_doubts(const Check& check) {
    const Quantity& quantity = *check.quantity;
    const Quantity* const baseline =
        check.limit->kind == Limit::Kind::Fixed ? nullptr : check.baseline;
    if (check.per == Per::Total && is_sum(quantity) &&
        is_by_clock(check.baseline_side, *check.side)) {
      if (check.scope->kind != Scope::Kind::Region) {
        doubt(check, "is judged, though a benchmark framework chooses its work by the clock");
      } else if (baseline == nullptr && !check.limit->per) {
        const Per per = usual_per(nullptr, *check.scope, true);
        doubt(check, "is judged by its total, which may depend on the clock; write " +
                         quote(text_with(*check.limit, per)));
      }
    }
    for (const Quantity* side : {baseline, &quantity}) {
      if (side == nullptr) continue;
      if (!side->uncertainty) {
        warn(*check.side,
             quantity.name +
                 " may vary from run to run, and one sample cannot tell noise from change");
      } else if (side->uncertainty->standard_error > 0) {
        warn(*check.side, quantity.name + " may vary from run to run");
      }
    }
    if (baseline == nullptr) return;
    for (const Difference& way : differences_of(*baseline, quantity))
      warn(*check.side, quantity.name + " has " + way.text);
  }

  const Comparison& comparison_;
  bool has_baselines_;  // they serve as such, and are not merely the first runs
  Verdict verdict_;
  std::vector<std::pair<std::string, std::vector<std::string>>> warnings_;  // with the runs of each
  std::map<std::string, size_t> warning_places_;
  std::map<std::pair<const Side*, std::string>, std::vector<const Scope*>> doubted_;
  std::vector<std::pair<const Side*, OtherWork>> less_work_;
};

}  // namespace

bool are_all_complete(const Comparison& comparison, bool allows_incomplete) {
  return std::ranges::all_of(comparison.sides, [&](const Side& side) {
    return !has_failed(side) &&
           (side.run->complete || (allows_incomplete && may_be_excused(*side.run)));
  });
}

Verdict apply_limits(const Comparison& comparison, const std::vector<Limit>& limits,
                     bool allows_incomplete) {
  const auto is_on_growth = [](const Limit& limit) { return limit.kind != Limit::Kind::Fixed; };
  Gate gate(comparison, comparison.is_baseline_named || std::ranges::any_of(limits, is_on_growth) ||
                            find_by(comparison.sides, &Side::origin, "") != nullptr);
  if (!limits.empty()) {
    for (const Side& side : comparison.sides) gate.inspect(side, allows_incomplete);
  }
  for (const Limit& limit : limits) gate.apply(limit);
  return gate.finish();
}

}  // namespace harness
