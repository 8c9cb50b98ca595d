#pragma once

#include <cstdint>
#include <string>

namespace harness::exact {

/// "a.c:2" for an address of a file as it was linked; empty if its DWARF does not tell, and in a
/// build without libdw.
std::string source_line(const std::string& path, uint64_t address);

}  // namespace harness::exact
