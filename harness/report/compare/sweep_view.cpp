#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "harness/base/text.hpp"
#include "harness/report/compare/columns.hpp"
#include "harness/result/regions.hpp"

namespace harness {
namespace {

/// Where each side's figures go.
struct SweepLayout {
  std::vector<std::string> series;
  std::vector<std::vector<size_t>> sides;  ///< of each series
  std::vector<Facts> values;
  std::vector<size_t> rows;  ///< of each side
};

/// Series of one name are told apart by their files, or else by number.
SweepLayout sweep_layout(const std::vector<Side>& sides) {
  std::map<std::string, std::set<std::string>> origins;
  for (const Side& side : sides) origins[side.run->series].insert(side.origin);
  SweepLayout layout;
  std::map<Facts, size_t> rows;
  std::map<std::string, size_t> places;
  std::map<std::pair<std::string, size_t>, int> copies;
  for (size_t index = 0; index < sides.size(); ++index) {
    const Side& side = sides[index];
    const auto [row, is_new_row] = rows.try_emplace(side.run->parameters, rows.size());
    if (is_new_row) layout.values.push_back(side.run->parameters);
    layout.rows.push_back(row->second);
    std::string name = side.run->series;
    if (origins[name].size() > 1) name += " (" + origin_name(side) + ")";
    if (const int copy = ++copies[{name, row->second}]; copy > 1)
      name += " #" + std::to_string(copy);
    const auto [place, is_new] = places.try_emplace(name, places.size());
    if (is_new) layout.series.push_back(name);
    layout.sides.resize(places.size());
    layout.sides[place->second].push_back(index);
  }
  return layout;
}

/// Items if every run gave them, or else calls if any run made several.
Per swept_per(const Scopes& scopes) {
  const auto all_have = [&](Per per) {
    return std::ranges::all_of(scopes, [&](const Scope* scope) {
      return scope == nullptr || divisor_of(scope, per) != nullptr;
    });
  };
  const bool has_calls = std::ranges::any_of(scopes, [](const Scope* scope) {
    const Quantity* const calls = divisor_of(scope, Per::Call);
    return calls != nullptr && calls->counter.value > 1;
  });
  if (all_have(Per::Item)) return Per::Item;
  return has_calls && all_have(Per::Call) ? Per::Call : Per::Total;
}

class SweepTables {
 public:
  SweepTables(const Comparison& comparison, FigureMaker& figures)
      : sides_(comparison.sides), layout_(sweep_layout(sides_)), figures_(figures) {}

  [[nodiscard]] const SweepLayout& layout() const { return layout_; }

  /// `scopes` has that of each side.
  ScopeView table_of(const Scope& like, const Scopes& scopes) {
    const Per per = like.kind == Scope::Kind::Region ? swept_per(scopes) : Per::Total;
    const Run& run =
        *sides_[static_cast<size_t>(std::ranges::find(scopes, &like) - scopes.begin())].run;
    ScopeView table{.title = title_of(like) + (per == Per::Total ? "" : ", " + per_text(per, run)),
                    .subject = "value"};
    for (const Facts& values : layout_.values) {
      const auto text_of = [&](const auto& each) {
        return each.first + "=" + parameter_text(fact_text(values, each.first));
      };
      table.rows.push_back({join(transformed(values, text_of), " ")});
    }
    // A framework's total depends on the clock.
    const bool has_costs = like.kind == Scope::Kind::Region || !has_framework(run);
    const bool is_beside_regions = like.kind == Scope::Kind::Program && !run.regions.empty();
    const std::vector<ColumnHeading> headings = headings_of(scopes);
    for (size_t series = 0; series < layout_.series.size(); ++series) {
      const size_t first = table.columns.size();
      for (const ColumnHeading& heading : headings) {
        if (is_among(heading.quantity, {"calls", "memory.mapped_peak"})) continue;
        if (is_beside_regions && heading.group == FigureColumn::Group::Cause) continue;
        if (has_costs || heading.group == FigureColumn::Group::Memory)
          add_column(heading, scopes, per, series, table);
      }
      if (table.columns.size() > first) note_absences(scopes, series, table.columns[first]);
    }
    std::ranges::stable_sort(table.columns, {}, &FigureColumn::group);
    return table;
  }

