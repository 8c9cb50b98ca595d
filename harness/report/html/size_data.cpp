#include <algorithm>

#include "harness/analysis/size/inventory.hpp"
#include "harness/report/html/parts.hpp"
#include "harness/report/size/size_view.hpp"

namespace harness::html {
namespace {

std::string size_source(const Run& run) {
  const auto known =
      std::ranges::find_if(run.size, [](const Counter& each) { return each.value.has_value(); });
  return std::string(to_string(known != run.size.end() ? known->source : Source::Exact));
}

Data parts_data(std::vector<Document::Part> parts, const Run& run) {
  for (Document::Part& part : parts) part.source = size_source(run);
  return Data::list(parts, part_data);
}

const Side* older_side(const Comparison& comparison, const Side& side) {
  if (!side.baseline) return nullptr;
  const Side& baseline = comparison.sides[*side.baseline];
  if (baseline.run->size_detail) return &baseline;
  if (comparison.is_paired) return nullptr;
  const Side& first = *std::ranges::find_if(
      comparison.sides, [](const Side& each) { return each.run->size_detail != nullptr; });
  return &first != &side ? &first : nullptr;
}

Data change_data(const DiffRow& row) {
  const auto size = [](const std::optional<DiffAmount>& amount) {
    return amount ? Data(amount->size) : Data();
  };
  const bool is_guess = (row.before && row.before->is_guess) || (row.after && row.after->is_guess);
  return Data::row({row.name, row.file, size(row.before), size(row.after), is_guess, row.remarks});
}

}  // namespace

Data size_data(const Run& run) {
  if (!run.size_detail) return {};
  const SizeDetail& detail = *run.size_detail;
  const auto section = [](const SizeSection& each) {
    return Data::object({{"name", each.name}, {"flash", each.flash}, {"ram", each.ram}});
  };
  const auto origin = [](const SizeOrigin& each) {
    return Data::object(
        {{"file", each.file.empty() ? each.object : each.file},
         {"library", each.library},
         {"isUser", each.owner == Owner::User},
         {"isRuntime", each.owner == Owner::Runtime || each.owner == Owner::Vendor}});
  };
  const auto item = [](const SizeItem& each) {
    return Data::row({name_of(each), each.size, each.section, each.origin, each.guessed});
  };
  const Document view = overview_of(detail, std::nullopt);
  return Data::object({{"title", view.title},
                       {"source", size_source(run)},
                       {"sections", Data::list(detail.sections, section)},
                       {"origins", Data::list(detail.origins, origin)},
                       {"items", Data::list(detail.items, item)},
                       {"parts", parts_data(view.parts, run)},
                       {"warnings", view.warnings}});
}

Data size_changes_data(const Comparison& comparison, const Side& side) {
  const Side* const older = side.run->size_detail ? older_side(comparison, side) : nullptr;
  if (older == nullptr) return {};
  const SizeDiff diff = diff_of(*older->run->size_detail, *side.run->size_detail, {});
  Result pair;
  for (const Side* each : {older, &side})
    pair.runs.push_back({.label = each->name, .size = each->run->size});
  const Document view = view_of(pair, diff, 0);
  std::vector<Data> rows;
  for (const DiffRow& row : diff.rows) {
    if (row.growth() != 0) rows.push_back(change_data(row));
  }
  return Data::object({{"title", view.title},
                       {"source", size_source(*side.run)},
                       {"parts", parts_data({view.parts.front()}, *side.run)},
                       {"rows", rows},
                       {"warnings", view.warnings}});
}

}  // namespace harness::html
