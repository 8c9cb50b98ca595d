// What a build with HARNESS_LLVM=OFF has in place of the readers of DWARF.

#include "backends/exact/inlined_copies.hpp"

namespace harness::exact {

InlinedCopies find_inlined_copies(const std::string& /*path*/, const std::string& /*name*/) {
  return {};
}

}  // namespace harness::exact
