#pragma once

#include <string>

#include "harness/base/workspace.hpp"
#include "harness/build/flags.hpp"
#include "harness/result/target.hpp"

namespace harness::build {

/// A compiler for C and C++ that has been found and asked what it is.
struct Compiler {
  std::string c;
  std::string cpp;
  std::string version;  ///< the first line of --version
  std::string triplet;  ///< what it builds for unless told otherwise
  bool is_clang = false;
  bool maps_paths = false;  ///< it has -fmacro-prefix-map
};

/// Throws Error, with the package, if there is no such program.
void require_compiler(const std::string& name);

/// `name` is either of its two programs. Throws Error, with the package, if it is missing.
Compiler examine_compiler(const std::string& name, const Workspace& workspace);

/// Whether the name leaves the target open, as "gcc-13" does: TRIPLET-gcc-13 is its cross compiler.
bool is_plain_gcc(const std::string& name);

/// The program that stands for `name` on the target; for an empty name, the target's own.
std::string compiler_for(const std::string& name, const Target& target);

/// "install it with: sudo apt-get install PACKAGE", for the target's C library and, for C++, that
/// library too.
std::string library_remedy(const Target& target, Language language);

/// Whether the compiler finds the standard headers with these flags.
bool has_headers(const Words& compiler, Language language, const Workspace& workspace);

/// The target's own flags, which come before the user's.
Words target_flags(const Target& target);

}  // namespace harness::build
