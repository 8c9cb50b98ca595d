#include "harness/report/size/size_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "harness/analysis/size/inventory.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/report/figures.hpp"

namespace harness {
namespace {

using Kind = SizeItem::Kind;
using Rows = std::vector<SizeRow>;

struct Column {
  Grid::Heading heading;
  std::function<std::string(const SizeRow&)> text;
};

std::string figure(uint64_t value) { return value > 0 ? with_commas(value) : ""; }

std::string memory_text(const SizeSection* section) {
  if (section == nullptr) return "";
  if (section->eeprom) return "EEPROM";
  return section->flash && section->ram ? "flash+RAM"
         : section->ram                 ? "RAM"
         : section->flash               ? "flash"
                                        : "";
}

std::string source_text(const SizeDetail& detail, const SizeRow& row) {
  if (row.item == nullptr) return "";
  const SizeOrigin& origin = detail.origins[row.item->origin];
  // Nobody looks up the line of a library's source.
  const bool is_library = origin.owner == Owner::Runtime || origin.owner == Owner::Vendor;
  if (is_library && !origin.library.empty() && !origin.file.empty()) {
    return origin.library + ": " + origin.file.substr(origin.file.rfind('/') + 1);
  }
  if (is_library && row.file.empty()) {
    return origin.library.empty() ? "run-time library" : origin.library;
  }
  return row.item->line > 0 ? fmt::format("{}:{}", row.file, row.item->line) : row.file;
}

std::vector<Column> columns_for(const SizeDetail& detail, Grouping by, uint64_t whole) {
  const Column size = {{"bytes", true}, [](auto& row) { return with_commas(row.sum.size); }};
  const Column share = {{"", true}, [whole](auto& row) {
                          return share_text(static_cast<double>(row.sum.size),
                                            static_cast<double>(whole));
                        }};
  const Column flash = {{"flash", true}, [](auto& row) { return figure(row.sum.flash); }};
  const Column ram = {{"RAM", true}, [](auto& row) { return figure(row.sum.ram); }};
  const Column count = {{"instructions", true},
                        [](auto& row) { return figure(row.sum.instructions); }};
  const Column source = {{"from"}, [&detail](auto& row) { return source_text(detail, row); }};
  if (by == Grouping::Function) return {size, share, count, source};
  if (by == Grouping::Variable) {
    return {size, share, {{"in"}, [](auto& row) { return memory_text(row.section); }}, source};
  }
  if (by != Grouping::Section) return {size, share, flash, ram, count};
  const auto address = [&detail](const SizeRow& row) {
    return row.section != nullptr && is_linked(detail) ? address_text(row.section->address) : "";
  };
  const auto stored = [](const SizeRow& row) {
    return row.section != nullptr && row.section->load_address != row.section->address
               ? address_text(row.section->load_address)
               : "";
  };
  const auto column = [](const SizeRow& row) {
    return std::string(row.section != nullptr ? to_string(row.section->column) : "");
  };
  return {size,
          share,
          flash,
          ram,
          {{"counts as"}, column},
          {{"address", true}, address},
          {{"stored at", true}, stored}};
}

bool is_guess(const SizeRow& row) {
  return row.item != nullptr && row.item->guessed && row.item->kind == Kind::Variable;
}

/// The rows and their total, without the columns that have nothing to say.
Document::Part part_of(const SizeDetail& detail, std::string title, Grouping by, const Rows& rows) {
  constexpr std::array<const char*, 6> kNames = {"section", "function", "variable",
                                                 "file",    "library",  "whose"};
  const SizeRow total{.name = "total", .sum = sum_of(rows)};
  std::vector<Column> columns = columns_for(detail, by, total.sum.size);
  std::erase_if(columns, [&](const Column& column) {
    return std::ranges::all_of(rows, [&](const SizeRow& row) { return column.text(row).empty(); });
  });
  Document::Part part{std::move(title), {.headings = {{kNames.at(static_cast<size_t>(by))}}}, {}};
  for (const Column& column : columns) part.grid.headings.push_back(column.heading);
  const auto add = [&](const SizeRow& row, Style style) {
    std::vector<Cell>& cells = part.grid.rows.emplace_back();
    cells.reserve(columns.size() + 1);
    cells.push_back({row.name + (is_guess(row) ? " (?)" : ""), style});
    for (const Column& column : columns) cells.push_back({column.text(row), style});
  };
  for (const SizeRow& row : rows) add(row, row.is_rest ? Style::Faint : Style::Plain);
  add(total, Style::Bold);
  if (std::ranges::any_of(rows, is_guess)) {
    part.notes.emplace_back("(?) Its symbol has no size, so it is taken to reach the next symbol.");
  }
  return part;
}

/// The user's symbols come first, however small they are beside those of libraries.
void add_largest(Document& view, const SizeDetail& detail, Kind kind, size_t top) {
  std::vector<const SizeItem*> own;
  std::vector<const SizeItem*> others;
  for (const SizeItem& item : detail.items) {
    if (item.kind != kind) continue;
    (detail.origins[item.origin].owner == Owner::User ? own : others).push_back(&item);
  }
  if (own.empty() && others.empty()) return;
  const bool is_split = !own.empty() && !others.empty() && !detail.stripped;
  if (!is_split) append(others, own);
  Rows rows = is_split ? largest_of(detail, own, top, to_string(kind), " of yours") : Rows();
  const size_t other_top = is_split ? top - top / 2 : top;
  const bool has_vendor = find_by(detail.origins, &SizeOrigin::owner, Owner::Vendor) != nullptr;
  const char* const whose = has_vendor ? " of libraries" : " of the run-time library";
  for (SizeRow& row :
       largest_of(detail, others, other_top, to_string(kind), is_split ? whose : "")) {
    rows.push_back(std::move(row));
  }
  view.parts.push_back(part_of(
      detail, fmt::format("Largest {}s{}", to_string(kind), is_split ? ", yours first" : ""),
      kind == Kind::Function ? Grouping::Function : Grouping::Variable, rows));
}

void add_origin_notes(Document::Part& part, const SizeDetail& detail, const SizeTotals& totals) {
  if (totals.owners_guessed) {
    const bool main_has_line = std::ranges::any_of(
        detail.items, [](const SizeItem& item) { return item.line != 0 && item.symbol == "main"; });
    part.notes.push_back(
        fmt::format("Who owns the code is partly a guess, from names and the order of linking. "
                    "To be sure, {}give --map.",
                    main_has_line ? "" : "compile with -g or "));
  }
  if (totals.of(Kind::Unattributed).size > 0 && !detail.stripped) {
    part.notes.emplace_back(
        "Unattributed bytes have no symbol: string literals, and the linker's tables.");
  }
}

Document blank_view(const SizeDetail& detail) {
  Document view{
      .title = fmt::format("{}: {}{}{}", detail.path, detail.stripped ? "stripped " : "",
                           detail.type, detail.machine.empty() ? "" : " for " + detail.machine),
      .warnings = detail.warnings,
      .layout = Document::Layout::Inventory};
  if (detail.stripped) {
    view.warnings.emplace_back(
        "the file is stripped: where it has no symbol for a function, the extent is a guess, and "
        "most variables are unattributed");
  }
  return view;
}

constexpr size_t kMaxNames = 12;

std::vector<std::string> names_of(const std::set<const SizeItem*>& items) {
  return transformed(items, [&](const SizeItem* item) {
    return item->symbol.starts_with("_Z") ? plain_name(item->symbol) : name_of(*item);
  });
}

}  // namespace

Document overview_of(const SizeDetail& detail, std::optional<size_t> top) {
  constexpr size_t kDefaultItems = 8;
  constexpr size_t kDefaultSections = 12;
  const SizeTotals totals = totals_of(detail);
  Document view = blank_view(detail);
  view.parts.push_back(totals_part(detail, totals));
  if (detail.items.empty()) return view;
  if (!detail.regions.empty()) view.parts.push_back(regions_part(detail));
  view.parts.push_back(
      part_of(detail, "Sections", Grouping::Section,
              break_down(detail, Grouping::Section, std::max(top.value_or(0), kDefaultSections))));
  if (const Rows owners = break_down(detail, Grouping::Owner, SIZE_MAX);
      owners.size() > 1 && totals.owners_known) {
    view.parts.push_back(
        part_of(detail, "Your code and the run-time library", Grouping::Owner, owners));
    add_origin_notes(view.parts.back(), detail, totals);
  }
  add_largest(view, detail, Kind::Function, top.value_or(kDefaultItems));
  add_largest(view, detail, Kind::Variable, top.value_or(kDefaultItems));
  return view;
}

Document view_of(const SizeDetail& detail, Grouping by, const Rows& rows) {
  Document view = blank_view(detail);
  view.parts.push_back(part_of(detail, "", by, rows));
  if (by == Grouping::File || by == Grouping::Library) {
    add_origin_notes(view.parts.back(), detail, totals_of(detail));
  }
  return view;
}

Document view_of(const SizeDetail& detail, const Footprint& footprint, const Rows& rows) {
  const auto line = [&](const std::string& lead, const SizeSum& sum, const char* caution) {
    return fmt::format("{}: {}{} and {}", lead, caution, plural(sum.size, "byte"),
                       plural(sum.instructions, "instruction"));
  };
  SizeSum own;
  for (const SizeItem* root : footprint.roots) own.add(*root, detail);
  const bool is_bound = !footprint.pointer_callers.empty() || !footprint.imports.empty() ||
                        !footprint.literal_users.empty();
  const char* const caution = is_bound ? "at least " : footprint.is_guess ? "about " : "";
  Document view = blank_view(detail);
  view.parts.push_back(part_of(detail,
                               line(some_of(names_of(footprint.roots), kMaxNames), own, "") + "; " +
                                   line("with all that it can reach", sum_of(rows), caution),
                               Grouping::Function, rows));
  view.parts.back().notes = holes_of(footprint);
  return view;
}

std::vector<std::string> holes_of(const Footprint& footprint) {
  std::vector<std::string> holes;
  if (!footprint.pointer_callers.empty()) {
    holes.push_back("Calls through pointers are not followed, in " +
                    some_of(names_of(footprint.pointer_callers), kMaxNames) + ".");
  }
  if (!footprint.imports.empty()) {
    const std::vector<std::string> names = transformed(footprint.imports, plain_name);
    holes.push_back("Functions of other files are not counted: " + some_of(names, kMaxNames) + ".");
  }
  if (!footprint.resolvers.empty()) {
    holes.push_back("Every version that the loader seems able to pick is counted, of " +
                    some_of(names_of(footprint.resolvers), kMaxNames) + ".");
  }
  if (!footprint.literal_users.empty()) {
    holes.push_back("String literals and other constants with no symbol are not counted, in " +
                    some_of(names_of(footprint.literal_users), kMaxNames) + ".");
  }
  if (footprint.is_guess) {
    holes.emplace_back(
        "The code finds some constants by their distance from others, so which it "
        "reads is a guess; -fdata-sections makes that exact.");
  }
  return holes;
}

Grid csv_rows_of(const SizeDetail& detail, const Rows& rows) {
  Grid grid{.headings = {{"name"},
                         {"file"},
                         {"start", true},
                         {"end", true},
                         {"size", true},
                         {"instructions", true}}};
  grid.rows.reserve(rows.size());
  for (const SizeRow& row : rows) {
    grid.rows.push_back(
        {{row.name},
         {row.file},
         {row.start ? fmt::format("{:#x}", *row.start) : ""},
         {row.start ? fmt::format("{:#x}", *row.start + row.sum.size) : ""},
         {std::to_string(row.sum.size)},
         {detail.padding_instructions ? std::to_string(row.sum.instructions) : ""}});
  }
  return grid;
}

}  // namespace harness
