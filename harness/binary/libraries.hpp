#pragma once

#include <string>
#include <vector>

namespace harness {

struct LibrarySearch {
  std::string sysroot;       ///< tried in front of every absolute path
  std::string triplet;       ///< of Debian's multiarch folders
  std::string library_path;  ///< LD_LIBRARY_PATH
};

struct LoadedFiles {
  std::vector<std::string> paths;  ///< the program first
  /// Whether these hold all the code that can run: every library was found, and none but the C
  /// library refers to a way to load or start more.
  bool closed = true;
};

/// A program and the libraries that are loaded with it, as far as can be told without running it.
LoadedFiles files_loaded_with(const std::string& program, const LibrarySearch& search);

}  // namespace harness
