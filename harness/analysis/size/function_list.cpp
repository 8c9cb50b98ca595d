#include "harness/analysis/size/function_list.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <map>
#include <utility>

#include "harness/analysis/size/breakdown.hpp"
#include "harness/analysis/size/origins.hpp"
#include "harness/analysis/size/sheet.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/known_counters.hpp"

namespace harness {
namespace {

using Kind = SizeItem::Kind;

constexpr size_t kAbsent = SIZE_MAX;
constexpr std::string_view kType = "function list";
constexpr const char* kRemedy =
    "use the file as ofd --func_info or harness wrote it, or import its columns as text";

struct Columns {
  size_t name = kAbsent;
  size_t file = kAbsent;
  size_t start = kAbsent;
  size_t end = kAbsent;
  size_t size = kAbsent;
  size_t instructions = kAbsent;
};

bool is_hexadecimal(std::string_view cell) {
  return cell.starts_with("0x") || cell.starts_with("0X");
}

bool starts_with_digit(std::string_view cell) {
  return !cell.empty() && std::isdigit(static_cast<unsigned char>(cell[0])) != 0;
}

/// Whether the cell is such as 1.28E+03, and has lost no digit of `number`.
bool is_in_scientific_notation(std::string_view cell, uint64_t number) {
  double value = 0;
  const char* const end = cell.data() + cell.size();
  return std::from_chars(cell.data(), end, value, std::chars_format::scientific).ptr == end &&
         !cell.empty() && value == static_cast<double>(number);
}

std::optional<Columns> header_of(const SheetRow& row) {
  using Word = std::pair<std::string_view, size_t Columns::*>;
  constexpr auto kWords = std::to_array<Word>({{"instr", &Columns::instructions},
                                               {"size", &Columns::size},
                                               {"byte", &Columns::size},
                                               {"length", &Columns::size},
                                               {"file", &Columns::file},
                                               {"source", &Columns::file},
                                               {"start", &Columns::start},
                                               {"low", &Columns::start},
                                               {"begin", &Columns::start},
                                               {"end", &Columns::end},
                                               {"high", &Columns::end},
                                               {"name", &Columns::name},
                                               {"func", &Columns::name},
                                               {"symbol", &Columns::name}});
  if (std::any_of(row.cells.begin(), row.cells.end(), starts_with_digit)) return std::nullopt;
  Columns columns;
  for (size_t index = 0; index < row.cells.size(); ++index) {
    const std::string cell = lower_case(row.cells[index]);
    const Word* const word =
        find_first(kWords, [&](auto each) { return contains(cell, each.first); });
    if (word != nullptr && columns.*word->second == kAbsent) columns.*word->second = index;
  }
  const bool is_whole = columns.name != kAbsent && columns.size != kAbsent &&
                        columns.start != kAbsent && columns.end != kAbsent;
  return is_whole ? std::optional(columns) : std::nullopt;
}

/// TI's columns, wherever the row has its two addresses.
std::optional<Columns> columns_around_addresses(const SheetRow& row) {
  for (size_t index = 2; index + 1 < row.cells.size(); ++index) {
    if (is_hexadecimal(row.cells[index]) && is_hexadecimal(row.cells[index + 1])) {
      return Columns{index - 2, index - 1, index, index + 1, index + 2};
    }
  }
  return std::nullopt;
}

std::optional<Columns> columns_of(const std::vector<SheetRow>& rows) {
  for (const SheetRow& row : rows) {
    if (const auto columns = header_of(row)) return columns;
    if (const auto columns = columns_around_addresses(row)) return columns;
  }
  return std::nullopt;
}

class TableReader {
 public:
  TableReader(const Columns& columns, const std::string& path)
      : columns_(columns),
        detail_{.path = path,
                .type = std::string(kType),
                .sections = {{.name = "[functions]", .code = true}}} {}

