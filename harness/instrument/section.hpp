#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace harness::instrument {

/// Adds to a little-endian ELF file a section that is not loaded. Throws Unsafe if it has no
/// sections.
void add_section(std::string& image, std::string_view name, std::string_view contents);

/// Describes code that the file loads already, or with no `offset` zeroed data. Without a section,
/// GNU strip would leave it out.
void add_loaded_section(std::string& image, std::string_view name, uint64_t address, uint64_t size,
                        std::optional<uint64_t> offset);

/// Describes notes that the file loads already.
void add_note_section(std::string& image, std::string_view name, uint64_t address, uint64_t size,
                      uint64_t offset);

}  // namespace harness::instrument
