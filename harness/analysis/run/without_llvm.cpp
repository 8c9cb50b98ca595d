// A build with HARNESS_LLVM=OFF cannot name functions, so its runs have no profile.

#include "harness/analysis/profile/make_profile.hpp"

namespace harness {

void add_profile(Run& /*run*/, Recording&& /*recording*/,
                 const std::optional<timing::CycleBreakdown>& /*cycles*/) {}

void add_profile(Run& /*run*/, const Samples& /*samples*/) {}

void add_region_functions(Run& /*run*/, const Recording& /*recording*/) {}

}  // namespace harness
