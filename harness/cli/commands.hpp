#pragma once

#include "harness/base/error.hpp"
#include "harness/cli/command.hpp"

/// Each command is defined in the file of its name.
namespace harness::cli {

Command stat_command();
Command compare_command();
Command profile_command();
Command size_command();
Command memory_command();
Command instrument_command();
Command collect_command();
Command report_command();
Command list_command();
Command doctor_command();
Command setup_command();

[[noreturn]] inline void refuse_without_llvm() {
  throw Error("this harness was built without LLVM, which the command needs",
              "build it with -DHARNESS_LLVM=ON");
}

}  // namespace harness::cli
