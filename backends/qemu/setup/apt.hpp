#pragma once

#include <string>

#include "backends/qemu/setup/setup.hpp"
#include "harness/base/workspace.hpp"

/// Debian's package manager. Each function throws Error if it fails.
namespace harness::qemu {

bool has_apt();

/// Those of the packages that are not installed.
Words missing_packages(const Words& packages);

/// Installs as root, or else through sudo. There must be no Workspace meanwhile: dpkg is left to
/// finish whatever becomes of harness.
void install_packages(const Words& packages, const SetupOutput& output);

/// Fetches the source package of a binary one into `folder`, from the system's own archives and
/// checked against their keys. It needs no root, and leaves the system's lists as they are. Returns
/// the path of the .dsc file.
std::string fetch_source(const std::string& package, const std::string& folder);

/// The first choice of each entry in the Build-Depends field of a .dsc file.
Words build_dependencies(std::string_view description);

}  // namespace harness::qemu
