#include "harness/report/compare/columns.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

#include "harness/base/lists.hpp"

namespace harness {
namespace {

using Group = FigureColumn::Group;

/// A quantity that has no row here follows the causes, under its own name.
constexpr std::array<ColumnHeading, 17> kHeadings = {{
    {"instructions", "instructions", Group::Cost, true},
    {"cycles", "cycles", Group::Cost, true},
    {"modelled-cycles", "modelled cycles", Group::Cost},
    {"ipc", "IPC", Group::Cost},
    {"time", "time", Group::Cost, true},
    {"L1-icache-load-misses", "L1I misses"},
    {"L1-dcache-misses", "L1D misses"},
    {"cache-misses", "cache misses"},
    {"branch-misses", "branch misses"},
    {"size.flash", "flash", Group::Memory},
    {"size.ram", "RAM", Group::Memory},
    {"size.variables", "of it variables", Group::Memory},
    {"size.static_instructions", "static instructions", Group::Memory},
    {"memory.stack_peak", "stack", Group::Memory},
    {"memory.stack_main", "stack in main", Group::Memory},
    {"memory.heap_peak", "heap", Group::Memory},
    {"memory.mapped_peak", "mapped", Group::Memory},
}};

/// Whether only CSV shows it, since the mix, the sum of L1D misses or the elapsed time covers it.
bool is_detail(const Scope& scope, const std::string& name) {
  if (name == "user" || name == "system" || name == "items" || name == "outermost_calls")
    return true;
  if (name.starts_with(kModelledPrefix) || name.starts_with(kMeasuredPrefix)) return true;
  if (name.starts_with("size.") || name.starts_with("memory.")) return true;
  if (name == "branches" || name == "L1-dcache-loads" || name == "L1-dcache-stores") {
    return find_quantity(&scope, "mix.load") != nullptr;
  }
  const Quantity* const sum = find_quantity(&scope, "L1-dcache-misses");
  return (name == "L1-dcache-load-misses" || name == "L1-dcache-store-misses") && sum != nullptr &&
         (!sum->counter.value ||
          are_alike(sum->counter.source, find_quantity(&scope, name)->counter.source));
}

Style style_of(const Quantity& baseline, const Quantity& quantity, const Change& change) {
  if (change.is_noise || baseline.counter.value == quantity.counter.value) return Style::Faint;
  const bool is_more = quantity.counter.value > baseline.counter.value;
  return is_more == (event_of(quantity) == "ipc") ? Style::Good : Style::Caution;
}

}  // namespace

Scopes shown_scopes(const Comparison& comparison) {
  Scopes shown;
  std::set<std::pair<Scope::Kind, std::string_view>> seen;
  for (const Side& side : comparison.sides) {
    for (const Scope& scope : side.scopes) {
      const bool is_shown = scope.is_primary || scope.kind == Scope::Kind::Program ||
                            (scope.kind == Scope::Kind::Phase && scope.name == kMainPhase);
      if (is_shown && seen.emplace(scope.kind, scope.name).second) shown.push_back(&scope);
    }
  }
  std::ranges::stable_sort(shown, {}, &Scope::kind);
  return shown;
}

std::string title_of(const Scope& scope) {
  if (scope.kind == Scope::Kind::Program) return "whole program";
  if (scope.kind == Scope::Kind::Phase) return scope.name;
  return std::string(to_string(scope.kind)) + " " + scope.name;
}

Quantities quantities_in(const Scopes& scopes, std::string_view name) {
  return transformed(scopes, [&](const Scope* scope) { return find_quantity(scope, name); });
}

Source commonest_source(const Quantities& quantities) {
  std::map<Source, size_t> counts;
  Source commonest = Source::Unavailable;
  for (const Quantity* quantity : quantities) {
    if (quantity == nullptr || !quantity->counter.value) continue;
    if (++counts[quantity->counter.source] > counts[commonest])
      commonest = quantity->counter.source;
  }
  return commonest;
}

bool has_any(const Quantities& quantities) {
  return std::ranges::any_of(quantities, std::identity());
}

std::vector<ColumnHeading> headings_of(const Scopes& scopes) {
  std::vector<ColumnHeading> headings(kHeadings.begin(), kHeadings.end());
  for (const Scope* scope : scopes) {
    if (scope == nullptr) continue;
    for (const Quantity& quantity : scope->quantities) {
      const std::string& name = quantity.name;
      if (!name.starts_with("mix.") && !is_detail(*scope, name) &&
          find_by(headings, &ColumnHeading::quantity, name) == nullptr) {
        headings.push_back({name, name});
      }
    }
  }
  std::erase_if(headings, [&](const ColumnHeading& heading) {
    return std::ranges::none_of(scopes, [&](const Scope* scope) {
      return find_quantity(scope, heading.quantity) != nullptr;
    });
  });
  return headings;
}

std::vector<ColumnHeading> leading_sums(const Scopes& scopes) {
  constexpr size_t kMaxSums = 4;
  std::vector<ColumnHeading> headings = headings_of(scopes);
  std::erase_if(headings, [&](const ColumnHeading& heading) {
    const Quantities quantities = quantities_in(scopes, heading.quantity);
    return !is_sum(**std::ranges::find_if(quantities, std::identity()));
  });
  if (headings.size() > kMaxSums && headings.front().group == Group::Cost)
    std::erase_if(headings, [](const ColumnHeading& each) { return each.group != Group::Cost; });
  return headings;
}

std::optional<Quantity> shown_per(const Quantity* quantity, const Scope* scope, Per per) {
  return divided(quantity, scope,
                 quantity != nullptr && quantity->counter.value ? per : Per::Total);
}

void FigureMaker::show_value(const Quantity& quantity, Source commonest, Figure& figure) {
  const Counter& counter = quantity.counter;
  if (!counter.value) {
    figure.value = {counter.reason.ends_with("has no cache") ? "no cache" : "n/a", Style::Faint};
    figure.is_unavailable = true;
    mark(
        "unavailable" + std::string(counter.reason.empty() ? "" : ": ") + unavailable_text(counter),
        figure.value_marks);
    return;
  }
  figure.value = {value_text(quantity, view_.charset)};
  figure.interval = interval_text(quantity, view_.charset);
  has_interval_ = has_interval_ || !figure.interval.empty();
  if (counter.source != commonest) mark(std::string(to_string(counter.source)), figure.value_marks);
  if (!quantity.uncertainty) mark("a single sample, so no confidence interval", figure.value_marks);
  if (quantity.is_interval_assumed) {
    mark("perf does not say how many runs it made; the interval is that of five",
         figure.value_marks);
  }
}

void FigureMaker::show_ratio(const Quantity& baseline, const Quantity& quantity, Figure& figure) {
  const Change change = change_of(baseline, quantity);
  figure.ratio = {ratio_text(baseline, quantity, change, view_.charset),
                  style_of(baseline, quantity, change)};
  figure.is_noise = change.is_noise && baseline.counter.value != quantity.counter.value;
  for (const Difference& way : change.unlike) mark(way.text, figure.ratio_marks);
}

void FigureMaker::mark(const std::string& text, std::string& marks) {
  std::vector<Footnote>& notes = view_.footnotes;
  auto note = std::ranges::find_if(notes, [&](const Footnote& each) { return each.text == text; });
  if (note == notes.end())
    note = notes.insert(note, {mark_text(notes.size() + 1, view_.charset), text});
  marks += (marks.empty() || view_.charset == Charset::Ascii ? "" : " ") + note->mark;
}

}  // namespace harness
