#pragma once

#include <string>

#include "harness/base/file.hpp"
#include "harness/base/workspace.hpp"

namespace harness::measure {

/// The bytes that every run gets on standard input. `source` is the value of --input: a file, "-"
/// for our own input, or empty, which takes our own only if that is a file.
std::string read_program_input(const std::string& source);

/// A file with those bytes. Data in a pipe on our own input is left alone unless --input names it,
/// since it may be a shell's script. The programs are then watched, so that none is measured
/// without the input that it wants.
class InputFile {
 public:
  InputFile(const std::string& source, const std::string& bytes, const Workspace& workspace);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Whether data waits in our pipe. The file then holds one byte, to show who reads it.
  [[nodiscard]] bool holds_placeholder() const { return static_cast<bool>(watch_); }

  /// Throws Error if a program has read that byte.
  void check_unread() const;

 private:
  std::string path_;
  Descriptor watch_;
};

/// Throws the Error for data that waits in our pipe.
[[noreturn]] void refuse_pipe();

}  // namespace harness::measure
