#include <algorithm>
#include <map>

#include "harness/report/compare/compare_view.hpp"
#include "harness/report/html/parts.hpp"

namespace harness::html {
namespace {

Data figure_data(const Figure& figure) {
  if (figure.value.text.empty()) return {};
  return Data::object({{"value", cell_data(figure.value)},
                       {"valueMarks", figure.value_marks},
                       {"interval", figure.interval},
                       {"ratio", cell_data(figure.ratio)},
                       {"ratioMarks", figure.ratio_marks},
                       {"isNoise", figure.is_noise},
                       {"bar", figure.bar},
                       {"number", figure.number},
                       {"source", figure.number ? to_string(figure.source) : Data()}});
}

Data scope_data(const ScopeView& scope) {
  std::vector<Data> columns;
  for (const FigureColumn& column : scope.columns) {
    if (column.group == FigureColumn::Group::Mix) continue;
    columns.push_back(Data::object({{"title", column.title},
                                    {"source", column.source},
                                    {"series", column.series},
                                    {"unit", column.unit},
                                    {"isMemory", column.group == FigureColumn::Group::Memory},
                                    {"figures", Data::list(column.figures, figure_data)}}));
  }
  const auto row = [](const ScopeView::Row& each) {
    return Data::object({{"name", each.name}, {"absence", cell_data(each.absence)}});
  };
  return Data::object({{"title", scope.title},
                       {"subject", scope.subject},
                       {"rows", Data::list(scope.rows, row)},
                       {"columns", columns}});
}

}  // namespace

Data comparison_data(const CompareView& view) {
  const auto footnote = [](const Footnote& note) { return Data::row({note.mark, note.text}); };
  const auto values = [](const Facts& row) {
    return Data::list(row, [&](const auto& each) {
      const std::string value = fact_text(row, each.first);
      return Data::row({each.first, value, parameter_text(value)});
    });
  };
  return Data::object({{"key", view.key},
                       {"values", Data::list(view.values, values)},
                       {"scopes", Data::list(view.scopes, scope_data)},
                       {"changes", Data::list(view.changes, part_data)},
                       {"footnotes", Data::list(view.footnotes, footnote)},
                       {"methods", view.methods},
                       {"notes", view.notes}});
}

Data verdict_data(const Verdict* verdict) {
  if (verdict == nullptr) return {};
  GateView view = view_of(*verdict, Charset::Unicode, true);
  Document::Part& part = view.checks;
  for (const Remark& remark : view.remarks)
    part.notes.push_back(label_of(remark) + " " + remark.text);
  return Data::object({{"headline", cell_data(view.headline)},
                       {"part", part_data(part)},
                       {"blame", part_data(view.blame)}});
}

Data mix_data(const Comparison& comparison) {
  std::vector<std::string> titles;  // in the order in which they are first seen
  std::map<std::string, std::vector<Data>> rows;
  const auto add = [&](const std::string& title, const Side& side, const auto& scope) {
    if (!scope.mix || std::ranges::none_of(scope.mix->counts, std::identity())) return;
    const auto instructions = std::ranges::find_if(scope.counters, [](const Counter& counter) {
      return counter.name.starts_with("instructions");
    });
    const Bound bound = instructions != scope.counters.end() ? instructions->bound : Bound::None;
    if (!rows.contains(title)) titles.push_back(title);
    rows[title].push_back(Data::object({{"run", side.name},
                                        {"counts", Data::list(scope.mix->counts, std::identity())},
                                        {"bound", to_string(bound)}}));
  };
  for (const Side& side : comparison.sides) {
    for (const Region& region : side.run->regions) add("region " + region.name, side, region);
  }
  for (const Side& side : comparison.sides) {
    const Run& run = *side.run;
    for (const Phase& phase : run.phases) {
      if (phase.name == kMainPhase) add(phase.name, side, phase);
    }
    add(run.function.empty() ? "whole program" : "function " + run.function, side, run);
  }
  if (titles.empty()) return {};
  const auto scope = [&](const std::string& title) {
    return Data::object({{"title", title}, {"rows", rows.at(title)}});
  };
  return Data::object({{"classes", Data::list(Mix::kClasses, std::identity())},
                       {"source", to_string(Source::Exact)},
                       {"scopes", Data::list(titles, scope)}});
}

}  // namespace harness::html
