#pragma once

#include <string>

#include "harness/binary/map/link_map.hpp"

namespace harness {

/// Throws Error, with the first difference, unless the map is that of the ELF file `path`: the same
/// sections at the same addresses and of the same sizes, and the same global symbols in them.
void check_agreement(const LinkMap& map, const std::string& path);

}  // namespace harness
