#pragma once

#include <cstdint>
#include <optional>

#include "harness/binary/elf_file.hpp"

namespace harness::instrument {

/// Whether the table of program headers, which ends at the offset `start`, can grow by `size` bytes
/// where it is. If so, the end of what must move out of its way: the loader's name and notes, which
/// are found only through headers. That is `start` itself if the bytes are free.
std::optional<uint64_t> room_for_headers(const ElfFile& elf, uint64_t start, uint64_t size);

}  // namespace harness::instrument
