// The observations that a build with HARNESS_LLVM=OFF lacks.

#include "harness/measure/session.hpp"

namespace harness::measure {
namespace {

[[noreturn]] void refuse_without_llvm() {
  throw Error("this harness was built without LLVM, which the command needs",
              "build it with -DHARNESS_LLVM=ON");
}

}  // namespace

Measured measure_profile(Session& /*session*/) { refuse_without_llvm(); }
Measured measure_memory(Session& /*session*/) { refuse_without_llvm(); }
Measured measure_size(const std::string& /*path*/) { refuse_without_llvm(); }

}  // namespace harness::measure
