// The Linux Standard Base, "Exception Frames". libdw splits the entries, but leaves their
// addresses encoded.

#include "harness/analysis/code/frames.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace harness::code {
namespace {

struct Encoding {
  size_t width = 0;  ///< 0 if it is not one that compilers use for code
  bool relative = false;
  bool signal_frame = false;
};

size_t width_of(uint8_t encoding, size_t pointer) {
  const unsigned format = encoding & 7U;
  if (format == DW_EH_PE_absptr) return pointer;
  return format == DW_EH_PE_udata4 ? 4 : format == DW_EH_PE_udata8 ? 8 : 0;
}

Encoding encoding_of(const Dwarf_CIE& common, size_t pointer) {
  const std::string_view letters = common.augmentation;
  size_t offset = 0;
  for (const char letter : letters) {
    if (letter != 'R' && letter != 'L' && letter != 'P') continue;
    if (offset >= common.augmentation_data_size) return {};
    const uint8_t byte = common.augmentation_data[offset++];
    if (letter == 'P') offset += width_of(byte, pointer);
    if (letter != 'R') continue;
    return {width_of(byte, pointer), (byte & 0x70U) == DW_EH_PE_pcrel,
            letters.find('S') != std::string_view::npos};
  }
  return {pointer};
}

uint64_t number_at(const uint8_t* bytes, size_t width) {
  uint64_t number = 0;
  std::memcpy(&number, bytes, width);
  return number;
}

}  // namespace

std::vector<AddressRange> frame_extents(const ElfFile& elf, const Section& eh_frame) {
  std::vector<AddressRange> extents;
  Elf_Data data{.d_buf = const_cast<char*>(eh_frame.bytes.data()), .d_size = eh_frame.bytes.size()};
  const auto* const identity = reinterpret_cast<const unsigned char*>(elf.image().data());
  std::unordered_map<Dwarf_Off, Encoding> encodings;
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0, next = 0;
       dwarf_next_cfi(identity, &data, true, offset, &next, &entry) == 0 && next > offset;
       offset = next) {
    if (dwarf_cfi_cie_p(&entry)) {
      encodings[offset] = encoding_of(entry.cie, elf.bits() / 8);
      continue;
    }
    const auto [width, relative, signal_frame] = encodings[entry.fde.CIE_pointer];
    if (width == 0 || entry.fde.end - entry.fde.start < static_cast<ptrdiff_t>(2 * width)) continue;
    uint64_t start = number_at(entry.fde.start, width);
    if (relative) {
      if (width == 4) start = static_cast<uint64_t>(int64_t{static_cast<int32_t>(start)});
      start += eh_frame.address +
               static_cast<uint64_t>(entry.fde.start - static_cast<const uint8_t*>(data.d_buf));
    }
    const uint64_t end = start + number_at(entry.fde.start + width, width);
    // That of a signal's return starts a byte early, where an unwinder looks for the call.
    if (signal_frame && elf.machine() == EM_X86_64) ++start;
    if (start < end) extents.push_back({start, end});
  }
  std::ranges::sort(extents, {}, &AddressRange::start);
  return extents;
}

}  // namespace harness::code
