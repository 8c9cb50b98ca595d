// .eh_frame is in the Linux Standard Base, and ARM's tables in its "Exception Handling ABI". Both
// lead to the table of call sites that GCC's and LLVM's personality routines read.

#include "harness/instrument/probes/landing_pads.hpp"

#include <elf.h>

#include <map>

#include "harness/binary/elf_tables.hpp"
#include "harness/isa/bits.hpp"

namespace harness::instrument {
namespace {

constexpr uint8_t kOmitted = 0xff;

/// Reads as zeros beyond the end.
class DwarfCursor {
 public:
  DwarfCursor(const ElfFile& elf, uint64_t address)
      : bytes_(elf.bytes_at(address)), address_(address), word_(elf.bits() / 8) {}

  [[nodiscard]] uint64_t address() const { return address_; }
  [[nodiscard]] bool is_at_end() const { return bytes_.empty(); }

  uint64_t fixed(unsigned size) {
    uint64_t value = 0;
    for (unsigned index = 0; index < size; ++index, ++address_) {
      if (bytes_.empty()) continue;
      value |= uint64_t{static_cast<uint8_t>(bytes_.front())} << 8 * index;
      bytes_.remove_prefix(1);
    }
    return value;
  }
  uint8_t byte() { return static_cast<uint8_t>(fixed(1)); }

  uint64_t variable() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint8_t part = byte();
      value |= uint64_t{part & 0x7fU} << shift;
      if (part < 0x80) break;
    }
    return value;
  }

  /// By a DW_EH_PE code. Zero stays zero, as it stands for none.
  uint64_t encoded(uint8_t code) {
    constexpr std::array<unsigned, 8> kSizes = {0, 0, 2, 4, 8, 0, 0, 0};
    const uint64_t place = address_;
    const unsigned size = (code & 7U) == 0 ? word_ : kSizes.at(code & 7U);
    uint64_t value = size != 0 ? fixed(size) : variable();
    if ((code & 8U) != 0 && size != 0 && size < 8 && value >> (8 * size - 1) != 0)
      value -= uint64_t{1} << 8 * size;
    if (value != 0 && (code & 0x70U) == 0x10) value += place;
    return word_ == 4 ? value & UINT32_MAX : value;
  }

 private:
  std::string_view bytes_;
  uint64_t address_;
  unsigned word_;
};

void add_pads(DwarfCursor table, uint64_t function, std::set<uint64_t>& pads) {
  const uint8_t base_code = table.byte();
  const uint64_t base = base_code == kOmitted ? function : table.encoded(base_code);
  if (table.byte() != kOmitted) table.variable();
  const uint8_t code = table.byte();
  const uint64_t length = table.variable();
  for (const uint64_t end = table.address() + length;
       table.address() < end && !table.is_at_end();) {
    table.encoded(code);
    table.encoded(code);
    if (const uint64_t pad = table.encoded(code)) pads.insert(base + pad);
    table.variable();
  }
}

struct PointerCodes {
  uint8_t start = 0;
  uint8_t table = kOmitted;
};

PointerCodes read_common_entry(DwarfCursor entry) {
  const uint8_t version = entry.byte();
  std::string augmentation;
  while (const uint8_t letter = entry.byte()) augmentation += static_cast<char>(letter);
  PointerCodes codes;
  if (!augmentation.starts_with('z')) return codes;
  entry.variable();
  entry.variable();
  version == 1 ? entry.byte() : entry.variable();
  entry.variable();
  for (const char letter : augmentation) {
    if (letter == 'P') entry.encoded(entry.byte());
    if (letter == 'L') codes.table = entry.byte();
    if (letter == 'R') codes.start = entry.byte();
  }
  return codes;
}

void add_dwarf_pads(const ElfFile& elf, const Section& section, std::set<uint64_t>& pads) {
  std::map<uint64_t, PointerCodes> common;
  for (uint64_t start = section.address; start - section.address + 8 <= section.bytes.size();) {
    DwarfCursor entry(elf, start);
    const uint64_t length = entry.fixed(4);
    const uint64_t back = length != 0 ? entry.fixed(4) : 0;
    if (length != 0 && back == 0) common[start] = read_common_entry(entry);
    const auto codes = back != 0 ? common.find(start + 4 - back) : common.end();
    if (codes != common.end() && codes->second.table != kOmitted) {
      const uint64_t function = entry.encoded(codes->second.start);
      entry.encoded(codes->second.start & 0xfU);
      entry.variable();
      if (const uint64_t table = entry.encoded(codes->second.table))
        add_pads({elf, table}, function, pads);
    }
    start += 4 + length;
  }
}

void add_arm_pads(const ElfFile& elf, const Section& index, std::set<uint64_t>& pads) {
  constexpr uint64_t kCompact = uint64_t{1} << 31U;
  constexpr uint64_t kCannotUnwind = 1;
  const auto relative = [](uint64_t place, uint64_t word) {
    return isa::displace(place, static_cast<uint32_t>(word % kCompact), 31) & UINT32_MAX;
  };
  for (uint64_t start = index.address; start - index.address + 8 <= index.bytes.size();
       start += 8) {
    DwarfCursor entry(elf, start);
    const uint64_t function = relative(start, entry.fixed(4)) & ~uint64_t{1};
    const uint64_t word = entry.fixed(4);
    if (word == kCannotUnwind || word >= kCompact) continue;
    DwarfCursor table(elf, relative(start + 4, word));
    if (table.fixed(4) >= kCompact) continue;
    for (uint64_t more = table.fixed(4) >> 24U; more != 0; --more) table.fixed(4);
    add_pads(table, function, pads);
  }
}

}  // namespace

std::set<uint64_t> landing_pads(const ElfFile& elf) {
  std::set<uint64_t> pads;
  for (const Section& section : sections_of(elf)) {
    if (section.name == ".eh_frame") add_dwarf_pads(elf, section, pads);
    if (elf.machine() == EM_ARM && section.type == SHT_ARM_EXIDX) add_arm_pads(elf, section, pads);
  }
  return pads;
}

}  // namespace harness::instrument
