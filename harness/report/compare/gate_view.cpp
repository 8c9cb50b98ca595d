
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>
#include <tuple>

#include "harness/analysis/compare/selection.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/report/compare/blame_view.hpp"
#include "harness/report/compare/compare_remarks.hpp"
#include "harness/report/compare/compare_view.hpp"

namespace harness {
namespace {

/// With more checks than this to show, each names its functions in its own row.
constexpr size_t kFewChecks = 10;
constexpr size_t kMaxChecks = 100;

/// A check that is shown, with the two numbers that it compared.
struct Finding {
  const Check* check;
  std::optional<Quantity> baseline;  ///< with a value
  Quantity quantity;
};

std::vector<Finding> findings_of(const Verdict& verdict) {
  std::vector<Finding> findings;
  for (const Check& check : verdict.checks) {
    const Ruling ruling = check.judgement.ruling;
    if (ruling != Ruling::Broke && ruling != Ruling::Noise) continue;
    std::optional<Quantity> baseline = divided(check.baseline, check.baseline_scope, check.per);
    if (baseline && !baseline->counter.value) baseline.reset();
    findings.push_back(
        {&check, std::move(baseline), *divided(check.quantity, check.scope, check.per)});
  }
  if (findings.size() <= kFewChecks) return findings;
  std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) {
    const Judgement& judgement = finding.check->judgement;
    const double allowed = judgement.allowed.value_or(0);
    const double excess = std::abs(finding.quantity.counter.value.value_or(0) - allowed);
    return std::pair(judgement.ruling, allowed != 0 ? excess / std::abs(allowed) : HUGE_VAL);
  });
  return findings;
}

std::vector<HeadedCell> row_of(const Finding& finding, Charset charset) {
  const auto& [check, baseline, quantity] = finding;
  const double value = quantity.counter.value.value_or(0);
  const double difference = baseline ? value - *baseline->counter.value : 0;
  double allowed = check->judgement.allowed.value_or(0);
  const bool is_fraction = check->per != Per::Total && quantity.counter.unit.empty();
  // A count of 1,010.5 allows 1,010.
  if (!is_fraction && std::abs(allowed) >= 100)
    allowed = check->limit->is_floor ? std::ceil(allowed) : std::floor(allowed);
  const int decimals = std::max(decimals_for(difference), decimals_for(value - allowed));
  const auto amount = [&, &unit = quantity](double each) {
    return is_fraction ? decimal_text(each, decimals) : amount_text(each, unit, charset);
  };
  const bool is_noise = check->judgement.ruling == Ruling::Noise;
  const auto shown = [&](const Quantity& each) {
    return bound_sign(each.counter.bound, charset) + amount(each.counter.value.value_or(0)) +
           (is_noise ? " " + interval_text(each, charset) : "");
  };
  std::string change;
  if (baseline) {
    const std::optional<double> ratio = change_of(*baseline, quantity).ratio;
    change = (difference > 0 ? "+" : "") + amount(difference) +
             (ratio ? " (" + growth_text(*ratio) + ")" : "");
  }
  return {{{"verdict"}, {is_noise ? "noise" : "broke", is_noise ? Style::Caution : Style::Bad}},
          {{"limit"}, {check->limit->text}},
          {{"run"}, {check->side->name}},
          {{"scope"}, {check->scope->name}},
          {{"baseline", true}, {baseline ? shown(*baseline) : ""}},
          {{"value", true}, {shown(quantity)}},
          {{"change", true}, {change}},
          {{"allowed", true}, {amount(allowed)}},
          {{""}, {per_text(check->per, *check->side->run)}}};
}

/// Moves the columns of words that are the same in every row into a note.
void factor_out_words(Document::Part& part) {
  Grid& grid = part.grid;
  std::vector<std::string> common;
  for (size_t column = 0; column < grid.headings.size(); ++column) {
    const std::string& heading = grid.headings[column].text;
    const std::string text = grid.rows.front()[column].text;
    if (!is_among(heading, {"verdict", "limit", "run", ""}) || text.empty() ||
        std::ranges::any_of(grid.rows, [&](auto& row) { return row[column].text != text; })) {
      continue;
    }
    common.push_back(is_among(heading, {"limit", "run"}) ? heading + " " + quote(text) : text);
    for (std::vector<Cell>& row : grid.rows) row[column].text.clear();
  }
  drop_empty_columns(grid);
  part.title = "The worst first" + (common.empty() ? "" : "; all: " + join(common, ", "));
}

Document::Part checks_part(const std::vector<Finding>& findings, Charset charset, bool shows_all) {
  const bool are_many = findings.size() > kFewChecks;
  const bool has_quotients = std::ranges::any_of(
      findings, [](const Finding& finding) { return finding.check->per != Per::Total; });
  Document::Part part;
  for (const Finding& finding : findings) {
    if (part.grid.rows.size() == kMaxChecks && !shows_all) break;
    std::vector<HeadedCell> row = row_of(finding, charset);
    if (!has_quotients) row.pop_back();
    if (are_many) row.push_back({{"most of it"}, {brief_blame(*finding.check)}});
    add_row(part.grid, std::move(row));
  }
  if (are_many) factor_out_words(part);
  note_more(findings.size(), part);
  return part;
}

