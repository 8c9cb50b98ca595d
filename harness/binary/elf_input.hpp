#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/binary/elf_file.hpp"

/// Opening a file that the user named, with a clear error for whatever it is instead.
namespace harness {

/// Whether the file begins as ELF does, even if it is damaged.
bool starts_as_elf(const std::string& path);

/// Whether the file begins as ELF or an archive does, or is a well-known stand-in for one: Intel
/// HEX, S-records, bitcode, another system's executable. for_each_object says what is wrong then.
bool is_object_file(const std::string& path);

/// Throws Error unless it is a whole ELF file with machine code.
ElfFile open_elf(const std::string& path);

/// `member` is empty unless the file is an archive. The ElfFile lives only during the call.
using ObjectVisitor = std::function<void(const std::string& member, const ElfFile& elf)>;

/// Visits the file, or each ELF member of an archive, and returns the names of the other members.
/// Throws Error as open_elf does, for a member too.
std::vector<std::string> for_each_object(const std::string& path, const ObjectVisitor& visit);

}  // namespace harness
