#pragma once

#include <string>
#include <string_view>

namespace harness {

/// A source file as DWARF names it. The views point into the DebugInfo.
struct SourcePath {
  std::string_view name;
  std::string_view folder;  ///< where the compiler ran

  /// From the root if the folder is, and without `.` and `..` where they can be resolved.
  [[nodiscard]] std::string full() const;

  /// Without the folder, so that it is the same wherever the project is built.
  [[nodiscard]] std::string brief() const;
};

}  // namespace harness
