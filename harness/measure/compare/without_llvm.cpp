#include "harness/base/error.hpp"
#include "harness/measure/compare/program_size.hpp"

namespace harness::measure {

std::vector<Counter> program_size(const std::string& /*path*/) {
  throw Error("this harness was built without LLVM, which the command needs",
              "build it with -DHARNESS_LLVM=ON");
}

}  // namespace harness::measure
