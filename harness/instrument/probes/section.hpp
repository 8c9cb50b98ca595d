#pragma once

#include <string>
#include <string_view>

namespace harness::instrument {

/// Adds to a little-endian ELF file a section that is not loaded. Throws Unsafe if it has no
/// sections.
void add_section(std::string& image, std::string_view name, std::string_view contents);

}  // namespace harness::instrument
