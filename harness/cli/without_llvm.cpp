// The commands that a build with HARNESS_LLVM=OFF lacks.

#include "harness/base/error.hpp"
#include "harness/cli/commands.hpp"

namespace harness::cli {
namespace {

[[noreturn]] void refuse() {
  throw Error("this harness was built without LLVM, which the command needs",
              "build it with -DHARNESS_LLVM=ON");
}

}  // namespace

int run_profile(const Arguments& /*arguments*/) { refuse(); }
int run_report(const Arguments& /*arguments*/) { refuse(); }
int run_instrument(const Arguments& /*arguments*/) { refuse(); }
int run_size(const Arguments& /*arguments*/) { refuse(); }
int run_memory(const Arguments& /*arguments*/) { refuse(); }

CallsOutput open_calls_output(const std::string& /*image*/, const OutputOptions& /*options*/,
                              const std::string& /*source*/) {
  refuse();
}

}  // namespace harness::cli
