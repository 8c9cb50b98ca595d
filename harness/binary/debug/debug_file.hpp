#pragma once

#include <optional>
#include <string>

#include "harness/binary/elf_file.hpp"

namespace harness {

/// The file with the DWARF of the program at `path`: the program itself, or else a separate file
/// where GDB would look for it, by build ID and by `.gnu_debuglink`. One of another build is passed
/// over. Nothing is downloaded.
std::optional<ElfFile> open_debug_file(const std::string& path);

}  // namespace harness
