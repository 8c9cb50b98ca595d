#include "harness/analysis/compare/per_item.hpp"

#include <optional>

#include "harness/analysis/compare/selection.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/frameworks.hpp"

namespace harness {
namespace {

std::optional<double> amount_in(const Scope* scope, std::string_view name) {
  const Quantity* const quantity = find_quantity(scope, name);
  return quantity != nullptr ? quantity->counter.value : std::nullopt;
}

bool is_unavailable(const Check& check) {
  return !check.quantity->counter.value ||
         (check.limit->kind != Limit::Kind::Fixed && check.baseline != nullptr &&
          !check.baseline->counter.value);
}

}  // namespace

bool has_benchmarks(const Run& run) {
  return fact_text(run.engine, fact::kFramework) == kGoogleBenchmark;
}

Per usual_per(const Scope* old, const Scope& scope, bool is_by_clock) {
  if (scope.kind != Scope::Kind::Region) return Per::Total;
  if (old == nullptr) old = &scope;
  const bool had_items = divisor_of(old, Per::Item) != nullptr;
  const bool has_items = divisor_of(&scope, Per::Item) != nullptr;
  // What a framework repeats cannot fall back on its total.
  if (is_by_clock) return had_items || has_items ? Per::Item : Per::Call;
  return had_items && has_items ? Per::Item : Per::Total;
}

bool has_fewer(const Scope* old, const Scope& scope, std::string_view name) {
  const std::optional<double> now = amount_in(&scope, name);
  return now && now < amount_in(old, name);
}

Per per_of(const Check& check) {
  const Limit& limit = *check.limit;
  if (is_unavailable(check)) return Per::Total;  // which is the cause to give
  if (limit.per) return *limit.per;
  if (!is_sum(*check.quantity)) return Per::Total;
  const bool by_clock = is_by_clock(check.baseline_side, *check.side);
  const Per usual = usual_per(check.baseline_scope, *check.scope, by_clock);
  // An amount that was written for a total must not become that of one item. Nobody can write one
  // for the total of a benchmark, and no growth is the same in any unit.
  const bool has_no_unit = limit.kind == Limit::Kind::Relative ||
                           (by_clock && limit.kind == Limit::Kind::Absolute && limit.amount == 0);
  return has_no_unit || (usual == Per::Item && has_benchmarks(*check.side->run)) ? usual
                                                                                 : Per::Total;
}

std::string why_undivided(const Quantity& quantity, const Scope* scope, Per per) {
  if (per == Per::Total) return "";
  if (!is_sum(quantity)) return "it is no sum that could be divided";
  if (divisor_of(scope, per) != nullptr) return "";
  if (per == Per::Call) return "its calls are not known";
  return amount_in(scope, "items") ? "only some of its calls gave items" : "it has no items";
}

std::string why_other_work(const Check& check) {
  const Scope* const old = check.baseline_scope;
  const Scope& scope = *check.scope;
  if (check.per == Per::Item || is_unavailable(check)) return "";
  const auto instead = [&](Per per) {
    return is_sum(*check.quantity) && divisor_of(old, per) != nullptr &&
                   divisor_of(&scope, per) != nullptr
               ? ", or write " + quote(text_with(*check.limit, per))
               : "";
  };
  if (check.per == Per::Total && is_by_clock(check.baseline_side, *check.side)) {
    const Per per = usual_per(old, scope, true);
    const char* const work = per == Per::Item ? "items" : "calls";
    if (per == Per::Total || !is_sum(*check.quantity) ||
        amount_in(old, work) == amount_in(&scope, work)) {
      return "";
    }
    return std::string("its ") + work + " depend on the clock; give both the same work" +
           instead(per);
  }
  const auto before = amount_in(old, "items");
  const auto now = amount_in(&scope, "items");
  const auto calls_of = [&](const Scope* each) {
    return check.per == Per::Call ? *divisor_of(each, Per::Call)->counter.value : 1;
  };
  if (!before || !now || *now / calls_of(&scope) >= *before / calls_of(old)) return "";
  return "it had fewer items than the baseline; give both the same work" + instead(Per::Item);
}

}  // namespace harness
