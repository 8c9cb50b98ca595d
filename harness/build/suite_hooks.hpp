#pragma once

#include <string>

#include "harness/base/workspace.hpp"
#include "harness/result/target.hpp"

namespace harness::build {

/// The path of harness/runtime/suite/hooks.c, linked for a Linux target. That for this machine is
/// installed, and any other is compiled once and cached. Throws Error if its compiler is missing.
std::string suite_hooks_for(const Target& target, Workspace& workspace);

}  // namespace harness::build
