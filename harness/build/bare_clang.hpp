#pragma once

#include <string>

#include "harness/base/workspace.hpp"
#include "harness/build/flags.hpp"
#include "harness/result/target.hpp"

/// Clang has no libraries for bare metal, so there it uses GCC's, and GCC links.
namespace harness::build {

/// The flags with which Clang compiles for the target against the headers of `gcc`, a compiler with
/// its own flags.
Words gcc_header_flags(Words gcc, const Target& target, Language language,
                       const Workspace& workspace);

/// The flags with which GCC links what Clang has compiled with `flags`; none without -flto. Throws
/// Error if LLVM's plugin for the linker is missing.
Words lto_link_flags(const std::string& clang, const Words& flags, const Workspace& workspace);

}  // namespace harness::build
