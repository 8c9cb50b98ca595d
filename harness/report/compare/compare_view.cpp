#include "harness/report/compare/compare_view.hpp"

#include <algorithm>

#include "harness/analysis/compare/selection.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/rounding.hpp"
#include "harness/base/text.hpp"
#include "harness/report/compare/columns.hpp"
#include "harness/report/compare/compare_remarks.hpp"
#include "harness/result/regions.hpp"

namespace harness {
namespace {

using Group = FigureColumn::Group;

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

bool may_hide_heap(const Scopes& scopes) {
  return std::ranges::any_of(quantities_in(scopes, "memory.heap_peak"), [](const Quantity* heap) {
    return heap != nullptr && heap->counter.bound != Bound::None;
  });
}

class ViewBuilder {
 public:
  ViewBuilder(const Comparison& comparison, Charset charset)
      : comparison_(comparison), sides_(comparison.sides), view_{.charset = charset} {
    for (const Side& side : sides_) {
      indexes_.emplace_back(&side.scopes);
      is_by_clock_ = is_by_clock_ || has_framework(*side.run);
      lists_regions_ = lists_regions_ || lists_regions(*side.run);
    }
  }

  CompareView build(bool shows_all) {
    if (is_sweep(comparison_)) {
      add_sweep_tables(comparison_, figures_, view_);
    } else {
      add_tables(shows_all);
    }
    view_.key = key(comparison_.is_paired);
    return std::move(view_);
  }

 private:
  void add_tables(bool shows_all) {
    const Scopes shown = shown_scopes(comparison_);
    if (lists_regions_) view_.scopes = region_lists(comparison_, figures_, shows_all);
    // Beside a framework's regions, only the program's sizes and memory mean anything.
    has_only_memory_ = is_by_clock_ && !view_.scopes.empty();
    // The mix is shown for the code nearest to the user's: its regions, or else main.
    const auto with_mix = std::ranges::find_if(shown, [&](const Scope* scope) {
      return has_any(quantities_in(across(*scope), "mix.load"));
    });
    for (const Scope* scope : shown) {
      if (lists_regions_ && scope->kind == Scope::Kind::Region) continue;
      const bool is_nearest = with_mix == shown.end() || (*with_mix)->kind == scope->kind;
      add_scope(*scope, is_nearest                          ? Group::Mix
                        : scope->kind == Scope::Kind::Phase ? Group::Cost
                                                            : Group::Memory);
    }
  }

  [[nodiscard]] std::string key(bool is_paired) const {
    std::vector<std::string> parts;
    const auto base = std::ranges::find_if(sides_, &Side::is_baseline);
    const bool has_ratios =
        std::ranges::any_of(sides_, [](const Side& side) { return side.baseline.has_value(); });
    if (base != sides_.end() && has_ratios && !view_.scopes.empty()) {
      const bool is_swept = !base->run->parameters.empty();
      parts.push_back(is_paired  ? "Ratios are to the base of the same label."
                      : is_swept ? "Ratios are to " + base->run->series + " at the same value."
                                 : "Ratios are to " + base->name + ".");
    }
    if (figures_.has_interval())
      parts.emplace_back(
          "Intervals are of 95% confidence; a difference inside them is marked noise.");
    return join(parts, " ");
  }

  [[nodiscard]] Scopes across(const Scope& like) const {
    return transformed(indexes_, [&](const ScopeIndex& index) { return index.find(like); });
  }

