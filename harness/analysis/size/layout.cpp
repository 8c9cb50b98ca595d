#include "harness/analysis/size/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "harness/analysis/size/inventory.hpp"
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
  size_t region = 0;
};

bool is_copied(const SizeSection& section) {
  return section.flash && section.load_address != section.address;
}

/// `.tbss` only describes each thread's block: the next section starts at its address.
bool takes_addresses(const SizeSection& section) {
  return section.size > 0 && (section.flash || !section.per_thread);
}

/// Compilers mark these writable for a dynamic loader's sake; firmware leaves them in flash.
bool is_loader_table(std::string_view name) {
  constexpr std::array<std::string_view, 9> kParts = {"init_array", "fini_array", ".ctors",
                                                      ".dtors",     ".got",       ".jcr",
                                                      ".rel.ro",    ".eh_frame",  ".tm_"};
  return std::any_of(kParts.begin(), kParts.end(),
                     [&](std::string_view part) { return contains(name, part); });
}

std::vector<Placement> placements_of(const std::vector<SizeSection>& sections) {
  std::vector<Placement> placements;
  for (size_t index = 0; index < sections.size(); ++index) {
    const SizeSection& section = sections[index];
    if (!takes_addresses(section)) continue;
    placements.push_back({section.address, section.address + section.size, index, false});
    if (is_copied(section)) {
      placements.push_back(
          {section.load_address, section.load_address + section.size, index, true});
    }
  }
  std::stable_sort(placements.begin(), placements.end(),
                   [](const Placement& a, const Placement& b) { return a.start < b.start; });
  return placements;
}

/// The smallest of the declared regions that hold an address.
std::optional<size_t> region_at(const std::vector<SizeRegion>& regions, uint64_t address) {
  std::optional<size_t> best;
  for (size_t index = 0; index < regions.size() && regions[index].length; ++index) {
    const SizeRegion& region = regions[index];
    if (address - region.origin >= *region.length) continue;
    if (!best || region.length < regions[*best].length) best = index;
  }
  return best;
}

void assign_regions(std::vector<Placement>& placements, std::vector<SizeRegion>& regions) {
  std::erase_if(regions, [](const SizeRegion& region) { return !region.length; });
  for (SizeRegion& region : regions) region.used = 0;
  for (Placement& placement : placements) {
    const std::optional<size_t> declared = region_at(regions, placement.start);
    if (!declared &&
        (regions.empty() || regions.back().length ||
         placement.start - regions.back().origin > regions.back().used + kGapBetweenMemories)) {
      regions.push_back({.origin = placement.start});
    }
    placement.region = declared.value_or(regions.size() - 1);
    SizeRegion& region = regions[placement.region];
    region.used = std::max(region.used, placement.end - region.origin);
  }
}

struct Contents {
  bool variables = false;  // .data or .bss itself
  bool changing = false;   // something else that is written when the program runs
  bool images = false;     // of sections that run in another place
  bool code = false;

  [[nodiscard]] bool is_ram() const { return variables || (changing && !images); }
};

std::vector<Contents> contents_of(const std::vector<Placement>& placements,
                                  const SizeDetail& detail) {
  std::vector<Contents> all(detail.regions.size());
  std::vector<size_t> runs_in(detail.sections.size());
  for (const Placement& placement : placements) {
    if (!placement.is_image) runs_in[placement.section] = placement.region;
  }
  for (const Placement& placement : placements) {
    const SizeSection& section = detail.sections[placement.section];
    Contents& contents = all[placement.region];
    if (placement.is_image) {
      contents.images |= runs_in[placement.section] != placement.region;
      continue;
    }
    contents.variables |= section.name == ".data" || section.name == ".bss";
    contents.changing |= !section.flash || (section.ram && !is_loader_table(section.name));
    contents.code |= section.code;
  }
  // Code that is copied goes to RAM, unless all of it only has two addresses, as in a kernel.
  const bool runs_in_place =
      std::any_of(detail.sections.begin(), detail.sections.end(),
                  [](const SizeSection& section) { return section.code && !is_copied(section); });
  for (const Placement& placement : placements) {
    if (!placement.is_image && runs_in_place && is_copied(detail.sections[placement.section])) {
      all[placement.region].changing = true;
    }
  }
  return all;
}

void name_regions(std::vector<SizeRegion>& regions, const std::vector<Contents>& contents,
                  bool has_flash) {
  std::array<int, 2> counts{};
  for (size_t index = 0; index < regions.size(); ++index) {
    if (regions[index].length) continue;
    const bool is_ram = contents[index].is_ram();
    const int number = ++counts.at(is_ram ? 1 : 0);
    const std::string kind = !is_ram ? "flash" : has_flash ? "RAM" : "memory";
    regions[index].name = number == 1 ? kind : fmt::format("{} {}", kind, number);
  }
}

void warn_of_overflow(SizeDetail& detail) {
  for (const SizeRegion& region : detail.regions) {
    if (region.used <= region.length.value_or(region.used)) continue;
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
  std::sort(stored.begin(), stored.end(),
            [](auto* a, auto* b) { return a->load_address < b->load_address; });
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
  return std::any_of(detail.sections.begin(), detail.sections.end(), [](const SizeSection& each) {
    return each.name == ".interp" || each.name == ".dynamic" || each.name == ".note.ABI-tag";
  });
}

void place_sections(SizeDetail& detail) {
  for (SizeSection& section : detail.sections) section.ram |= !section.flash;
  const bool hosted = is_hosted(detail);
  if (!is_linked(detail) || (hosted && detail.regions.empty())) return;
  std::vector<Placement> placements = placements_of(detail.sections);
  assign_regions(placements, detail.regions);
  const std::vector<Contents> contents = contents_of(placements, detail);
  const bool has_flash = std::any_of(contents.begin(), contents.end(), [](const Contents& each) {
    return !each.is_ram() && (each.code || each.images);
  });
  const bool runs_from_flash =
      std::any_of(contents.begin(), contents.end(),
                  [](const Contents& each) { return !each.is_ram() && each.code; });
  for (const Placement& placement : placements) {
    if (placement.is_image || hosted) continue;
    SizeSection& section = detail.sections[placement.section];
    section.ram = contents[placement.region].is_ram() &&
                  (runs_from_flash || section.ram || is_copied(section));
  }
  name_regions(detail.regions, contents, has_flash);
  warn_of_overflow(detail);
  if (!hosted) warn_of_huge_image(detail);
}

void settle_layout(SizeDetail& detail) {
  for (SizeSection& section : detail.sections) {
    section.flash = section.column != SizeColumn::Bss;
    section.ram = section.column != SizeColumn::Text;
  }
  place_sections(detail);
}

uint64_t ram_of(const SizeDetail& detail) {
  uint64_t total = 0;
  for (const SizeSection& section : detail.sections) {
    if (section.ram && (!is_linked(detail) || !takes_addresses(section))) total += section.size;
  }
  if (!is_linked(detail)) return total;
  uint64_t reached = 0;
  for (const Placement& placement : placements_of(detail.sections)) {
    if (placement.is_image || !detail.sections[placement.section].ram) continue;
    total += std::max(placement.end, reached) - std::max(placement.start, reached);
    reached = std::max(placement.end, reached);
  }
  return total;
}

}  // namespace harness
