#pragma once

#include <string>
#include <vector>

#include "harness/build/project/kept_build.hpp"

namespace harness::build {

/// A `-DNAME=VALUE` of the user's.
struct CMakeOption {
  std::string given;
  std::string located;  ///< with a path in its value made absolute
};

/// Configures as far as is needed, and builds the executable `name` or else the only one. An option
/// that the project does not use becomes a macro. Throws Error.
Built build_with_cmake(KeptBuild& build, const std::vector<CMakeOption>& options,
                       const std::string& name);

/// Builds a dependency without its tests and installs it. Built::path is its prefix.
Built install_with_cmake(KeptBuild& build, const std::vector<CMakeOption>& options);

}  // namespace harness::build
