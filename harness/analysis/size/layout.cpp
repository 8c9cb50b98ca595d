#include "harness/analysis/size/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "harness/analysis/size/memory_kind.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

/// More than any alignment between sections, and less than the distance between two memories.
constexpr uint64_t kGapBetweenMemories = 256 * 1024;

/// Where a section runs, or where it is stored if that is elsewhere.
struct Placement {
  uint64_t start = 0;
  uint64_t end = 0;
  size_t section = 0;
  bool is_image = false;
  MemoryKind kind = MemoryKind::Unknown;  ///< by the chip's conventions
  size_t region = 0;
};

bool is_copied(const SizeSection& section) {
  return section.flash && section.load_address != section.address;
}

bool is_stack(const SizeItem& item) {
  return item.kind == SizeItem::Kind::Stack || item.kind == SizeItem::Kind::StackAndHeap;
}

/// `.tbss` only describes each thread's block: the next section starts at its address.
bool takes_addresses(const SizeSection& section) {
  return section.size > 0 && (section.flash || !section.per_thread);
}

/// Compilers mark these writable for a dynamic loader's sake; firmware leaves them in flash.
bool is_loader_table(std::string_view name) {
  return contains_any(name, {"init_array", "fini_array", ".ctors", ".dtors", ".got", ".jcr",
                             ".rel.ro", ".eh_frame", ".tm_"});
}

/// armlink compresses the first values of variables. The zeroed ones of the same region follow in a
/// section of the same name, where the others end once they are unpacked.
uint64_t end_when_running(const std::vector<SizeSection>& sections, size_t index) {
  const SizeSection& section = sections[index];
  const uint64_t end = section.address + section.size;
  if (index + 1 == sections.size() || !is_copied(section)) return end;
  const SizeSection& next = sections[index + 1];
  return next.name == section.name && !next.flash ? std::max(end, next.address) : end;
}

std::vector<Placement> placements_of(const SizeDetail& detail) {
  std::vector<Placement> placements;
  for (size_t index = 0; index < detail.sections.size(); ++index) {
    const SizeSection& section = detail.sections[index];
    if (!takes_addresses(section)) continue;
    placements.push_back({section.address, end_when_running(detail.sections, index), index, false,
                          memory_of(section, detail.machine)});
    if (is_copied(section)) {
      placements.push_back(
          {section.load_address, section.load_address + section.size, index, true});
    }
  }
  std::ranges::stable_sort(placements, {}, &Placement::start);
  return placements;
}

/// The smallest of the declared regions that hold a place. An ESP32 has flash and external RAM at
/// the same addresses.
std::optional<size_t> region_at(const std::vector<SizeRegion>& regions,
                                const Placement& placement) {
  const auto rank = [&](size_t index) {
    return std::pair(regions[index].length,
                     regions[index].read_only == (placement.kind == MemoryKind::Ram));
  };
  std::optional<size_t> best;
  for (size_t index = 0; index < regions.size() && regions[index].length; ++index) {
    if (placement.start - regions[index].origin >= regions[index].length.value_or(0)) continue;
    if (!best || rank(index) < rank(*best)) best = index;
  }
  return best;
}

/// Places come in the order of their addresses.
void occupy(SizeRegion& region, const Placement& placement) {
  constexpr uint64_t kMaxAlignment = 256;
  const uint64_t reached = region.origin + region.used + region.gaps;
  if (placement.end <= reached) return;
  const uint64_t gap = std::max(placement.start, reached) - reached;
  const uint64_t alignment = std::min(placement.start & (~placement.start + 1), kMaxAlignment);
  const uint64_t free = region.used > 0 && gap < alignment ? 0 : gap;
  region.gaps += free;
  region.used += placement.end - reached - free;
}

/// Returns the kind that conventions give each region.
std::vector<MemoryKind> assign_regions(std::vector<Placement>& placements,
                                       std::vector<SizeRegion>& regions) {
  std::erase_if(regions, [](const SizeRegion& region) { return !region.length; });
  for (SizeRegion& region : regions) region.used = region.gaps = 0;
  std::vector<MemoryKind> kinds(regions.size());
  const auto extends_last = [&](const Placement& placement) {
    if (regions.empty() || regions.back().length) return false;
    const SizeRegion& last = regions.back();
    return placement.start - last.origin <= last.used + last.gaps + kGapBetweenMemories &&
           (placement.kind == kinds.back() ||
            std::min(placement.kind, kinds.back()) == MemoryKind::Unknown);
  };
  for (Placement& placement : placements) {
    const std::optional<size_t> declared = region_at(regions, placement);
    if (!declared && !extends_last(placement)) {
      regions.push_back({.origin = placement.start});
      kinds.push_back(MemoryKind::Unknown);
    }
    placement.region = declared.value_or(regions.size() - 1);
    if (kinds[placement.region] == MemoryKind::Unknown) kinds[placement.region] = placement.kind;
    occupy(regions[placement.region], placement);
  }
  return kinds;
}

