#include "harness/analysis/size/breakdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/analysis/size/inventory.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

using Kind = SizeItem::Kind;

std::string more_text(uint64_t count, std::string_view noun, std::string_view suffix) {
  const std::string nouns = count == 1          ? std::string(noun)
                            : noun == "library" ? "libraries"
                                                : std::string(noun) + "s";
  return fmt::format("[{} more {}{}]", with_commas(count), nouns, suffix);
}

/// Keeps the order of the rows that stay.
void keep_largest(std::vector<SizeRow>& rows, size_t top, std::string_view noun) {
  if (rows.size() <= top) return;
  std::vector<SizeRow*> order = transformed(rows, [](SizeRow& row) { return &row; });
  std::ranges::stable_sort(order, std::greater(), [](auto* row) { return row->sum.size; });
  SizeRow rest{.name = more_text(rows.size() - top, noun, ""), .is_rest = true};
  for (size_t index = top; index < order.size(); ++index) {
    rest.sum += order[index]->sum;
    order[index]->is_rest = true;
  }
  std::erase_if(rows, [](const SizeRow& row) { return row.is_rest; });
  rows.push_back(std::move(rest));
}

void append_sorted(std::vector<SizeRow>& rows, const std::map<std::string, SizeSum>& sums,
                   bool is_rest) {
  const auto first = static_cast<ptrdiff_t>(rows.size());
  for (const auto& [name, sum] : sums)
    rows.push_back({.name = name, .sum = sum, .is_rest = is_rest});
  std::stable_sort(rows.begin() + first, rows.end(),
                   [](auto& a, auto& b) { return a.sum.size > b.sum.size; });
}

std::vector<SizeRow> by_section(const SizeDetail& detail, size_t top) {
  std::vector<SizeRow> rows = transformed(detail.sections, [](const SizeSection& section) {
    return SizeRow{.name = section.name, .start = section.address, .section = &section};
  });
  for (const SizeItem& item : detail.items) rows[item.section].sum.add(item, detail);
  keep_largest(rows, top, "section");
  return rows;
}

std::vector<SizeRow> by_item(const SizeDetail& detail, Kind kind, size_t top) {
  std::vector<const SizeItem*> items;
  std::array<SizeSum, std::tuple_size_v<decltype(SizeTotals::kinds)>> others;
  for (const SizeItem& item : detail.items) {
    if (item.kind == kind) {
      items.push_back(&item);
    } else {
      others.at(static_cast<size_t>(item.kind)).add(item, detail);
    }
  }
  std::vector<SizeRow> rows = largest_of(detail, std::move(items), top, to_string(kind));
  for (size_t index = 0; index < others.size(); ++index) {
    if (others[index].size == 0) continue;
    rows.push_back(
        {.name = kind_label(static_cast<Kind>(index)), .sum = others[index], .is_rest = true});
  }
  return rows;
}

/// Empty if it is not known.
std::string group_of(const SizeOrigin& origin, Grouping by) {
  if (by == Grouping::File)
    return origin.file.empty() && origin.object.empty() ? "" : file_of(origin);
  if (by == Grouping::Library) return origin.library;
  return origin.owner == Owner::User      ? "your code"
         : origin.owner == Owner::Runtime ? "run-time library"
         : origin.owner == Owner::Vendor  ? "vendors' libraries"
                                          : "";
}

std::string rest_of(const SizeItem& item, Owner owner, Grouping by) {
  if (owner == Owner::Unknown)
    return is_symbol(item) ? "[of unknown origin]" : kind_label(item.kind);
  if (owner == Owner::Vendor) return "[vendors' libraries, file unknown]";
  if (by == Grouping::Library)
    return owner == Owner::User ? "[your code]" : "[run-time code, library unknown]";
  return owner == Owner::User ? "[your code, file unknown]" : "[run-time library, file unknown]";
}

std::vector<SizeRow> by_origin(const SizeDetail& detail, Grouping by, size_t top) {
  const auto groups = transformed(detail.origins, [&](auto& each) { return group_of(each, by); });
  std::map<std::string, SizeSum> named;
  std::map<std::string, SizeSum> rest;
  for (const SizeItem& item : detail.items) {
    const std::string& group = groups[item.origin];
    (group.empty() ? rest[rest_of(item, detail.origins[item.origin].owner, by)] : named[group])
        .add(item, detail);
  }
  std::vector<SizeRow> rows;
  append_sorted(rows, named, false);
  if (by == Grouping::Owner) std::ranges::sort(rows, std::greater(), &SizeRow::name);
  if (by == Grouping::File) {
    for (SizeRow& row : rows) row.file = row.name;
  }
  keep_largest(rows, top, by == Grouping::File ? "file" : "library");
  append_sorted(rows, rest, true);
  return rows;
}

}  // namespace

std::string kind_label(Kind kind) {
  if (kind == Kind::Function || kind == Kind::Variable)
    return fmt::format("[{}s]", to_string(kind));
  return name_of({.kind = kind});
}

std::string file_of(const SizeOrigin& origin) {
  if (!origin.file.empty()) return origin.file;
  const bool is_member = !origin.object.empty() && origin.library.ends_with(".a");
  return is_member ? origin.library + "(" + origin.object + ")" : origin.object;
}

void close_table(std::vector<SizeRow>& rows) {
  const std::string name = kind_label(Kind::Unattributed);
  const auto closing = std::ranges::find(rows, name, &SizeRow::name);
  if (closing == rows.end()) {
    rows.push_back({.name = name, .is_rest = true});
  } else {
    std::rotate(closing, closing + 1, rows.end());
  }
}

SizeSum sum_of(const std::vector<SizeRow>& rows) {
  SizeSum sum;
  for (const SizeRow& row : rows) sum += row.sum;
  return sum;
}

std::vector<SizeRow> largest_of(const SizeDetail& detail, std::vector<const SizeItem*> items,
                                size_t top, std::string_view noun, std::string_view suffix) {
  std::stable_sort(items.begin(), items.end(), [](auto* a, auto* b) { return a->size > b->size; });
  std::vector<SizeRow> rows;
  rows.reserve(std::min(top, items.size()) + std::tuple_size_v<decltype(SizeTotals::kinds)>);
  for (const SizeItem* item : items) {
    if (rows.size() < top) {
      rows.push_back({.name = name_of(*item),
                      .file = file_of(detail.origins[item->origin]),
                      .start = item->address,
                      .item = item,
                      .section = &detail.sections[item->section]});
    } else if (rows.size() == top) {
      rows.push_back({.name = more_text(items.size() - top, noun, suffix), .is_rest = true});
    }
    rows.back().sum.add(*item, detail);
  }
  return rows;
}

std::vector<SizeRow> break_down(const SizeDetail& detail, Grouping by, size_t top) {
  if (by == Grouping::Section) return by_section(detail, top);
  if (by == Grouping::Function) return by_item(detail, Kind::Function, top);
  if (by == Grouping::Variable) return by_item(detail, Kind::Variable, top);
  return by_origin(detail, by, top);
}

}  // namespace harness
