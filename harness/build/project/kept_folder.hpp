#pragma once

#include <string>

#include "harness/base/checksum.hpp"
#include "harness/base/workspace.hpp"

namespace harness::build {

/// The folder of one build, in the user's cache. No other command uses or removes it while this
/// object lives. All such folders have paths of one length, since a program may hold its path.
class KeptFolder {
 public:
  /// It never waits: if another command has the key's folder, this is a second folder for the key.
  /// Where there is no cache that can be written to, the folder is temporary.
  KeptFolder(const Checksum& key, Workspace& workspace);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Notes this folder's size, and removes the builds that have been unused for longest while the
  /// cache is over its bound.
  void trim_cache() const;

 private:
  std::string path_;
  Descriptor lock_;
};

/// Removes a file or a folder, if it is there. Throws Error if that fails.
void remove_path(const std::string& path);

/// Makes a folder with its parents. Throws Error if that fails.
void make_folders(const std::string& path);

}  // namespace harness::build
