#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "harness/analysis/code/code.hpp"

namespace harness::code {

/// A call that cannot be followed for certain: to an Import, an Ifunc or a Pointer.
struct Hole {
  size_t function = 0;
  Call call;
};

struct Reach {
  std::vector<size_t> functions;  ///< sorted, with the roots
  std::vector<Hole> holes;
};

/// All that `roots` can call, jump to or fall into, with their cold pieces, the stubs and veneers
/// on the way, and each implementation that an IFUNC seems to have.
Reach reach(const Code& code, std::span<const size_t> roots);

}  // namespace harness::code