/// What lies in a region.
struct Contents {
  bool variables = false;  // .data, .bss or the stack itself
  bool copies = false;     // of sections that are stored in another place
  bool changing = false;   // something else that may be written when the program runs
  bool images = false;     // of sections that run in another place
  bool code = false;       // that runs where it is stored
  bool eeprom = true;      // nothing but a section of that name
};

std::vector<Contents> contents_of(const std::vector<Placement>& placements,
                                  const SizeDetail& detail) {
  std::vector<Contents> all(detail.regions.size());
  std::map<size_t, size_t> runs_in;
  for (const Placement& placement : placements) {
    if (!placement.is_image) runs_in[placement.section] = placement.region;
  }
  // Code that is copied goes to RAM, unless all of it only has two addresses, as in a kernel.
  const bool runs_in_place = std::ranges::any_of(
      detail.sections, [](const SizeSection& each) { return each.code && !is_copied(each); });
  for (const Placement& placement : placements) {
    const SizeSection& section = detail.sections[placement.section];
    Contents& contents = all[placement.region];
    contents.eeprom &= section.name == ".eeprom" && !placement.is_image;
    if (placement.is_image) {
      contents.images |= runs_in[placement.section] != placement.region;
    } else if (!is_placeholder(section)) {
      const bool is_copy = runs_in_place && is_copied(section);
      contents.variables |= section.name == ".data" || section.name == ".bss";
      contents.copies |= is_copy;
      contents.changing |= !section.flash || (section.ram && !is_loader_table(section.name));
      contents.code |= section.code && section.flash && !is_copy;
    }
  }
  for (const SizeItem& item : detail.items) {
    const auto placement = is_stack(item) ? runs_in.find(item.section) : runs_in.end();
    if (placement != runs_in.end()) all[placement->second].variables = true;
  }
  return all;
}

/// Code that runs in place apart from the variables is in flash, whatever lies beside it.
MemoryKind kind_by_contents(const SizeRegion& region, const Contents& contents,
                            bool has_variables) {
  if (contents.variables) return MemoryKind::Ram;
  const MemoryKind declared = memory_of(region);
  if (declared == MemoryKind::Eeprom) return declared;
  if (!region.length && contents.eeprom) return MemoryKind::Eeprom;
  if (contents.images) return declared == MemoryKind::Ram ? declared : MemoryKind::Flash;
  if (contents.copies) return MemoryKind::Ram;
  if (declared != MemoryKind::Unknown) return declared;
  return contents.changing && !(contents.code && has_variables) ? MemoryKind::Ram
                                                                : MemoryKind::Flash;
}

void name_regions(std::vector<SizeRegion>& regions, const std::vector<MemoryKind>& kinds,
                  bool ram_holds_all) {
  constexpr std::array<std::string_view, 5> kNames = {"memory", "flash", "RAM", "EEPROM", "fuses"};
  std::array<int, kNames.size()> counts{};
  for (size_t index = 0; index < regions.size(); ++index) {
    if (regions[index].length) continue;
    const bool is_plain = kinds[index] == MemoryKind::Ram && ram_holds_all;
    const size_t kind = is_plain ? 0 : static_cast<size_t>(kinds[index]);
    const int number = ++counts.at(kind);
    regions[index].name =
        std::string(kNames.at(kind)) + (number > 1 ? fmt::format(" {}", number) : "");
  }
}

/// No gap helps a region whose last section ends beyond it. One that has two names is as full under
/// each.
void finish_regions(SizeDetail& detail) {
  const auto extent = [](const SizeRegion& region) {
    return std::tuple(region.origin, region.length, region.read_only);
  };
  for (SizeRegion& region : detail.regions) {
    const SizeRegion& first = *std::ranges::find(detail.regions, extent(region), extent);
    region.used = first.used;
    region.gaps = first.gaps;
    if (!region.length || region.used + region.gaps <= *region.length) continue;
    region.used += std::exchange(region.gaps, 0);
    detail.warnings.push_back(fmt::format("region {} is overfull by {}", quote(region.name),
                                          plural(region.used - *region.length, "byte")));
  }
}

