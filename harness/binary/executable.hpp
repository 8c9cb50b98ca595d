#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace harness {

/// The ELF program that running a file comes down to.
struct Executable {
  std::string path;
  std::vector<std::string> arguments;  ///< as the kernel would pass them, after any `#!` lines
  uint16_t machine = 0;
  unsigned bits = 0;
  bool big_endian = false;
  bool position_independent = false;
  bool privileged = false;  ///< set-user-ID or set-group-ID
  std::string loader;       ///< empty for a static program
};

/// What to do with an executable text file that has no `#!` line.
enum class PlainText {
  Refuse,       ///< as execve does
  RunWithShell  ///< as shells and execvp do
};

/// Follows `#!` lines as the kernel does. Throws Error for whatever exec would refuse, except that
/// the program may be for any machine and its loader is not looked for.
Executable resolve_executable(std::string path, std::vector<std::string> arguments,
                              PlainText plain_text);

}  // namespace harness