  /// With the columns of the groups up to `last`.
  void add_scope(const Scope& like, Group last) {
    const bool lacks_costs = has_only_memory_ && like.kind > Scope::Kind::Function;
    const Scopes scopes = across(like);
    ScopeView table{.title = title_of(like)};
    const std::optional<double> calls = common_value(quantities_in(scopes, "calls"));
    if (calls) table.title += ", " + plural(nearest_count(*calls), "call");
    const std::optional<double> items = common_value(quantities_in(scopes, "items"));
    if (items) table.title += ", " + plural(nearest_count(*items), "item");
    for (size_t index = 0; index < sides_.size(); ++index) {
      table.rows.push_back({sides_[index].name});
      if (has_failed(sides_[index])) {
        table.rows.back().absence = {"failed", Style::Bad};
      } else if (scopes[index] == nullptr) {
        table.rows.back().absence = {
            like.kind == Scope::Kind::Region ? "no such region" : "not counted", Style::Faint};
      }
    }
    for (const ColumnHeading& heading : headings_of(scopes)) {
      if (heading.group > last || (heading.quantity == "calls" && calls)) continue;
      if (lacks_costs && heading.group != Group::Memory) continue;
      if (heading.quantity == "memory.mapped_peak" && !may_hide_heap(scopes)) continue;
      add_column(heading, quantities_in(scopes, heading.quantity), table);
    }
    if (like.kind == Scope::Kind::Region) add_quotients(scopes, table);
    if (like.kind == Scope::Kind::Program && !lacks_costs) {
      for (const std::string& phase : {std::string(kStartUpPhase), std::string(kExitPhase)}) {
        add_column({"instructions", phase + " instr."},
                   quantities_in(across({Scope::Kind::Phase, phase}), "instructions"), table);
      }
    }
    std::ranges::stable_sort(table.columns, {}, &FigureColumn::group);
    if (last == Group::Mix && !lacks_costs) add_mix(scopes, table);
    if (!lacks_costs || !table.columns.empty()) view_.scopes.push_back(std::move(table));
  }

  /// The costs per item, or per call if there are no items and the calls differ.
  void add_quotients(const Scopes& scopes, ScopeView& table) {
    const Quantities items = quantities_in(scopes, "items");
    if (has_any(items) && !common_value(items))
      add_column({"items", "items", Group::Quotient}, items, table);
    const bool are_items_whole = std::ranges::any_of(
        scopes, [](const Scope* scope) { return divisor_of(scope, Per::Item) != nullptr; });
    if (!are_items_whole && common_value(quantities_in(scopes, "calls"))) return;
    const Per per = are_items_whole ? Per::Item : Per::Call;
    for (const ColumnHeading& heading : leading_sums(scopes)) {
      const auto quotients = transformed(scopes, [&](const Scope* scope) {
        return shown_per(find_quantity(scope, heading.quantity), scope, per);
      });
      const std::string title = std::string(heading.title) + "/" + std::string(to_string(per));
      add_column({heading.quantity, title, Group::Quotient},
                 transformed(quotients, [](auto& each) { return each ? &*each : nullptr; }), table);
    }
  }

  void add_column(const ColumnHeading& heading, const Quantities& quantities, ScopeView& table) {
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
      figures_.show_value(*quantity, source, figure);
      if (!quantity->counter.value || sides_.size() == 1) continue;
      if (is_by_clock_ && !is_footprint(*quantity)) {
        figures_.mark(
            "a benchmark framework chose the amount of work by the clock, so a ratio would "
            "mean nothing",
            figure.value_marks);
        continue;
      }
      if (heading.has_bar && greatest > 0) figure.bar = *quantity->counter.value / greatest;
      const Side& side = sides_[index];
      if (side.is_baseline) figure.ratio = {"base", Style::Faint};
      const Quantity* const baseline = side.baseline ? quantities[*side.baseline] : nullptr;
      if (baseline != nullptr && baseline->counter.value)
        figures_.show_ratio(*baseline, *quantity, figure);
    }
    table.columns.push_back(std::move(column));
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

  const Comparison& comparison_;
  const std::vector<Side>& sides_;
  std::vector<ScopeIndex> indexes_;  // one for each side
  CompareView view_;
  FigureMaker figures_{view_};
  bool is_by_clock_ = false;
  bool lists_regions_ = false;
  bool has_only_memory_ = false;
};

}  // namespace

CompareView view_of(const Comparison& comparison, Charset charset, bool shows_all) {
  CompareView view = ViewBuilder(comparison, charset).build(shows_all);
  for (const Side& side : comparison.sides) {
    if (!side.baseline || side.is_baseline) continue;
    if (is_by_clock(&comparison.sides[*side.baseline], side)) continue;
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
