#include "harness/analysis/size/map_inventory.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <map>

#include "harness/analysis/size/inventory.hpp"
#include "harness/analysis/size/layout.hpp"
#include "harness/analysis/size/libraries.hpp"
#include "harness/analysis/size/map_agreement.hpp"
#include "harness/analysis/size/map_items.hpp"
#include "harness/analysis/size/outside_areas.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/map/section_kind.hpp"
#include "harness/binary/reservations.hpp"
#include "harness/result/known_counters.hpp"

namespace harness {
namespace {

/// The names of partitions change from link to link.
std::string object_name(const MapObject& object) {
  return object.is_lto ? "[link-time optimisation]" : std::string(object.member);
}

Library library_of(const MapObject& object) {
  return library_of_input(object.archive.empty() ? object.path : object.archive);
}

std::vector<SizeRegion> regions_of(const LinkMap& map, const std::vector<SizeRegion>& given) {
  if (!given.empty()) return given;
  return transformed(map.regions, [](const MapRegion& region) {
    return SizeRegion{.name = std::string(region.name),
                      .origin = region.origin,
                      .length = region.length,
                      .read_only = region.allows('r') && !region.allows('w')};
  });
}

std::vector<Contribution> contributions_of(const LinkMap& map) {
  std::vector<Contribution> all;
  for (const MapSection& section : map.sections) {
    if (section.address == 0 && kind_by_name(section.name) == MapKind::Unloaded) continue;
    const std::string name(section.name);
    uint64_t next = section.address;
    const auto fill_to = [&](uint64_t end) {
      if (end != next) all.push_back({name, next, end - next, "", "", true});
    };
    for (const MapInput& input : section.inputs) {
      fill_to(input.address);
      const MapObject& object = map.objects[input.object];
      all.push_back({name, input.address, input.size,
                     input.object == kLinkerObject ? "" : object_name(object),
                     std::string(object.archive)});
      next = input.address + input.size;
    }
    fill_to(section.address + section.size);
  }
  return all;
}

std::string machine_of(std::string_view format) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kMachines = {
      {{"aarch64", "aarch64"},
       {"arm", "arm"},
       {"avr", "avr"},
       {"msp430", "msp430"},
       {"xtensa", "xtensa"},
       {"x86-64", "x86_64"},
       {"elf64-littleriscv", "riscv64"},
       {"riscv", "riscv32"}}};
  for (const auto& [part, machine] : kMachines) {
    if (contains(format, part)) return std::string(machine);
  }
  return "";
}

SizeSection section_of(const MapSection& section, MapKind kind) {
  const bool is_stored = kind != MapKind::Zeroed;
  return {.name = std::string(section.name),
          .address = section.address,
          .load_address = is_stored ? section.load_address : section.address,
          .size = section.size,
          .column = kind == MapKind::Data ? SizeColumn::Data
                    : is_stored           ? SizeColumn::Text
                                          : SizeColumn::Bss,
          .code = kind == MapKind::Code,
          .flash = is_stored,
          .ram = kind == MapKind::Data || !is_stored,
          .per_thread = section.name.starts_with(".tdata") || section.name.starts_with(".tbss")};
}

/// As an ELF file would have them, so they count from 1.
std::vector<Section> elf_sections(const SizeDetail& detail) {
  std::vector<Section> sections(1);
  for (const SizeSection& section : detail.sections) {
    sections.push_back(
        {.name = section.name,
         .index = static_cast<uint32_t>(sections.size()),
         .type = section.column == SizeColumn::Bss ? uint32_t{SHT_NOBITS} : SHT_PROGBITS,
         .flags = uint64_t{SHF_ALLOC} | (section.code ? SHF_EXECINSTR : SHF_WRITE) |
                  (section.per_thread ? SHF_TLS : 0),
         .address = section.address,
         .size = section.size});
  }
  return sections;
}

/// The stack and the heap, by the rules for an ELF file.
std::vector<Reservation> reservations_in(const LinkMap& map, const std::vector<Section>& sections,
                                         const SizeDetail& detail) {
  std::vector<Symbol> symbols;
  for (const MapSymbol& symbol : map.script_symbols) {
    symbols.push_back(
        {.name = symbol.name, .address = symbol.address, .section = Symbol::kAbsolute});
  }
  for (const SizeItem& item : detail.items) {
    if (item.kind != SizeItem::Kind::Variable) continue;
    symbols.push_back({.name = item.symbol,
                       .address = item.address,
                       .size = item.size,
                       .section = item.section + 1,
                       .type = STT_OBJECT});
  }
  return find_reservations(sections, symbols);
}

/// Cuts the area out of the bytes that have no name.
void reserve(const Reservation& area, std::vector<SizeItem>& items) {
  std::vector<SizeItem> cut;
  for (SizeItem& item : items) {
    const uint64_t end = item.address + item.size;
    const uint64_t first = std::max(item.address, area.address);
    const uint64_t last = std::min(end, area.address + area.size);
    if (item.section + 1 != area.section || first >= last) {
      cut.push_back(std::move(item));
      continue;
    }
    const auto add = [&](SizeItem part, uint64_t start, uint64_t stop) {
      part.address = start;
      part.size = stop - start;
      if (part.size != 0) cut.push_back(std::move(part));
    };
    add(item, item.address, first);
    add({.kind = kind_of(area), .section = item.section}, first, last);
    add(item, last, end);
  }
  items = std::move(cut);
}

void mark_guessed_totals(Doubt doubt, std::vector<std::string>& totals) {
  for (const KnownCounter& total : {known::kText, known::kData, known::kBss})
    add_once(totals, std::string(total.name));
  if (doubt == Doubt::Flash || doubt == Doubt::FlashAndRam)
    add_once(totals, std::string(known::kFlash.name));
  if (doubt == Doubt::Ram || doubt == Doubt::FlashAndRam)
    add_once(totals, std::string(known::kRam.name));
}

void say_what_is_unknown(const LinkMap& map, const std::vector<std::string>& guessed,
                         SizeDetail& detail) {
  std::vector<std::string>& warnings = detail.warnings;
  warnings.emplace_back(
      "a map alone holds no code and no flags: instructions are not counted, and what is text, "
      "data or bss follows from the names of sections; add the ELF file");
  if (!guessed.empty()) warnings.push_back("the map leaves it a guess that " + join(guessed, ", "));
  if (std::ranges::any_of(detail.items, &SizeItem::guessed)) {
    warnings.emplace_back(
        "where the map gives no size, a symbol is taken to reach to the next one, with any static "
        "symbols and padding between; -ffunction-sections and -fdata-sections make that exact");
  }
  if (std::ranges::any_of(map.objects, &MapObject::is_lto)) {
    warnings.emplace_back(
        "after link-time optimisation only the ELF file's DWARF names the sources");
  } else if (std::ranges::any_of(map.objects, &MapObject::is_temporary)) {
    warnings.emplace_back("some objects have temporary names; compile with -c and link after that");
  }
}

/// A stripped file's functions take the names that the map has at their addresses.
void name_functions(const LinkMap& map, SizeDetail& detail) {
  std::map<std::pair<std::string, uint64_t>, std::string> names;
  const SizeDetail mapped = map_inventory(map, {});
  for (const SizeItem& item : mapped.items) {
    if (item.kind != SizeItem::Kind::Function) continue;
    names.try_emplace({mapped.sections[item.section].name, item.address}, item.symbol);
  }
  for (SizeItem& item : detail.items) {
    if (item.kind != SizeItem::Kind::Function || !item.symbol.empty()) continue;
    const auto name = names.find({detail.sections[item.section].name, item.address});
    if (name != names.end()) item.symbol = name->second;
  }
}

}  // namespace

