#pragma once

#include <sys/stat.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "harness/build/recipe.hpp"

namespace harness::build {

struct TreeFile {
  struct stat status{};
  std::string link;  ///< where a symbolic link points, if that is within the tree
};

/// The files that a project is built from: those of its folder, and those that they reach by a
/// relative path such as `../common`. Version control's folders and other builds are left out.
struct SourceTree {
  std::string root;    ///< the folder that holds them all
  std::string folder;  ///< the project's own: `root`, or a folder below it
  /// By the path that follows `root`, which starts with a slash. Folders are among them.
  std::map<std::string, TreeFile> files;
  /// Every word in the files that describe the build, and in the build command.
  std::set<std::string, std::less<>> words;
  /// The environment variables that CMake's files among those name.
  std::set<std::string, std::less<>> cmake_variables;
};

/// Throws Error if the folder cannot be read, or is far larger than any project.
SourceTree read_tree(const std::string& folder, const Project& project);

/// Whether CMake, Make or a like tool reads the file to learn how to build.
bool describes_build(std::string_view path);

bool is_header(std::string_view path);

/// Whether `path` is `folder` or lies below it.
bool is_within(std::string_view path, std::string_view folder);

}  // namespace harness::build
