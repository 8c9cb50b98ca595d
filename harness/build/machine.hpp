#pragma once

#include <functional>
#include <map>
#include <string>

#include "harness/base/workspace.hpp"
#include "harness/result/target.hpp"

/// The machine that a build's flags describe, as the compiler understands them.
namespace harness::build {

/// The macros that a compiler defines by itself.
using Macros = std::map<std::string, std::string, std::less<>>;

/// Asks the compiler, which comes with its flags. Throws Error, in one line, if it refuses them.
Macros predefined_macros(Words compiler, const Workspace& workspace);

/// What a program needs of SVE or RISC-V's V.
struct Vectors {
  unsigned usual_bits = 0;  ///< by its flags and its core; 0 if it is built for neither
  unsigned min_bits = 0;
  bool is_fixed = false;  ///< its code is right only with `min_bits`
};

Vectors vectors_for(const Macros& macros, const Words& flags);

/// The length to run with, given the one that the user asks for, or 0. Throws Error if the code
/// would be wrong with that.
unsigned choose_vector_bits(const Vectors& vectors, unsigned wanted);

/// Throws Error if a built-in target cannot run code for that machine.
void check_machine(const Target& target, const Macros& macros);

/// The -mfloat-abi flag that a 32-bit ARM build needs in place of its target's, if any. `macros`
/// are those under -mfloat-abi=softfp, which show the FPU that there is. Throws Error if the flags
/// ask for an ABI that the core or the target's C library does not have.
Words float_abi_for(const Target& target, const std::string& triplet, const Macros& macros,
                    const Words& flags, const Words& user_flags);

}  // namespace harness::build
