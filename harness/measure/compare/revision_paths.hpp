#pragma once

#include <string>

#include "harness/base/workspace.hpp"

namespace harness::measure {

/// Leads the paths that a user gave for the working tree to a copy of it. A relative path within
/// the tree stays as it is, so compilers must run in folder().
class RevisionPaths {
 public:
  /// Both are real paths.
  RevisionPaths(std::string top, std::string copy);

  /// The copy of the current folder; empty if that is outside the working tree.
  [[nodiscard]] const std::string& folder() const { return folder_; }

  /// The absolute path in the copy; empty for a path outside the working tree.
  [[nodiscard]] std::string copy_of(const std::string& path) const;

  /// What a compiler is to be given for the path.
  [[nodiscard]] std::string redirected(const std::string& path) const;
  [[nodiscard]] Words redirected_flags(const Words& flags) const;

  /// For a shell's command, in which only absolute paths can lead to the working tree.
  [[nodiscard]] std::string redirected_command(std::string command) const;

  /// Whether a file that a compiler has read is the working tree's own.
  [[nodiscard]] bool is_of_working_tree(const std::string& path) const;

  /// The text with the working tree's paths in place of the copy's.
  [[nodiscard]] std::string restored(const std::string& text) const;

 private:
  std::string top_;
  std::string copy_;
  std::string folder_;
};

/// The paths that flags such as -I and -L name.
Words paths_in(const Words& flags);

}  // namespace harness::measure
