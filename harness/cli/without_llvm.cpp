// The commands that a build with HARNESS_LLVM=OFF lacks.

#include "harness/cli/collect.hpp"
#include "harness/cli/command.hpp"

namespace harness::cli {
namespace {

Command absent(const char* name, Operands operands) {
  return {.name = name,
          .description = "Not in this build, which was made without LLVM",
          .operands = operands};
}

}  // namespace

Command profile_command() { return absent("profile", Operands::Program); }
Command report_command() { return absent("report", Operands::Files); }
Command instrument_command() { return absent("instrument", Operands::Files); }
Command size_command() { return absent("size", Operands::Files); }
Command memory_command() { return absent("memory", Operands::Program); }

void collect_profiles(const CollectOptions& /*options*/, const std::string& /*input*/) {
  refuse_without_llvm();
}

}  // namespace harness::cli
