#pragma once

#include <string>
#include <vector>

#include "harness/result/allocator.hpp"
#include "harness/result/result.hpp"

namespace harness {

/// A copy of an allocator in another function, which runs with no call to follow.
struct InlinedAllocator {
  Allocator allocator;
  std::string caller;
};

/// One for each allocator that has any, by the file's DWARF.
std::vector<InlinedAllocator> find_inlined(const std::string& path,
                                           const std::vector<Allocator>& allocators);

/// Marks as bounds the counters that miss those inlined calls, and warns of each allocator.
void mark_inlined_allocators(const std::vector<InlinedAllocator>& copies, Run& run);

}  // namespace harness
