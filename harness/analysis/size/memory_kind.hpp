#pragma once

#include <cstdint>
#include <string_view>

#include "harness/result/size_detail.hpp"

/// What kind of memory a place is, where a chip's conventions or a linker script say so.
namespace harness {

enum class MemoryKind : uint8_t {
  Unknown,
  Flash,
  Ram,
  Eeprom,
  Fuses,  ///< with lock bits and signatures
};

/// Where a section runs. `machine` is SizeDetail's, and the section's `flash` says so far only that
/// it has contents.
MemoryKind memory_of(const SizeSection& section, std::string_view machine);

/// By the name and the attributes of a declared region.
MemoryKind memory_of(const SizeRegion& region);

/// A section that only skips the addresses at which another one is seen, through a second bus.
bool is_placeholder(const SizeSection& section);

}  // namespace harness
