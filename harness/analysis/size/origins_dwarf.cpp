// The sources of items, where DWARF names them.

#include <elf.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "harness/analysis/size/libraries.hpp"
#include "harness/analysis/size/origins.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

bool has_name(const SizeItem& item, std::string_view name) {
  const auto fits = [&](std::string_view symbol) {
    return parent_symbol(symbol) == name || (symbol.starts_with("_Z") && contains(symbol, name));
  };
  return !name.empty() && (fits(item.symbol) || std::ranges::any_of(item.aliases, fits));
}

/// Gives items the sources that DWARF names. Two files that have one brief name get their full
/// ones.
class SourceTable {
 public:
  void note(SizeItem& item, const SourcePath& unit, const SourcePath& file) {
    if (file.name.empty() || file.name.ends_with("<artificial>")) return;
    const auto [found, is_new] = indices_.try_emplace(
        {unit.name.data(), file.name.data(), file.folder.data()}, sources_.size());
    if (is_new) {
      Source source{file.brief(), file.full(), library_of_source(unit.full())};
      // A template belongs to who instantiated it, but a header of an SDK or harness to its maker.
      if (source.library.owner == Owner::User) source.library = library_of_source(source.full);
      const bool is_user = source.library.owner == Owner::User;
      // A library's sources are far from where it was built: ../../../../newlib/libc/stdio/puts.c
      while (!is_user && source.brief.starts_with("../")) source.brief.erase(0, 3);
      if (is_user) meanings_[source.brief].insert(source.full);
      sources_.push_back(std::move(source));
    }
    notes_[&item] = found->second;
  }

  [[nodiscard]] bool knows(SizeItem& item) const { return notes_.contains(&item); }

  void apply(OriginTable& origins) {
    std::vector<uint32_t> indices;
    indices.reserve(sources_.size());
    for (const Source& source : sources_) {
      const bool is_user = source.library.owner == Owner::User;
      indices.push_back(origins.index_of(
          {.file = is_user && meanings_[source.brief].size() > 1 ? source.full : source.brief,
           .library = std::string(source.library.name),
           .owner = source.library.owner}));
    }
    for (const auto& [item, source] : notes_) item->origin = indices[source];
  }

 private:
  struct Source {
    std::string brief;
    std::string full;
    Library library;
  };

  std::vector<Source> sources_;
  std::map<std::tuple<const char*, const char*, const char*>, size_t> indices_;
  std::map<std::string, std::set<std::string>> meanings_;
  std::unordered_map<SizeItem*, size_t> notes_;
};

}  // namespace

void attribute_by_dwarf(const DebugInfo& debug, const ObjectContents& contents, bool with_inlined,
                        std::span<SizeItem> items, OriginTable& origins) {
  std::unordered_multimap<uint64_t, SizeItem*> at;
  for (SizeItem& item : items) {
    if (is_symbol(item)) at.emplace(item.address, &item);
  }
  const uint64_t thumb_bit = contents.elf.machine() == EM_ARM ? 1 : 0;
  const auto is_named_at = [&](const DebugInfo::Definition& definition) {
    const auto [first, last] = at.equal_range(definition.address);
    return std::any_of(first, last, [&](const auto& each) {
      return contents.sections[each.second->section].per_thread() &&
             has_name(*each.second, definition.symbol);
    });
  };
  SourceTable table;
  debug.for_each_definition(with_inlined, [&](const DebugInfo::Definition& definition) {
    // With split DWARF, GCC gives a thread-local variable's address in place of its offset.
    const bool is_offset = definition.per_thread && !is_named_at(definition);
    const uint64_t address = definition.address + (is_offset ? contents.thread_block : 0);
    auto [first, last] = at.equal_range(address);
    if (first == last) std::tie(first, last) = at.equal_range(address & ~thumb_bit);
    // Overlays share addresses, and so does all that the linker discarded.
    const bool is_ambiguous = definition.address <= 1 || std::distance(first, last) > 1;
    for (; first != last; ++first) {
      SizeItem& item = *first->second;
      const bool is_its_name = has_name(item, definition.symbol);
      if (!is_its_name && (is_ambiguous || table.knows(item))) continue;
      table.note(item, definition.unit, definition.file);
      item.line = definition.line;
      item.inlined.clear();
      for (const auto& [symbol, size] : definition.inlined) {
        item.inlined.push_back({std::string(symbol), size});
      }
    }
  });
  for (SizeItem& item : items) {
    if (!is_symbol(item) || table.knows(item)) continue;
    if (const auto* range = debug.unit_at(item.address)) table.note(item, range->unit, range->unit);
  }
  table.apply(origins);
}

}  // namespace harness
