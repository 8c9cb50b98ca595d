// Each line is "VMA LMA Size Align" and a text, whose indentation says what it is.
#include <array>

#include "harness/base/text.hpp"
#include "harness/binary/map/map_builder.hpp"

namespace harness {
namespace {

constexpr size_t kIndent = 8;

struct Row {
  uint64_t address;
  uint64_t load_address;
  uint64_t size;
  size_t depth;  ///< 0 for an output section, 1 for an input and 2 for a symbol
  std::string_view text;
};

std::optional<Row> row_of(std::string_view line) {
  std::array<uint64_t, 4> numbers{};
  for (uint64_t& number : numbers) {
    const std::optional<uint64_t> value = parse_number<uint64_t>(take_word(line), 16);
    if (!value) return std::nullopt;
    number = *value;
  }
  const size_t spaces = line.find_first_not_of(' ');
  if (spaces == std::string_view::npos) return std::nullopt;
  return Row{numbers[0], numbers[1], numbers[2], spaces / kIndent, line.substr(spaces)};
}

/// The map shows where an assignment stands, which is its value only if that is the location.
void add_assignment(const Row& row, LinkMap& map) {
  const size_t equals = row.text.find(" = ");
  if (equals == std::string_view::npos || row.text.starts_with(". ")) return;
  const std::string_view value = row.text.substr(equals + 3);
  if (value != "." && value != ". )") return;
  const std::string_view left = row.text.substr(0, equals);
  map.script_symbols.push_back({left.substr(left.find_last_of("( ") + 1), row.address});
}

void add_input(const Row& row, MapBuilder& builder) {
  const size_t colon = row.text.rfind(":(");
  if (colon != std::string_view::npos && row.text.ends_with(')')) {
    const std::string_view name = row.text.substr(colon + 2, row.text.size() - colon - 3);
    builder.add_input({name.substr(0, name.find("+0x")), row.address, row.size,
                       builder.object(row.text.substr(0, colon))});
  } else if (contains(row.text, "=")) {
    add_assignment(row, builder.map());
  } else {
    builder.add_input({"", row.address, row.size});  // LONG(...) and its like
  }
}

/// `in_thumb` follows ARM's mapping symbols: only in Thumb code is an odd address one too high.
void add_symbol(const Row& row, MapSection& section, bool& in_thumb) {
  if (row.text.starts_with('$')) {
    in_thumb = row.text.starts_with("$t");
  } else if (!section.inputs.empty() && !row.text.starts_with(".L")) {
    const uint64_t address = in_thumb ? row.address & ~uint64_t{1} : row.address;
    section.inputs.back().symbols.push_back({row.text, address, row.size});
  }
}

}  // namespace

bool read_lld_map(std::string_view text, MapBuilder& builder) {
  LinkMap& map = builder.map();
  bool is_whole = false;
  bool in_thumb = false;
  bool in_cross_references = false;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.empty()) continue;
    if (in_cross_references) {
      builder.add_cross_reference(line);
      continue;
    }
    const std::optional<Row> row = row_of(line);
    if (!row) {
      in_cross_references = line.starts_with("Symbol  ");
    } else if (row->depth == 0 && contains(row->text, " ")) {
      add_assignment(*row, map);
    } else if (row->depth == 0) {
      map.sections.push_back({row->text, row->address, row->load_address, row->size});
      is_whole = is_whole || row->text == ".shstrtab";
    } else if (!map.sections.empty() && row->depth == 1) {
      add_input(*row, builder);
      in_thumb = false;
    } else if (!map.sections.empty()) {
      add_symbol(*row, map.sections.back(), in_thumb);
    }
  }
  return is_whole;
}

bool is_lld_map_line(std::string_view line) {
  const std::optional<Row> row = row_of(line);
  return row && row->depth == 1 && contains(row->text, ":(");
}

}  // namespace harness
