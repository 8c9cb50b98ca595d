#pragma once

#include <functional>
#include <string>

#include "harness/base/checksum.hpp"
#include "harness/build/project/source_tree.hpp"

/// What a build reads outside its project's tree.
namespace harness::build {

/// Gives the path by which a build reaches an existing file or folder of the user's.
using Locate = std::function<std::string(const std::string& path)>;

/// The flags with `locate` applied to each path in them: a build runs in another folder.
Words with_paths(Words flags, const Locate& locate);

/// The same for the value of CMake's option `-DNAME=VALUE`, if that is a path.
std::string option_with_path(const std::string& option, const Locate& locate);

/// Adds the state of a file or, for a folder, of the headers and libraries below it.
void add_files(const std::string& path, Checksum& sum);

/// Adds what changes when a package with headers or libraries is installed or upgraded.
void add_system_folders(const Target& target, Checksum& sum);

/// Adds the environment variables that a compiler reads, and those that the project mentions.
void add_variables(const SourceTree& tree, Checksum& sum);

/// Whether `commands` name an existing absolute path that is in none of the `known` folders and
/// none of the system's.
bool names_unknown_path(std::string_view commands, Words known);

}  // namespace harness::build