  void read(const SheetRow& row) {
    row_ = &row;
    if (header_of(row) || is_total()) return;
    const bool has_numbers =
        starts_with_digit(cell(columns_.start)) || starts_with_digit(cell(columns_.end)) ||
        (starts_with_digit(cell(columns_.size)) && !cell(columns_.name).empty());
    if (!has_numbers && !has_rows_) return;  // a title, or a header in other words
    has_rows_ = true;
    if (row.is_cut) refuse("a quote is not closed");
    if (row.cells.size() == 1) {
      detail_.warnings.push_back(place() + " is no function's row, and is left out");
    } else {
      add_function();
    }
  }

  /// `ends_in_digit` is of the text, whose last number may then have lost some.
  SizeDetail finish(bool ends_in_digit) {
    std::vector<SizeItem>& items = detail_.items;
    // This says that instructions were counted.
    if (std::ranges::all_of(items, [](auto& item) { return item.instructions.has_value(); }))
      detail_.padding_instructions = 0;
    if (items.empty()) throw Error(quote(detail_.path) + " lists no functions", kRemedy);
    const bool is_cut = closing_row_ == nullptr || (closing_row_ == row_ && ends_in_digit &&
                                                    cell(columns_.instructions).empty());
    if (columns_.instructions != kAbsent && is_cut) detail_.guessed_totals = {"size"};
    if (!rest_.empty()) detail_.sections.push_back({.name = "[other]"});
    append(items, rest_);
    for (const SizeItem& item : items) detail_.sections[item.section].size += item.size;
    return std::move(detail_);
  }

 private:
  [[nodiscard]] std::string_view cell(size_t column) const {
    return column < row_->cells.size() ? std::string_view(row_->cells[column]) : "";
  }

  [[nodiscard]] std::string place() const {
    return "line " + std::to_string(row_->line) + " of " + quote(detail_.path);
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error(place() + ": " + problem, kRemedy);
  }

  [[nodiscard]] bool is_total() const {
    const std::string name = lower_case(cell(columns_.name));
    return cell(columns_.start).empty() && cell(columns_.end).empty() &&
           (name.empty() || contains(name, "total") || name.starts_with("sum"));
  }

  [[nodiscard]] uint64_t address(size_t column) const {
    const std::string_view text = cell(column);
    const auto value =
        is_hexadecimal(text) ? parse_number<uint64_t>(text.substr(2), 16) : std::nullopt;
    if (!value)
      refuse(text.empty() ? "an address is missing" : quote(text) + " is no address like 0x4ee0");
    return *value;
  }

  [[nodiscard]] uint64_t count(size_t column) const {
    constexpr uint64_t kMax = uint64_t{1} << 40U;
    const std::string_view text = cell(column);
    const std::optional<uint64_t> value =
        is_hexadecimal(text) ? parse_number<uint64_t>(text.substr(2), 16) : whole_number(text);
    if (text.empty()) refuse("the size is missing");
    if (!value || *value > kMax) refuse(quote(text) + " is no whole number of a function's size");
    return *value;
  }

  /// The addresses show whether the size is what it seems to be.
  uint64_t size_within(uint64_t extent) {
    const std::string_view text = cell(columns_.size);
    if (is_in_scientific_notation(text, extent)) return extent;
    const uint64_t size = count(columns_.size);
    // The end may be the last byte, and an address may count words of two.
    if (size == extent || size == extent + 1 || size == 2 * extent) return size;
    if (columns_.instructions == kAbsent &&
        whole_number(std::string(text) + "," + std::string(cell(columns_.size + 1))) == extent) {
      return extent;  // "1,234" without quotes
    }
    const std::string problem = "the size " + quote(text) + " is not the " + with_commas(extent) +
                                " from the start to the end";
    if (!parse_number<uint64_t>(text) || std::to_string(extent).starts_with(text)) refuse(problem);
    if (!std::exchange(has_mismatch_, true)) detail_.warnings.push_back(place() + ": " + problem);
    return size;
  }