/// A raw image reaches from the lowest load address to the highest, and all between is filled.
void warn_of_huge_image(SizeDetail& detail) {
  std::vector<const SizeSection*> stored;
  for (const SizeSection& section : detail.sections) {
    if (section.flash && section.size > 0) stored.push_back(&section);
  }
  std::ranges::sort(stored, {}, &SizeSection::load_address);
  if (stored.empty()) return;
  const SizeSection* culprit = nullptr;
  uint64_t widest = kGapBetweenMemories;
  uint64_t end = stored.front()->load_address;
  uint64_t bytes = 0;
  for (size_t index = 0; index < stored.size(); ++index) {
    const SizeSection* const section = stored[index];
    if (section->load_address > end && section->load_address - end > widest) {
      widest = section->load_address - end;
      const SizeSection* const below = stored[index - 1];
      culprit = below->ram && !is_copied(*below) && !section->ram ? below : section;
    }
    end = std::max(end, section->load_address + section->size);
    bytes += section->size;
  }
  if (culprit == nullptr || widest < bytes) return;
  detail.warnings.push_back(fmt::format(
      "a .bin of this file would take {} for {} of contents, because section {} is stored at "
      "{:#x}, far from the rest; {}",
      plural(end - stored.front()->load_address, "byte"), with_commas(bytes), quote(culprit->name),
      culprit->load_address,
      culprit->ram ? "mark it (NOLOAD) in the linker script, or store it in flash with AT>"
                   : "make an Intel HEX file instead, or one .bin for each memory"));
}

}  // namespace

bool is_hosted(const SizeDetail& detail) {
  return std::ranges::any_of(detail.sections, [](const SizeSection& each) {
    return each.name == ".interp" || each.name == ".dynamic" || each.name == ".note.ABI-tag";
  });
}

void place_sections(SizeDetail& detail) {
  for (SizeSection& section : detail.sections)
    section.ram = (section.ram || !section.flash) && !is_placeholder(section);
  const bool hosted = is_hosted(detail);
  if (!is_linked(detail) || (hosted && detail.regions.empty())) return;
  // Without a sign that it is firmware, a file may be for a system that maps its code.
  bool is_firmware = !detail.regions.empty() || std::ranges::any_of(detail.items, is_stack);
  std::vector<Placement> placements = placements_of(detail);
  // A placeholder takes room from a declared region, but no memory.
  std::erase_if(placements, [&](const Placement& placement) {
    return is_placeholder(detail.sections[placement.section]) &&
           !region_at(detail.regions, placement);
  });
  std::vector<MemoryKind> kinds = assign_regions(placements, detail.regions);
  const std::vector<Contents> contents = contents_of(placements, detail);
  const bool has_variables = std::ranges::any_of(contents, &Contents::variables);
  bool has_flash = false;
  for (size_t index = 0; index < kinds.size(); ++index) {
    is_firmware |= kinds[index] != MemoryKind::Unknown;
    if (kinds[index] == MemoryKind::Unknown)
      kinds[index] = kind_by_contents(detail.regions[index], contents[index], has_variables);
    if (kinds[index] != MemoryKind::Flash) continue;
    has_flash |= contents[index].code || contents[index].images;
    is_firmware |= contents[index].code;
  }
  name_regions(detail.regions, kinds, !has_flash && !is_firmware);
  finish_regions(detail);
  if (hosted) return;
  bool has_boot_loader = false;
  for (const Placement& placement : placements) {
    if (placement.is_image) continue;
    SizeSection& section = detail.sections[placement.section];
    const MemoryKind kind =
        placement.kind != MemoryKind::Unknown ? placement.kind : kinds[placement.region];
    has_boot_loader |= placement.kind == MemoryKind::Ram && section.flash && !is_copied(section);
    section.ram = kind == MemoryKind::Ram && !is_placeholder(section) &&
                  (is_firmware || section.ram || is_copied(section));
    section.eeprom = kind == MemoryKind::Eeprom;
    if ((section.eeprom || kind == MemoryKind::Fuses) && !is_copied(section)) section.flash = false;
  }
  if (!has_boot_loader) warn_of_huge_image(detail);
}

uint64_t ram_of(const SizeDetail& detail) {
  uint64_t total = 0;
  for (const SizeSection& section : detail.sections) {
    if (section.ram && (!is_linked(detail) || !takes_addresses(section))) total += section.size;
  }
  if (!is_linked(detail)) return total;
  uint64_t reached = 0;
  for (const Placement& placement : placements_of(detail)) {
    if (placement.is_image || !detail.sections[placement.section].ram) continue;
    total += std::max(placement.end, reached) - std::max(placement.start, reached);
    reached = std::max(placement.end, reached);
  }
  return total;
}

}  // namespace harness
