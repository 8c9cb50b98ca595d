#pragma once

#include <string>
#include <vector>

#include "harness/build/project/scripts.hpp"

/// The files that harness writes for CMake, and what it reads of CMake's answers.
namespace harness::build {

std::string toolchain_file(const Setting& setting);

/// Moves each `-DNAME=VALUE` out of `flags`. Throws Error for one that would replace the toolchain.
Words take_options(Words& flags);

/// "NAME" of `-DNAME=VALUE` and of `-DNAME:TYPE=VALUE`.
std::string option_name(const std::string& option);

/// Those of the options that the output of a first configure step reports as unused.
Words unused_options(const Words& options, std::string_view output);

struct CMakeTarget {
  std::string name;
  std::string path;  ///< of its file
  Words flags;       ///< the project's own, for its first source
  bool has_cpp = false;
};

/// Asks CMake's file API for the targets, which the next configure step will list.
void ask_for_targets(const std::string& build_folder);

/// The executable that has this name or file name or, for an empty name, the only one. Throws
/// Error, with the choices, if there is no such.
CMakeTarget find_executable(const std::string& build_folder, const std::string& name,
                            const Target& target);

/// The Error for a --run that is none of the `programs`, or is empty where there is not just one.
[[noreturn]] void refuse_program(const std::string& name, const Words& programs);

}  // namespace harness::build
