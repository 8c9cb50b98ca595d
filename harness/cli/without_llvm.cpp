// The commands that a build with HARNESS_LLVM=OFF lacks.

#include "harness/base/error.hpp"
#include "harness/cli/commands.hpp"

namespace harness::cli {
namespace {

[[noreturn]] void refuse() {
  throw Error("this harness was built without LLVM, which the command needs",
              "build it with -DHARNESS_LLVM=ON");
}

Syntax absent(const char* command, Operands operands) {
  return {.command = command,
          .description = "Not in this build, which was made without LLVM",
          .operands = operands};
}

}  // namespace

int run_profile(const Arguments& /*arguments*/) { refuse(); }
int run_report(const Arguments& /*arguments*/) { refuse(); }
int run_instrument(const Arguments& /*arguments*/) { refuse(); }
int run_size(const Arguments& /*arguments*/) { refuse(); }
int run_memory(const Arguments& /*arguments*/) { refuse(); }

Syntax profile_syntax() { return absent("profile", Operands::Program); }
Syntax report_syntax() { return absent("report", Operands::Files); }
Syntax instrument_syntax() { return absent("instrument", Operands::Files); }
Syntax size_syntax() { return absent("size", Operands::Files); }
Syntax memory_syntax() { return absent("memory", Operands::Program); }

CallsOutput open_calls_output(const std::string& /*image*/, const OutputOptions& /*options*/,
                              const std::string& /*source*/) {
  refuse();
}

}  // namespace harness::cli
