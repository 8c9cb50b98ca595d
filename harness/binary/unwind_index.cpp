#include "harness/binary/unwind_index.hpp"

#include <elf.h>

#include <algorithm>

#include "harness/base/lists.hpp"
#include "harness/binary/word.hpp"

namespace harness {
namespace {

constexpr size_t kEntrySize = 8;

struct Start {
  uint64_t address = 0;
  bool is_one_function = true;
};

uint64_t add_signed(uint64_t base, uint32_t offset) {
  return base + static_cast<uint64_t>(int64_t{static_cast<int32_t>(offset)});
}

/// The Linux Standard Base, ".eh_frame_hdr". Linkers write only this one set of encodings.
void read_frame_header(uint64_t address, std::string_view table, std::vector<Start>& starts) {
  constexpr std::string_view kVersionAndEncodings = "\x01\x1b\x03\x3b";
  constexpr size_t kHeaderSize = 12;
  if (!table.starts_with(kVersionAndEncodings)) return;
  for (size_t offset = kHeaderSize; offset + kEntrySize <= table.size(); offset += kEntrySize) {
    starts.push_back({add_signed(address, word_in<uint32_t>(table, offset))});
  }
}

/// Arm's exception handling ABI, "Index table entries". The linker merges neighbours whose entry
/// is inline and equal, so only one that points to a table of its own is surely one function.
void read_arm_index(uint64_t address, std::string_view table, std::vector<Start>& starts) {
  constexpr uint32_t kCannotUnwind = 1;
  constexpr uint32_t kTopBit = 0x80000000;
  for (size_t offset = 0; offset + kEntrySize <= table.size(); offset += kEntrySize) {
    const uint32_t offset31 = word_in<uint32_t>(table, offset) & ~kTopBit;
    const uint32_t entry = word_in<uint32_t>(table, offset + 4);
    const uint64_t start = add_signed(address + offset, offset31 | (offset31 << 1U & kTopBit));
    starts.push_back({start & ~uint64_t{1}, entry != kCannotUnwind && (entry & kTopBit) == 0});
  }
}

/// With the end of each executable segment.
std::vector<Start> sorted_starts(const ElfFile& elf) {
  std::vector<Start> starts;
  for (const Segment& segment : elf.segments()) {
    const std::string_view table =
        elf.bytes_at(segment.address).substr(0, static_cast<size_t>(segment.file_size));
    if (segment.type == PT_GNU_EH_FRAME) read_frame_header(segment.address, table, starts);
    if (segment.type == PT_ARM_EXIDX && elf.machine() == EM_ARM) {
      read_arm_index(segment.address, table, starts);
    }
    if (segment.type == PT_LOAD && segment.executable) {
      starts.push_back({segment.address + segment.file_size, false});
    }
  }
  std::ranges::sort(starts, {}, &Start::address);
  return starts;
}

}  // namespace

std::vector<uint64_t> indexed_starts(const ElfFile& elf) {
  return transformed(sorted_starts(elf), &Start::address);
}

std::vector<AddressRange> indexed_functions(const ElfFile& elf) {
  const std::vector<Start> starts = sorted_starts(elf);
  std::vector<AddressRange> ranges;
  for (size_t index = 0; index + 1 < starts.size(); ++index) {
    if (starts[index].is_one_function) {
      ranges.push_back({starts[index].address, starts[index + 1].address});
    }
  }
  return ranges;
}

}  // namespace harness
