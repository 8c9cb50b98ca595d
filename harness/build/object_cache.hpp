#pragma once

#include <optional>
#include <string>

#include "harness/base/checksum.hpp"
#include "harness/base/workspace.hpp"

namespace harness::build {

/// Adds the driver's answer to `-###`, and the size and age of the programs that it names. False if
/// it names none. `command` compiles one source, in `folder` if that is given.
bool add_toolchain(Words command, const Workspace& workspace, Checksum& key,
                   const std::string& folder = "");

/// A place in the user's cache folder for one object of harness's own code. Compiling the runtime
/// takes longer than all the rest of a small comparison.
///
/// The key covers the preprocessed source, the commands that the compiler's driver would run, with
/// `-march=native` and specs files expanded, and the size and age of the programs in them. A cache
/// that is missing, damaged or read-only only costs a compilation.
class CachedObject {
 public:
  /// `command` compiles one source, and lacks only `-c` and `-o`. `preprocessor_flags` can change
  /// nothing but the preprocessed source, so they are no part of the key themselves.
  CachedObject(const Words& command, const Words& preprocessor_flags, const Workspace& workspace);

  /// Copies the object to `path`. False if the cache does not have it.
  [[nodiscard]] bool restore(const std::string& path) const;

  /// Keeps the object at `path`, and drops those that have been unused for longest.
  void store(const std::string& path) const;

 private:
  std::optional<Checksum> key_;  // absent if the object cannot be cached
};

}  // namespace harness::build