  /// harness's own table sums all that is no function, in a row for each kind.
  void add_rest(const std::string& name) {
    for (const Kind kind : {Kind::Variable, Kind::Padding, Kind::Unattributed, Kind::Stack,
                            Kind::Heap, Kind::StackAndHeap}) {
      if (name != kind_label(kind)) continue;
      rest_.push_back({.kind = kind, .section = 1, .size = count(columns_.size)});
      if (kind == Kind::Unattributed) closing_row_ = row_;
    }
  }

  void add_function() {
    const std::string name(cell(columns_.name));
    const bool is_unnamed = name.starts_with("[function at ");
    if (columns_.instructions != kAbsent &&
        (name == "[functions]" || name == ".text" || contains(name, " more function") ||
         (cell(columns_.start).empty() && !name.starts_with('[')))) {
      throw Error(place() + ": this is no table of all functions",
                  "write it without --by and --top, or use --save");
    }
    if (name.starts_with('[') && !is_unnamed) return add_rest(name);
    if (name.empty()) refuse("the name is missing");
    if (name.ends_with('"')) refuse("a quote is closed that was not opened on this line");
    // A spreadsheet makes a date of "dec2", and an error of what it takes for a formula.
    if (starts_with_digit(name) || name.starts_with('#') || name == "TRUE" || name == "FALSE") {
      refuse(quote(name) + " is no function's name");
    }
    SizeItem item{.kind = SizeItem::Kind::Function,
                  .local = true,
                  .origin = origins_.index_of({.file = std::string(cell(columns_.file))}),
                  .address = address(columns_.start),
                  .symbol = is_unnamed ? "" : name.substr(0, name.find(" | "))};
    const uint64_t end = address(columns_.end);
    if (end < item.address) refuse("the function ends before it starts");
    item.size = size_within(end - item.address);
    if (!cell(columns_.instructions).empty()) item.instructions = count(columns_.instructions);
    // In an object all functions may start at 0, and in harness's table aliases have no rows.
    const auto [same, is_new] = extents_.try_emplace({item.address, end}, detail_.items.size());
    if (is_new || item.address == 0 || columns_.instructions != kAbsent) {
      detail_.items.push_back(std::move(item));
    } else {
      detail_.items[same->second].aliases.push_back(name);
    }
  }

  Columns columns_;
  SizeDetail detail_;
  std::vector<SizeItem> rest_;
  const SheetRow* row_ = nullptr;
  const SheetRow* closing_row_ = nullptr;
  OriginTable origins_{detail_.origins};
  std::map<std::pair<uint64_t, uint64_t>, size_t> extents_;
  bool has_rows_ = false;
  bool has_mismatch_ = false;
};

}  // namespace

bool is_function_table(std::string_view text) {
  constexpr size_t kSample = size_t{1} << 16U;
  return columns_of(read_sheet(text.substr(0, kSample))).has_value();
}

SizeDetail read_function_table(std::string_view text, const std::string& path) {
  const std::vector<SheetRow> rows = read_sheet(text);
  const std::optional<Columns> columns = columns_of(rows);
  if (!columns) {
    throw Error(quote(path) + " has no row of a name, a file, two addresses like 0x4ee0 and a size",
                kRemedy);
  }
  TableReader reader(*columns, path);
  for (const SheetRow& row : rows) reader.read(row);
  return reader.finish(starts_with_digit(text.substr(text.size() - 1)));
}

bool is_function_list(const SizeDetail& detail) { return detail.type == kType; }

bool has_only_functions(const SizeDetail& detail) {
  return is_function_list(detail) && detail.sections.size() == 1;
}

std::vector<Counter> totals_of_list() {
  std::vector<Counter> totals;
  for (const KnownCounter& total : {known::kText, known::kData, known::kBss, known::kFlash,
                                    known::kRam, known::kStaticInstructions}) {
    totals.push_back(unsupported(std::string(total.name), "a list of functions does not give it",
                                 "name the ELF file"));
  }
  return totals;
}

void check_division(const SizeDetail& list, const std::string& by) {
  if (by.empty() || by == "function" || by == "file") return;
  throw Error(quote(list.path) + " lists only functions, and cannot be shown by " + by,
              "use --by function or --by file, or give the ELF file");
}

}  // namespace harness