/// One sentence for each limit and cause, with the runs that it holds for in the same scopes.
std::vector<std::string> obstacles_of(const Verdict& verdict) {
  struct Cause {
    const Check* first;
    std::vector<std::string> scopes;
    std::vector<std::string> runs;
  };
  const auto is_alike = [](const Check& one, const Check& other) {
    return one.limit == other.limit && one.judgement.reason == other.judgement.reason;
  };
  std::vector<Cause> by_run;
  for (const Check& check : verdict.checks) {
    if (check.judgement.reason.empty()) continue;
    auto same = std::ranges::find_if(by_run, [&](const Cause& cause) {
      return cause.first->side == check.side && is_alike(*cause.first, check);
    });
    if (same == by_run.end()) same = by_run.insert(same, {&check});
    same->scopes.push_back(describe(*check.scope));
  }
  std::vector<Cause> causes;
  for (const Cause& part : by_run) {
    auto same = std::ranges::find_if(causes, [&](const Cause& cause) {
      return cause.scopes == part.scopes && is_alike(*cause.first, *part.first);
    });
    if (same == causes.end()) same = causes.insert(same, part);
    same->runs.push_back(quote(part.first->side->name));
  }
  std::vector<std::string> obstacles = verdict.obstacles;
  for (const Cause& cause : causes) {
    obstacles.push_back(quote(cause.first->limit->text) + " for " +
                        some_of(cause.scopes, kFewChecks) + " of " + join(cause.runs, ", ") + ": " +
                        cause.first->judgement.reason);
  }
  return obstacles;
}

Cell headline_of(const Verdict& verdict) {
  const auto count = [&](Ruling ruling) {
    return value_or(verdict.unlisted, ruling, 0) +
           static_cast<uint64_t>(std::ranges::count_if(verdict.checks, [&](const Check& check) {
             return check.judgement.ruling == ruling;
           }));
  };
  size_t checks = verdict.checks.size();
  for (const auto& [ruling, more] : verdict.unlisted) checks += more;
  const std::string all = plural(checks, "check");
  const std::string broke = with_commas(count(Ruling::Broke)) + " of " + all + " broke a limit";
  if (verdict.ruling == Ruling::Broke) return {"Gate failed: " + broke, Style::Bad};
  if (verdict.ruling == Ruling::Undecided) {
    return {"Gate cannot judge" + (count(Ruling::Broke) != 0 ? ", and " + broke : ""), Style::Bad};
  }
  std::string quotients;
  for (const Per per : {Per::Item, Per::Call}) {
    const auto some = static_cast<size_t>(std::ranges::count(verdict.checks, per, &Check::per));
    if (some == 0) continue;
    quotients += ", " + (some == verdict.checks.size() ? "" : with_commas(some) + " ") +
                 per_text(per, *find_by(verdict.checks, &Check::per, per)->side->run);
  }
  return {"Gate passed: " + all + quotients, Style::Good};
}

}  // namespace

GateView view_of(const Verdict& verdict, Charset charset, bool shows_all) {
  const std::vector<Finding> findings = findings_of(verdict);
  std::vector<const Check*> broken = transformed(findings, &Finding::check);
  std::erase_if(broken, [](const Check* each) { return each->judgement.ruling != Ruling::Broke; });
  constexpr size_t kWorstChecks = 3;
  const size_t blamed = shows_all || findings.size() <= kFewChecks ? SIZE_MAX : kWorstChecks;
  GateView view{.headline = headline_of(verdict),
                .checks = checks_part(findings, charset, shows_all),
                .blame = blame_part(broken, blamed)};
  std::vector<std::string> culprits;
  // Each search reads both profiles whole, and finds the same for every region.
  std::set<std::tuple<const Side*, const Limit*, std::string, std::string>> searched;
  for (const Check* each : broken) {
    const Check& check = *each;
    if (check.baseline_side == nullptr || can_blame(check) || searched.size() == kMaxChecks)
      continue;
    if (check.scope->kind == Scope::Kind::Region && is_by_clock(check.baseline_side, *check.side))
      continue;
    const std::string root = check.scope->kind == Scope::Kind::Function ? check.scope->name : "";
    if (!searched.emplace(check.side, check.limit, check.quantity->counter.name, root).second)
      continue;
    if (std::string functions = culprits_of(check, *check.baseline_side); !functions.empty())
      add_once(culprits, std::move(functions));
  }
  view.remarks = remarks_of(Remark::Kind::Culprits, culprits);
  append(view.remarks, remarks_of(Remark::Kind::Obstacle, obstacles_of(verdict)));
  append(view.remarks, remarks_of(Remark::Kind::Warning, verdict.warnings));
  if (!verdict.spared.empty()) {
    view.remarks.push_back(
        {Remark::Kind::Note,
         "limits without a sign were not applied to the baseline: " + join(verdict.spared, ", ")});
  }
  return view;
}

std::string_view to_string(Ruling ruling) {
  constexpr std::array<std::string_view, 4> kNames = {"held", "noise", "broke", "undecided"};
  return kNames.at(static_cast<size_t>(ruling));
}

}  // namespace harness
