#pragma once

#include <map>
#include <string>

#include "harness/build/recipe.hpp"

/// The shell scripts that stand between a project's build and the target's tools.
///
/// The compilers that a project is given are such scripts. They put the target's flags before the
/// project's and the user's flags after them, so the user's win however the project sets its own.
/// They also link the board, into the programs of configure checks too.
namespace harness::build {

/// If the build's environment has this variable, the compilers add their arguments to that file.
inline constexpr const char* kLogVariable = "HARNESS_LOG";
/// The path of the JobSlots that the compilers share, and their number.
inline constexpr const char* kJobsVariable = "HARNESS_JOBS";
inline constexpr const char* kJobCountVariable = "HARNESS_JOB_COUNT";
/// Starts a line in which a script refuses to go on.
inline constexpr std::string_view kRefusal = "harness refuses: ";

/// What a build is given.
struct Setting {
  const Target* target = nullptr;
  std::string folder;  ///< the kept folder
  Toolchain toolchain;
  Words flags;     ///< for every compilation, after the user's
  Words prefixes;  ///< where the project's dependencies are installed
  bool is_static = false;
  std::string command;  ///< of --build; empty for CMake
  /// The project knows of cross-compiling, so one inside it may be a tool for this machine.
  bool may_build_tools = false;
};

/// Flags that define the macros `-DNAME=VALUE`, with no warning if the project defines them too.
Words overriding(const Words& macros);

/// Whether the build must keep away from this machine's libraries.
bool is_cross(const Target& target);

/// The target's tools by the names that Make gives them: CC, CXX, AR and so on.
std::map<std::string, std::string> tools_of(const Setting& setting);

/// The text of each script, by its path. FOLDER/run runs its arguments in the build's environment.
std::map<std::string, std::string> scripts_of(const Setting& setting);

/// Where the programs of a --build look for the shared libraries that it made.
inline std::string library_links(const std::string& folder) { return folder + "/build"; }

}  // namespace harness::build
