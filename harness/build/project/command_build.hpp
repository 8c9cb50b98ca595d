#pragma once

#include "harness/build/project/kept_build.hpp"

namespace harness::build {

/// Runs the command of --build in the copy of the tree, unless nothing has changed since it last
/// succeeded. Few Makefiles name all that a file depends on, so after any change it starts from a
/// clean copy. `known` are the paths that the build's inputs cover. Throws Error.
Built build_with_command(KeptBuild& build, const Project& project, const Words& known);

}  // namespace harness::build
