#pragma once

#include <optional>
#include <string_view>

#include "harness/binary/elf_tables.hpp"

/// The section by which a file that `harness instrument` has made is known.
namespace harness {

constexpr std::string_view kProbeSection = ".harness.probes";

inline std::optional<std::string_view> probe_section_of(const ElfFile& elf) {
  for (const Section& section : sections_of(elf)) {
    if (section.name == kProbeSection) return section.bytes;
  }
  return std::nullopt;
}

inline bool has_probes(const ElfFile& elf) { return probe_section_of(elf).has_value(); }

}  // namespace harness
