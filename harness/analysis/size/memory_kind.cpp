#include "harness/analysis/size/memory_kind.hpp"

#include <array>

#include "harness/base/text.hpp"

namespace harness {
namespace {

struct MemoryWindow {
  std::string_view machine;
  uint64_t start;
  uint64_t end;
  MemoryKind kind;
};

/// The linker for AVR lays the chip's separate address spaces end to end.
constexpr auto kMemoryWindows = std::to_array<MemoryWindow>({
    {"avr", 0, 0x800000, MemoryKind::Flash},
    {"avr", 0x800000, 0x810000, MemoryKind::Ram},
    {"avr", 0x810000, 0x820000, MemoryKind::Eeprom},
    {"avr", 0x820000, 0xa00000, MemoryKind::Fuses},
    {"avr", 0xa00000, 0xa10000, MemoryKind::Flash},       // constants, mapped among the data
    {"xtensa", 0x40100000, 0x40110000, MemoryKind::Ram},  // the ESP8266's IRAM
});

struct MemoryName {
  std::string_view part;
  MemoryKind kind;
};

/// How the names of Espressif's sections start. Its boot loader maps some from flash and copies the
/// others into RAM, so neither their flags nor their load addresses tell.
constexpr auto kEspressifSections = std::to_array<MemoryName>({
    {".flash.", MemoryKind::Flash},
    {".irom0.", MemoryKind::Flash},
    {".iram", MemoryKind::Ram},
    {".dram", MemoryKind::Ram},
    {".rtc", MemoryKind::Ram},
    {".tcm.", MemoryKind::Ram},
    {".ext_ram", MemoryKind::Ram},
    {".rwtext", MemoryKind::Ram},
});

/// Parts of the names of regions. The first that fits decides.
constexpr auto kRegionNames = std::to_array<MemoryName>({
    {"eeprom", MemoryKind::Eeprom},
    {"flash", MemoryKind::Flash},
    {"program", MemoryKind::Unknown},
    {"param", MemoryKind::Unknown},
    {"fram", MemoryKind::Unknown},
    {"mram", MemoryKind::Unknown},
    {"rram", MemoryKind::Unknown},
    {"ram", MemoryKind::Ram},
    {"ddr", MemoryKind::Ram},
});

/// lld's map does not name the machine.
bool may_be_espressif(std::string_view machine) {
  return machine == "xtensa" || machine == "riscv32" || machine.empty();
}

}  // namespace

MemoryKind memory_of(const SizeSection& section, std::string_view machine) {
  if (is_placeholder(section)) return MemoryKind::Unknown;
  if (may_be_espressif(machine)) {
    for (const MemoryName& name : kEspressifSections) {
      if (section.name.starts_with(name.part)) return name.kind;
    }
  }
  for (const MemoryWindow& window : kMemoryWindows) {
    if (window.machine == machine && section.address >= window.start &&
        section.address < window.end) {
      return window.kind;
    }
  }
  // An MSP430's memories lie side by side, and its FRAM is writable.
  if (machine == "msp430") {
    const bool stays = section.flash && section.load_address == section.address;
    return stays && section.name != ".data" ? MemoryKind::Flash : MemoryKind::Ram;
  }
  return MemoryKind::Unknown;
}

MemoryKind memory_of(const SizeRegion& region) {
  const std::string name = lower_case(region.name);
  const auto* const found =
      find_first(kRegionNames, [&](auto each) { return contains(name, each.part); });
  if (found != nullptr && found->kind != MemoryKind::Unknown) return found->kind;
  return region.read_only ? MemoryKind::Flash : MemoryKind::Unknown;
}

bool is_placeholder(const SizeSection& section) {
  // An object's section for one variable ends in that variable's name.
  const bool takes_memory = contains_any(section.name, {"stack", "heap", "bss."});
  return !section.flash && !takes_memory &&
         (section.name.ends_with("dummy") || section.name.ends_with("reserved_for_iram"));
}

}  // namespace harness
