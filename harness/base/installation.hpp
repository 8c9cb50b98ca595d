#pragma once

#include <string>

/// Where harness's own files are, by their place relative to the running program. Each function
/// gives the path that the file should have if it is missing.
namespace harness {

/// LIBDIR/harness/`name`
std::string installed_library(const std::string& name);

/// DATADIR/harness/`name`
std::string installed_data(const std::string& name);

/// The user's own folder for what harness can make again: $XDG_CACHE_HOME/harness, or else
/// ~/.cache/harness. It is empty if neither variable names a folder.
std::string cache_folder();

}  // namespace harness