Owner owner_of(const MapObject& object) { return library_of(object).owner; }

SizeDetail mapped_inventory(const std::string& path, const LinkMap& map,
                            const std::vector<SizeRegion>& regions) {
  check_agreement(map, path);
  SizeDetail detail = take_inventory(path, {regions_of(map, regions), contributions_of(map)});
  if (detail.stripped) name_functions(map, detail);
  return detail;
}

SizeDetail map_inventory(const LinkMap& map, const std::vector<SizeRegion>& regions) {
  SizeDetail detail{.path = map.path,
                    .type = "map",
                    .machine = machine_of(map.format),
                    .regions = regions_of(map, regions)};
  // An origin has the number of its object, and the linker's is that of which nothing is known.
  for (ObjectId id = kLinkerObject + 1; id < map.objects.size(); ++id) {
    const MapObject& object = map.objects[id];
    const Library library = library_of(object);
    const std::string_view archive = path_tail(object.archive);
    detail.origins.push_back({.object = object_name(object),
                              .library = std::string(archive.empty() ? library.name : archive),
                              .owner = library.owner});
  }
  const std::vector<InferredKind> kinds = infer_kinds(map);
  std::vector<std::string> guessed;
  std::vector<Section> unloaded;
  MapItems items(map, detail);
  for (size_t index = 0; index < kinds.size(); ++index) {
    const MapSection& section = map.sections[index];
    if (kinds[index].kind == MapKind::Unloaded) {
      unloaded.push_back({.name = section.name, .address = section.address, .size = section.size});
    }
    if (section.size == 0 || kinds[index].kind == MapKind::Unloaded) continue;
    detail.sections.push_back(section_of(section, kinds[index].kind));
    items.add(section);
    if (kinds[index].doubt != Doubt::None) {
      mark_guessed_totals(kinds[index].doubt, detail.guessed_totals);
      guessed.push_back(quote(section.name) + " is " +
                        std::string(to_string(detail.sections.back().column)));
    }
  }
  std::vector<Section> sections = elf_sections(detail);
  sections.insert(sections.end(), unloaded.begin(), unloaded.end());
  const std::vector<Reservation> areas = reservations_in(map, sections, detail);
  for (const Reservation& area : areas) reserve(area, detail.items);
  count_outside_areas(sections, areas, detail);
  say_what_is_unknown(map, guessed, detail);
  assign_by_names(detail);
  place_sections(detail);
  return detail;
}

}  // namespace harness
