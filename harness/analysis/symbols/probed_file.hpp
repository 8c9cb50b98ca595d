#pragma once

#include <optional>
#include <string>

#include "harness/binary/elf_file.hpp"
#include "harness/result/json/probe_table.hpp"

/// Files that `harness instrument` has made.
namespace harness {

/// Nothing if the file has no probes. Throws Error if its table is damaged.
std::optional<ProbeTable> probe_table_of(const ElfFile& elf, const std::string& path);

/// The same, but it throws Error too if the file has been stripped since.
std::optional<ProbeTable> probes_in(const ElfFile& elf, const std::string& path);

/// The file with the program's own instructions back in their places, or else as it is.
ElfFile without_probes(ElfFile elf, const std::string& path);

}  // namespace harness
