// The observations that a build with HARNESS_LLVM=OFF lacks.

#include "harness/measure/session.hpp"

namespace harness::measure {

Measured measure_profile(Session& /*session*/) {
  throw Error("this harness was built without LLVM, which the command needs",
              "build it with -DHARNESS_LLVM=ON");
}

Measured measure_memory(Session& session) { return measure_profile(session); }

}  // namespace harness::measure
