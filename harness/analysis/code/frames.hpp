#pragma once

#include <vector>

#include "harness/binary/elf_tables.hpp"
#include "harness/binary/unwind_index.hpp"

namespace harness::code {

/// The code that each entry of a linked file's `.eh_frame` describes, in order.
std::vector<AddressRange> frame_extents(const ElfFile& elf, const Section& eh_frame);

}  // namespace harness::code
