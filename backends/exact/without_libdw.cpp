// What a build with HARNESS_LLVM=OFF has in place of the readers of DWARF.

#include "backends/exact/fault_site.hpp"
#include "backends/exact/inlined_copies.hpp"

namespace harness::exact {

InlinedCopies find_inlined_copies(const std::string& /*path*/, const std::string& /*name*/) {
  return {};
}

std::string source_line(const std::string& /*path*/, uint64_t /*address*/) { return ""; }

}  // namespace harness::exact
