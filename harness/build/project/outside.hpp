#pragma once

#include <functional>
#include <string>

#include "harness/base/checksum.hpp"
#include "harness/build/project/source_tree.hpp"

/// What a build reads outside its project's tree.
namespace harness::build {

/// Where a path would start in the flag, which follows `previous`; or npos.
size_t start_of_path(std::string_view flag, std::string_view previous);

/// Gives the path by which a build reaches an existing file or folder of the user's.
using Locate = std::function<std::string(const std::string& path)>;

/// The flags with `locate` applied to each path in them: a build runs in another folder.
Words with_paths(Words flags, const Locate& locate);

/// The same for the value of CMake's option `-DNAME=VALUE`, if that is a path.
std::string option_with_path(const std::string& option, const Locate& locate);

/// Adds the size and time of a file or, for a folder, of the headers and libraries below it.
void add_files(const std::string& path, Checksum& sum);

/// Adds the contents of harness's own headers and linker scripts, which another installation of the
/// same version has too.
void add_resources(Checksum& sum);

/// Adds what changes when a package with headers or libraries is installed or upgraded.
void add_system_folders(const Target& target, Checksum& sum);

/// Adds the environment variables that a compiler reads, and those that the project may: any word
/// in a Makefile can be one.
void add_variables(const SourceTree& tree, bool is_cmake, Checksum& sum);

/// The existing absolute paths in `commands` that are in none of the `known` folders and none of
/// the system's.
Words unknown_paths(std::string commands, Words known);

}  // namespace harness::build
