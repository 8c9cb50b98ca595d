#pragma once

#include <memory>
#include <vector>

#include "harness/binary/elf_file.hpp"

namespace harness {

using InflatedSections = std::vector<std::unique_ptr<char[]>>;

/// Prepares a file for libdw, which would inflate every section that it knows as it begins, and
/// with the much slower zlib. Those that harness never reads are hidden, and the others inflated.
/// They point into the result from then on. A damaged one is left to libdw.
InflatedSections inflate_debug_sections(const ElfFile& file);

}  // namespace harness