 private:
  void add_column(const ColumnHeading& heading, const Scopes& scopes, Per per, size_t series,
                  ScopeView& table) {
    const auto quantity_of = [&](size_t side) -> std::optional<Quantity> {
      const Quantity* const quantity = find_quantity(scopes[side], heading.quantity);
      if (quantity == nullptr) return std::nullopt;
      return shown_per(quantity, scopes[side], per).value_or(*quantity);
    };
    const std::vector<size_t>& sides = layout_.sides[series];
    const auto shown = transformed(sides, quantity_of);
    const Quantities quantities =
        transformed(shown, [](const auto& each) { return each ? &*each : nullptr; });
    if (!has_any(quantities)) return;
    const Source source = commonest_source(quantities);
    if (heading.quantity == "ipc" && source == Source::Unavailable) return;
    FigureColumn column{.group = heading.group,
                        .title = std::string(heading.title),
                        .source = std::string(to_string(source)),
                        .figures = std::vector<Figure>(layout_.values.size()),
                        .series = layout_.series[series]};
    for (size_t index = 0; index < sides.size(); ++index) {
      if (!shown[index]) continue;
      const Quantity& quantity = *shown[index];
      Figure& figure = column.figures[layout_.rows[sides[index]]];
      figures_.show_value(quantity, source, figure);
      // A few misses among millions of items would set the width of the column.
      if (quantity.counter.value > 0 && quantity.counter.value < 0.001 &&
          quantity.counter.bound == Bound::None && quantity.counter.unit.empty()) {
        figure.value.text = "<0.001";
      }
      figure.number = quantity.counter.value;
      figure.source = quantity.counter.source;
      column.unit = quantity.counter.unit;
      const std::optional<size_t> baseline = sides_[sides[index]].baseline;
      const std::optional<Quantity> old = baseline ? quantity_of(*baseline) : std::nullopt;
      if (old && old->counter.value && quantity.counter.value)
        figures_.show_ratio(*old, quantity, figure);
    }
    table.columns.push_back(std::move(column));
  }

  void note_absences(const Scopes& scopes, size_t series, FigureColumn& column) const {
    for (const size_t side : layout_.sides[series]) {
      if (scopes[side] != nullptr) continue;
      const bool failed = has_failed(sides_[side]);
      column.figures[layout_.rows[side]] = {.value = {failed ? "failed" : "not entered"},
                                            .is_unavailable = true};
    }
  }

  const std::vector<Side>& sides_;
  SweepLayout layout_;
  FigureMaker& figures_;
};

}  // namespace

bool is_sweep(const Comparison& comparison) {
  const auto values = [](const Side& side) -> const Facts& { return side.run->parameters; };
  return std::ranges::none_of(comparison.sides, [&](auto& side) { return values(side).empty(); }) &&
         std::ranges::adjacent_find(comparison.sides, std::not_equal_to(), values) !=
             comparison.sides.end();
}

void add_sweep_tables(const Comparison& comparison, FigureMaker& figures, CompareView& view) {
  SweepTables tables(comparison, figures);
  const auto indexes =
      transformed(comparison.sides, [](const Side& side) { return ScopeIndex(&side.scopes); });
  const Scopes shown = shown_scopes(comparison);
  for (const Scope* like : shown) {
    if (like->kind == Scope::Kind::Phase && shown.front()->kind == Scope::Kind::Region) continue;
    ScopeView table = tables.table_of(
        *like, transformed(indexes, [&](const ScopeIndex& index) { return index.find(*like); }));
    if (!table.columns.empty()) view.scopes.push_back(std::move(table));
  }
  view.values = tables.layout().values;
}

}  // namespace harness
