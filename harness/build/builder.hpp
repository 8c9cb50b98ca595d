#pragma once

#include <map>
#include <mutex>
#include <string>

#include "harness/base/workspace.hpp"
#include "harness/build/recipe.hpp"
#include "harness/build/toolchain.hpp"

namespace harness::build {

/// Builds programs, from several threads at once. What they share is compiled once.
class Builder {
 public:
  explicit Builder(Workspace& workspace) : workspace_(workspace) {}

  /// Links the program as `path`. Adds the compiler's messages about the user's sources to
  /// `messages`, one entry for each step. Throws Error, with the package for whatever is missing.
  Product build(const Recipe& recipe, Regions regions, const std::string& path, Words& messages);

  /// What `build` would use, for a build system to use in its place. Throws Error likewise.
  Toolchain toolchain(const Recipe& recipe, Regions regions, Words& messages);

  /// examine_compiler, which is run only once for each name.
  Compiler compiler(const std::string& name);

 private:
  class Job;
  struct SharedObject {
    std::mutex mutex;
    std::string path;
  };

  Workspace& workspace_;
  std::mutex mutex_;
  std::map<std::string, Compiler> compilers_;
  std::map<Words, SharedObject> objects_;  // by the command that makes them
};

}  // namespace harness::build
