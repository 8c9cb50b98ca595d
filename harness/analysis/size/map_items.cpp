#include "harness/analysis/size/map_items.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "harness/base/text.hpp"
#include "harness/binary/map/section_kind.hpp"

namespace harness {
namespace {

using Kind = SizeItem::Kind;

/// The longest of a family first.
constexpr auto kPrefixes = std::to_array<std::string_view>(
    {".text.startup", ".text.unlikely", ".text.hot", ".text.exit", ".text.split", ".text",
     ".data.rel.ro.local", ".data.rel.ro", ".data.rel.local", ".data.rel", ".data", ".sdata",
     ".tdata", ".rodata", ".srodata", ".bss", ".sbss", ".tbss"});

/// Strings and constants that the linker merges: "main.str1.4", "cst8".
bool is_pool(std::string_view name) {
  const auto has = [&](std::string_view word) {
    const size_t position = name.rfind(word);
    return position != std::string_view::npos && (position == 0 || name[position - 1] == '.') &&
           name.size() > position + word.size() &&
           name.find_first_not_of("0123456789.", position + word.size()) == std::string_view::npos;
  };
  return (has("str") && contains(name.substr(name.rfind("str")), ".") &&
          !name.starts_with("str.")) ||
         has("cst") || name.starts_with('.');
}

/// Of symbols at one address: the largest, then the one that a programmer would have written.
SizeItem item_of(std::span<const MapSymbol> symbols, std::string_view named) {
  const auto rank = [&](const MapSymbol& symbol) {
    return std::tuple(~symbol.size.value_or(0), symbol.name != named,
                      symbol.name.find_first_not_of('_'), symbol.name.size(), symbol.name);
  };
  const MapSymbol& best = *std::ranges::min_element(symbols, {}, rank);
  SizeItem item{.size = best.size.value_or(0), .symbol = std::string(best.name)};
  for (const MapSymbol& symbol : symbols) {
    if (symbol.name != best.name && symbol.size == best.size)
      item.aliases.emplace_back(symbol.name);
  }
  return item;
}

}  // namespace

std::string_view symbol_in_name(std::string_view input) {
  for (const std::string_view prefix : kPrefixes) {
    if (input == prefix) return "";
    if (!input.starts_with(prefix) || input[prefix.size()] != '.') continue;
    const std::string_view name = input.substr(prefix.size() + 1);
    return is_pool(name) ? "" : name;
  }
  return "";
}

MapItems::MapItems(const LinkMap& map, SizeDetail& detail) : map_(map), detail_(detail) {
  for (const MapSection& section : map.sections) {
    for (const MapInput& input : section.inputs) {
      if (input.name.starts_with(".text."))
        functions_.emplace(input.object, symbol_in_name(input.name));
    }
  }
}

void MapItems::add(const MapSection& section) {
  if (detail_.sections.back().per_thread && !thread_block_) thread_block_ = section.address;
  next_ = section.address;
  for (const MapInput& input : section.inputs) {
    add_until(input.address, {.kind = Kind::Padding});
    add_input(input);
  }
  add_until(section.address + section.size,
            {.kind = section.inputs.empty() ? Kind::Unattributed : Kind::Padding});
}

void MapItems::add_input(const MapInput& input) {
  const std::optional<MapKind> named = kind_by_name(input.name);
  const bool is_code = named ? named == MapKind::Code : detail_.sections.back().code;
  const Kind kind = is_code ? Kind::Function : Kind::Variable;
  const uint64_t end = input.address + input.size;
  const std::string_view symbol = symbol_in_name(input.name);
  // What GNU ld shows in its own tables are symbols of other files.
  if (input.object != kLinkerObject && !input.symbols.empty()) {
    add_symbols(input, kind);
  } else if (map_.linker == LinkMap::Linker::Gnu && input.object != kLinkerObject &&
             !symbol.empty() && (is_code || !functions_.contains({input.object, symbol}))) {
    // A function's jump tables are in a section of its name, and are no variable.
    add_until(end,
              {.kind = kind, .local = true, .origin = input.object, .symbol = std::string(symbol)});
  }
  add_until(end, {.origin = input.object});
}

void MapItems::add_symbols(const MapInput& input, Kind kind) {
  // lld gives a thread's variables by their offset.
  const bool is_offset = map_.linker == LinkMap::Linker::Lld && detail_.sections.back().per_thread;
  const uint64_t base = (is_offset ? thread_block_.value_or(0) : 0) - input.address;
  const auto offset_of = [&](const MapSymbol& symbol) { return base + symbol.address; };
  const std::string_view named = symbol_in_name(input.name);
  const std::span<const MapSymbol> symbols = input.symbols;
  for (size_t first = 0, last = 0; first < symbols.size(); first = last) {
    const uint64_t start = offset_of(symbols[first]);
    while (last < symbols.size() && offset_of(symbols[last]) == start) ++last;
    if (start >= input.size) continue;
    SizeItem item = item_of(symbols.subspan(first, last - first), named);
    const uint64_t next = last < symbols.size() ? offset_of(symbols[last]) : input.size;
    uint64_t end = start + std::min(item.size, input.size - start);
    if (item.size == 0) {
      if (symbols[first].size && (kind == Kind::Variable || input.address + start < next_))
        continue;
      end = std::min(next, input.size);
      item.guessed = named.empty() || start != 0 || end != input.size;
    }
    add_until(input.address + start, {.origin = input.object});
    item.kind = kind;
    item.origin = input.object;
    add_until(input.address + end, std::move(item));
  }
}

void MapItems::add_until(uint64_t end, SizeItem item) {
  const uint64_t start = detail_.sections.back().address;
  if (end - start <= next_ - start) return;
  item.section = static_cast<uint32_t>(detail_.sections.size() - 1);
  item.address = next_;
  item.size = end - next_;
  detail_.items.push_back(std::move(item));
  next_ = end;
}

}  // namespace harness
