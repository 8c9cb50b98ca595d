#include "harness/binary/function_table.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <unordered_map>

#include "harness/binary/elf_tables.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {

FunctionTable::FunctionTable(const std::vector<CodeSymbol>& symbols,
                             const std::vector<AddressRange>& indexed, bool index_merges) {
  std::unordered_map<std::string_view, uint64_t> addresses;
  for (const CodeSymbol& symbol : symbols) addresses.emplace(symbol.name, symbol.address);

  std::set<uint64_t> labels;
  for (const CodeSymbol& symbol : symbols) {
    if (symbol.size == 0) {
      labels.insert(symbol.address);
      continue;
    }
    Extent& extent = extents_[symbol.address];
    extent = {symbol.address, std::max(extent.end, symbol.address + symbol.size), symbol.address};
    if (clone_kind(symbol.name) != CloneKind::Cold) continue;
    const auto hot =
        addresses.find(std::string_view(symbol.name).substr(0, symbol.name.rfind(".cold")));
    if (hot != addresses.end()) extent.function = hot->second;
  }
  for (const AddressRange& range : indexed) fill_gap(range.start, range.end, !index_merges);
  for (auto label = labels.begin(); label != labels.end(); ++label) {
    fill_gap(*label, std::next(label) != labels.end() ? *std::next(label) : UINT64_MAX, false);
  }
}

void FunctionTable::mark_stubs(const ElfFile& elf, const std::vector<CodeSymbol>& symbols) {
  for (const CodeSymbol& symbol : symbols) {
    const auto extent = extents_.find(symbol.address);
    if (extent != extents_.end() && is_veneer(symbol.name)) extent->second.is_stub = true;
  }
  uint64_t first_table = 0;
  for (const Section& section : sections_of(elf)) {
    const bool is_table = section.name.starts_with(".plt") || section.name == ".iplt";
    const uint64_t end = section.address + section.size;
    if (!is_table || !section.executable() || end <= section.address) continue;
    const auto next =
        extents_.erase(extents_.lower_bound(section.address), extents_.lower_bound(end));
    if (next != extents_.begin()) {
      Extent& before = std::prev(next)->second;
      before.end = std::min(before.end, section.address);
    }
    if (first_table == 0) first_table = section.address;
    extents_[section.address] = {section.address, end, first_table, false, true};
  }
}

void FunctionTable::fill_gap(uint64_t start, uint64_t end, bool is_sure) {
  if (start >= end || find(start) != nullptr) return;
  if (const auto next = extents_.upper_bound(start); next != extents_.end()) {
    end = std::min(end, next->first);
  }
  extents_[start] = {start, end, start, is_sure};
}

const FunctionTable::Extent* FunctionTable::find(uint64_t address) const {
  auto extent = extents_.upper_bound(address);
  if (extent == extents_.begin()) return nullptr;
  --extent;
  return address < extent->second.end ? &extent->second : nullptr;
}

}  // namespace harness
