#pragma once

#include <cstdint>
#include <set>

#include "harness/binary/elf_file.hpp"

namespace harness::instrument {

/// Every address at which an exception may go on in a function, to be caught or to clean up.
std::set<uint64_t> landing_pads(const ElfFile& elf);

}  // namespace harness::instrument
