#include "harness/report/compare/compare_view.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

#include "harness/base/lists.hpp"
#include "harness/base/rounding.hpp"
#include "harness/base/text.hpp"
#include "harness/report/compare/compare_remarks.hpp"

namespace harness {
namespace {

using Group = FigureColumn::Group;

/// How a quantity is shown. One that has no row here follows the causes, under its own name.
struct Heading {
  std::string_view quantity;
  std::string_view title;
  Group group = Group::Cause;
  bool has_bar = false;
};

constexpr std::array<Heading, 17> kHeadings = {{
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
  if (name == "user" || name == "system" || name == "items") return true;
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

/// One scope, or one quantity of it, in each side; null where the side lacks it.
using Scopes = std::vector<const Scope*>;
using Quantities = std::vector<const Quantity*>;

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

/// The value of the quantity, if it is the same in every run that has it.
std::optional<double> common_value(const Quantities& quantities) {
  std::optional<double> common;
  for (const Quantity* quantity : quantities) {
    if (quantity == nullptr) continue;
    if (common && common != quantity->counter.value) return std::nullopt;
    common = quantity->counter.value;
  }
  return common;
}

bool has_any(const Quantities& quantities) {
  return std::ranges::any_of(quantities, std::identity());
}

bool may_hide_heap(const Scopes& scopes) {
  return std::ranges::any_of(quantities_in(scopes, "memory.heap_peak"), [](const Quantity* heap) {
    return heap != nullptr && heap->counter.bound != Bound::None;
  });
}

class ViewBuilder {
 public:
  ViewBuilder(const Comparison& comparison, Charset charset)
      : sides_(comparison.sides), view_{.charset = charset} {
    for (const Side& side : sides_) indexes_.emplace_back(&side.scopes);
  }

  CompareView build(bool is_paired) {
    const Scopes shown = shown_scopes();
    // The mix is shown for the code nearest to the user's: its regions, or else main.
    const auto with_mix = std::ranges::find_if(shown, [&](const Scope* scope) {
      return has_any(quantities_in(across(*scope), "mix.load"));
    });
    for (const Scope* scope : shown) {
      const bool is_nearest = with_mix == shown.end() || (*with_mix)->kind == scope->kind;
      add_scope(*scope, is_nearest                          ? Group::Mix
                        : scope->kind == Scope::Kind::Phase ? Group::Cost
                                                            : Group::Memory);
    }
    view_.key = key(is_paired);
    return std::move(view_);
  }

 private:
  [[nodiscard]] std::string key(bool is_paired) const {
    std::vector<std::string> parts;
    const auto base = std::ranges::find_if(sides_, &Side::is_baseline);
    if (base != sides_.end() && sides_.size() > 1 && !view_.scopes.empty()) {
      parts.push_back(is_paired ? "Ratios are to the base of the same label."
                                : "Ratios are to " + base->name + ".");
    }
    if (has_interval_)
      parts.emplace_back(
          "Intervals are of 95% confidence; a difference inside them is marked noise.");
    return join(parts, " ");
  }

  /// Start-up and exit are columns of the whole program's table.
  [[nodiscard]] Scopes shown_scopes() const {
    Scopes shown;
    std::set<std::pair<Scope::Kind, std::string_view>> seen;
    for (const Side& side : sides_) {
      for (const Scope& scope : side.scopes) {
        const bool is_shown = scope.is_primary || scope.kind == Scope::Kind::Program ||
                              (scope.kind == Scope::Kind::Phase && scope.name == kMainPhase);
        if (is_shown && seen.emplace(scope.kind, scope.name).second) shown.push_back(&scope);
      }
    }
    std::ranges::stable_sort(shown, {}, &Scope::kind);
    return shown;
  }

  [[nodiscard]] Scopes across(const Scope& like) const {
    return transformed(indexes_, [&](const ScopeIndex& index) { return index.find(like); });
  }

  /// With the columns of the groups up to `last`.
  void add_scope(const Scope& like, Group last) {
    const Scopes scopes = across(like);
    ScopeView table{.title = like.kind == Scope::Kind::Program ? "whole program"
                             : like.kind == Scope::Kind::Phase
                                 ? like.name
                                 : std::string(to_string(like.kind)) + " " + like.name};
    const std::optional<double> calls = common_value(quantities_in(scopes, "calls"));
    if (calls) table.title += ", " + plural(nearest_count(*calls), "call");
    for (size_t index = 0; index < sides_.size(); ++index) {
      table.rows.push_back({sides_[index].name});
      if (has_failed(sides_[index])) {
        table.rows.back().absence = {"failed", Style::Bad};
      } else if (scopes[index] == nullptr) {
        table.rows.back().absence = {
            like.kind == Scope::Kind::Region ? "no such region" : "not counted", Style::Faint};
      }
    }
    for (const Heading& heading : headings_of(scopes)) {
      if (heading.group > last || (heading.quantity == "calls" && calls)) continue;
      if (heading.quantity == "memory.mapped_peak" && !may_hide_heap(scopes)) continue;
      add_column(heading, quantities_in(scopes, heading.quantity), table);
    }
    if (like.kind == Scope::Kind::Program) {
      for (const std::string& phase : {std::string(kStartUpPhase), std::string(kExitPhase)}) {
        add_column({"instructions", phase + " instr."},
                   quantities_in(across({Scope::Kind::Phase, phase}), "instructions"), table);
      }
    }
    std::ranges::stable_sort(table.columns, {}, &FigureColumn::group);
    if (last == Group::Mix) add_mix(scopes, table);
    view_.scopes.push_back(std::move(table));
  }

  static std::vector<Heading> headings_of(const Scopes& scopes) {
    std::vector<Heading> headings(kHeadings.begin(), kHeadings.end());
    for (const Scope* scope : scopes) {
      if (scope == nullptr) continue;
      for (const Quantity& quantity : scope->quantities) {
        const std::string& name = quantity.name;
        if (!name.starts_with("mix.") && !is_detail(*scope, name) &&
            find_by(headings, &Heading::quantity, name) == nullptr) {
          headings.push_back({name, name});
        }
      }
    }
    return headings;
  }

  void add_column(const Heading& heading, const Quantities& quantities, ScopeView& table) {
    const Source source = commonest_source(quantities);
    if (!has_any(quantities) || (heading.quantity == "ipc" && source == Source::Unavailable))
      return;
    FigureColumn column{heading.group, std::string(heading.title), std::string(to_string(source))};
    double greatest = 0;
    for (const Quantity* quantity : quantities) {
      if (quantity != nullptr) greatest = std::max(greatest, quantity->counter.value.value_or(0));
    }
    for (size_t index = 0; index < quantities.size(); ++index) {
      Figure& figure = column.figures.emplace_back();
      const Quantity* const quantity = quantities[index];
      if (quantity == nullptr) continue;
      show_value(*quantity, source, figure);
      if (!quantity->counter.value || sides_.size() == 1) continue;
      if (heading.has_bar && greatest > 0) figure.bar = *quantity->counter.value / greatest;
      const Side& side = sides_[index];
      if (side.is_baseline) figure.ratio = {"base", Style::Faint};
      const Quantity* const baseline = side.baseline ? quantities[*side.baseline] : nullptr;
      if (baseline != nullptr && baseline->counter.value) show_ratio(*baseline, *quantity, figure);
    }
    table.columns.push_back(std::move(column));
  }

  void show_value(const Quantity& quantity, Source commonest, Figure& figure) {
    const Counter& counter = quantity.counter;
    if (!counter.value) {
      figure.value = {counter.reason.ends_with("has no cache") ? "no cache" : "n/a", Style::Faint};
      figure.is_unavailable = true;
      mark("unavailable" + std::string(counter.reason.empty() ? "" : ": ") +
               unavailable_text(counter),
           figure.value_marks);
      return;
    }
    figure.value = {value_text(quantity, view_.charset)};
    figure.interval = interval_text(quantity, view_.charset);
    has_interval_ = has_interval_ || !figure.interval.empty();
    if (counter.source != commonest)
      mark(std::string(to_string(counter.source)), figure.value_marks);
    if (!quantity.uncertainty)
      mark("a single sample, so no confidence interval", figure.value_marks);
    if (quantity.is_interval_assumed) {
      mark("perf does not say how many runs it made; the interval is that of five",
           figure.value_marks);
    }
  }

  void show_ratio(const Quantity& baseline, const Quantity& quantity, Figure& figure) {
    const Change change = change_of(baseline, quantity);
    figure.ratio = {ratio_text(baseline, quantity, change, view_.charset),
                    style_of(baseline, quantity, change)};
    figure.is_noise = change.is_noise && baseline.counter.value != quantity.counter.value;
    for (const Difference& way : change.unlike) mark(way.text, figure.ratio_marks);
  }

  void add_mix(const Scopes& scopes, ScopeView& table) const {
    std::vector<Quantities> classes;
    std::vector<double> totals(scopes.size());
    for (const std::string_view name : Mix::kClasses) {
      classes.push_back(quantities_in(scopes, "mix." + std::string(name)));
      for (size_t index = 0; index < scopes.size(); ++index) {
        if (const Quantity* part = classes.back()[index])
          totals[index] += part->counter.value.value_or(0);
      }
    }
    for (size_t kind = 0; kind < classes.size() && has_any(classes[kind]); ++kind) {
      FigureColumn column{Group::Mix, std::string(Mix::kClasses[kind]),
                          std::string(to_string(commonest_source(classes[kind])))};
      for (size_t index = 0; index < scopes.size(); ++index) {
        Figure& figure = column.figures.emplace_back();
        if (classes[kind][index] == nullptr) continue;
        const double count = classes[kind][index]->counter.value.value_or(0);
        const Style style = count == 0                 ? Style::Faint
                            : column.title == "vector" ? Style::Bold
                                                       : Style::Plain;
        figure.value = {share_text(count, totals[index]), style};
      }
      table.columns.push_back(std::move(column));
    }
  }

  /// Adds the mark of a footnote, which is written once however often it applies.
  void mark(const std::string& text, std::string& marks) {
    std::vector<Footnote>& notes = view_.footnotes;
    auto note =
        std::ranges::find_if(notes, [&](const Footnote& each) { return each.text == text; });
    if (note == notes.end())
      note = notes.insert(note, {mark_text(notes.size() + 1, view_.charset), text});
    marks += (marks.empty() || view_.charset == Charset::Ascii ? "" : " ") + note->mark;
  }

  const std::vector<Side>& sides_;
  std::vector<ScopeIndex> indexes_;  // one for each side
  CompareView view_;
  bool has_interval_ = false;
};

}  // namespace

CompareView view_of(const Comparison& comparison, Charset charset) {
  CompareView view = ViewBuilder(comparison, charset).build(comparison.is_paired);
  for (const Side& side : comparison.sides) {
    if (!side.baseline || side.is_baseline) continue;
    if (auto part = changes_part(comparison.sides[*side.baseline], side))
      view.changes.push_back(std::move(*part));
  }
  view.methods = methods_of(comparison);
  view.notes = notes_of(comparison);
  view.warnings = warnings_of(comparison);
  view.failures = failures_of(comparison);
  return view;
}

}  // namespace harness
