#pragma once

#include <map>
#include <vector>

#include "harness/binary/elf_file.hpp"
#include "harness/result/allocator.hpp"

namespace harness::trace {

/// The number of the allocator at each of a file's addresses that has one. Of two names for one
/// address the first in the list counts, so a pool's name for malloc changes nothing.
std::map<uint64_t, size_t> find_allocators(const ElfFile& elf,
                                           const std::vector<Allocator>& allocators);

/// The same for `other_allocators`.
std::map<uint64_t, size_t> find_other_allocators(const ElfFile& elf);

bool has_glibc_allocator(const ElfFile& elf);

}  // namespace harness::trace
