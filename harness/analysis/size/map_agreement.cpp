#include "harness/analysis/size/map_agreement.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_input.hpp"
#include "harness/binary/elf_tables.hpp"
#include "harness/binary/map/section_kind.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

std::string difference_in(const Section& section, const MapSection& mapped) {
  const std::string name = quote(section.name);
  if (mapped.size != section.size) {
    return fmt::format("{} has {} in the map and {} in the file", name, plural(mapped.size, "byte"),
                       with_commas(section.size));
  }
  if (mapped.address != section.address) {
    return fmt::format("{} is at {:#x} in the map and at {:#x} in the file", name, mapped.address,
                       section.address);
  }
  if (section.has_contents() && mapped.load_address != section.load_address) {
    return fmt::format("{} is loaded at {:#x} in the map and at {:#x} in the file", name,
                       mapped.load_address, section.load_address);
  }
  return "";
}

std::string difference_in_sections(const LinkMap& map, const std::vector<Section>& sections) {
  std::unordered_multimap<std::string_view, const MapSection*> mapped;
  for (const MapSection& section : map.sections) {
    if (section.size != 0) mapped.emplace(section.name, &section);
  }
  std::unordered_set<std::string_view> names;
  for (const Section& section : sections) {
    if (section.size != 0) names.insert(section.name);
    if (!section.allocated() || section.size == 0) continue;
    std::string difference = "the map lacks the section " + quote(section.name);
    for (auto [each, end] = mapped.equal_range(section.name); each != end; ++each) {
      if (!difference.empty()) difference = difference_in(section, *each->second);
    }
    if (!difference.empty()) return difference;
  }
  const std::vector<InferredKind> kinds = infer_kinds(map);
  for (size_t index = 0; index < kinds.size(); ++index) {
    const MapSection& section = map.sections[index];
    // strip may have removed what is not loaded.
    const bool may_be_gone = kinds[index].kind == MapKind::Unloaded ||
                             (section.address == 0 && kinds[index].doubt != Doubt::None);
    if (section.size != 0 && !may_be_gone && !names.contains(section.name)) {
      return "the file lacks the section " + quote(section.name);
    }
  }
  return "";
}

/// Two builds may differ only in the order or the names of their functions.
std::string difference_in_symbols(const LinkMap& map, const std::vector<Symbol>& symbols) {
  std::unordered_multimap<std::string_view, uint64_t> mapped;
  for (const MapSection& section : map.sections) {
    for (const MapInput& input : section.inputs) {
      for (const MapSymbol& symbol : input.symbols) {
        mapped.emplace(symbol.name.substr(0, symbol.name.find('@')), symbol.address);
      }
    }
  }
  for (const Symbol& symbol : symbols) {
    const bool is_function = symbol.type == STT_FUNC;
    if ((!is_function && symbol.type != STT_OBJECT) || symbol.binding != STB_GLOBAL ||
        symbol.size == 0 || symbol.section == SHN_UNDEF || symbol.section == Symbol::kAbsolute) {
      continue;
    }
    auto same = mapped.equal_range(symbol.name);
    // The linker's demangler need not spell a name as ours does.
    const bool is_mangled = symbol.name.starts_with("_Z") || symbol.name.starts_with("_R");
    if (same.first == same.second && is_mangled) same = mapped.equal_range(demangle(symbol.name));
    if (same.first == same.second) {
      if (is_function && !is_mangled && !symbol.name.starts_with('_')) {
        return "the map lacks the function " + quote(symbol.name);
      }
      continue;
    }
    const uint64_t thumb = symbol.thumb ? 1 : 0;
    if (std::none_of(same.first, same.second,
                     [&](const auto& each) { return (each.second & ~thumb) == symbol.address; })) {
      return fmt::format("{} is at {:#x} in the map and at {:#x} in the file",
                         quote(demangle(symbol.name)), same.first->second, symbol.address);
    }
  }
  return "";
}

}  // namespace

void check_agreement(const LinkMap& map, const std::string& path) {
  const ElfFile elf = open_elf(path);
  if (elf.type() == ET_REL) {
    throw Error(quote(path) + " is an object, which has no addresses to match with a map",
                "give the linked program, or leave out --map");
  }
  std::string difference = difference_in_sections(map, sections_of(elf));
  if (difference.empty()) difference = difference_in_symbols(map, symbols_of(elf));
  if (difference.empty()) return;
  throw Error(quote(map.path) + " is not the map of " + quote(path) + ": " + difference,
              "give the map that the same link wrote");
}

}  // namespace harness
