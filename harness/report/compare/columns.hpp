#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/report/compare/compare_view.hpp"

/// What the tables of a comparison share: their columns, and the figures in those.
namespace harness {

/// How a quantity is shown.
struct ColumnHeading {
  std::string_view quantity;
  std::string_view title;
  FigureColumn::Group group = FigureColumn::Group::Cause;
  bool has_bar = false;
};

/// One scope, or one quantity of it, for each row; null where the row lacks it.
using Scopes = std::vector<const Scope*>;
using Quantities = std::vector<const Quantity*>;

/// The scopes that get a table, each as the first side has it. Start-up and exit get none.
Scopes shown_scopes(const Comparison& comparison);
std::string title_of(const Scope& scope);

Quantities quantities_in(const Scopes& scopes, std::string_view name);
bool has_any(const Quantities& quantities);
Source commonest_source(const Quantities& quantities);

/// The quantities of the scopes that have columns, in their order and without the mix.
std::vector<ColumnHeading> headings_of(const Scopes& scopes);

/// The sums among those that are worth showing per item too: all of a few, and else the costs.
std::vector<ColumnHeading> leading_sums(const Scopes& scopes);

/// The same as divided(), but a quantity with no value stays, so that its cause can be shown.
std::optional<Quantity> shown_per(const Quantity* quantity, const Scope* scope, Per per);

/// Makes figures, and adds the footnotes that they need to a view.
class FigureMaker {
 public:
  explicit FigureMaker(CompareView& view) : view_(view) {}

  /// `commonest` is the source that the column's heading gives.
  void show_value(const Quantity& quantity, Source commonest, Figure& figure);
  void show_ratio(const Quantity& baseline, const Quantity& quantity, Figure& figure);

  /// Adds the mark of a footnote, which is written once however often it applies.
  void mark(const std::string& text, std::string& marks);

  [[nodiscard]] bool has_interval() const { return has_interval_; }

 private:
  CompareView& view_;
  bool has_interval_ = false;
};

/// Tables with a row for each region: one for each run beside its baseline, or else alone.
std::vector<ScopeView> region_lists(const Comparison& comparison, FigureMaker& figures,
                                    bool shows_all);

/// Whether all runs have parameters, and some differ in them.
bool is_sweep(const Comparison& comparison);

/// Tables with a row for each combination of values, and with columns for each series.
void add_sweep_tables(const Comparison& comparison, FigureMaker& figures, CompareView& view);

}  // namespace harness
