#pragma once

#include <cstdint>
#include <vector>

#include "harness/binary/elf_file.hpp"

namespace harness {

struct AddressRange {
  uint64_t start = 0;
  uint64_t end = 0;
};

/// The functions listed in the index that unwinders search (.eh_frame_hdr or .ARM.exidx), which
/// `strip` leaves in place. Each range runs to the start of the next.
std::vector<AddressRange> indexed_functions(const ElfFile& elf);

/// Every address that the index lists, in order, also where an entry stands for several functions.
std::vector<uint64_t> indexed_starts(const ElfFile& elf);

}  // namespace harness
