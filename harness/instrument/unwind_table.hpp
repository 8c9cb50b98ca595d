#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "harness/binary/elf_file.hpp"
#include "harness/binary/unwind_index.hpp"
#include "harness/instrument/elf_extension.hpp"
#include "harness/instrument/wrapper_code.hpp"

namespace harness::instrument {

/// The type of the program header through which an unwinder finds this file's index.
uint32_t unwind_index_type(const ElfFile& elf);

/// Writes an index of the file's functions and of the wrappers, which lie above them in order, so
/// that an exception passes through a wrapper's call. Nothing if the file's own is of a kind that
/// cannot be copied, or is too far away.
std::optional<AddressRange> write_unwind_index(const ElfFile& elf,
                                               std::span<const WrapperCode> wrappers,
                                               CodeBuffer& code);

/// The unwinder of a static ARM program takes the index's bounds from the global offset table, not
/// from the program header. Points those at `index`, if there is no doubt which they are.
void redirect_index_bounds(const ElfFile& elf, AddressRange index, ElfExtension& file);

}  // namespace harness::instrument
