#include "harness/cli/terminal.hpp"

#include <unistd.h>

#include <cerrno>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/process.hpp"

namespace harness::cli {

bool is_terminal(int descriptor) {
  return ::isatty(descriptor) != 0 && lookup(current_environment(), "TERM") != "dumb";
}

Painter painter_for(int descriptor) {
  return Painter(is_terminal(descriptor) &&
                 lookup(current_environment(), "NO_COLOR").value_or("").empty());
}

void print(std::string_view text) {
  if (write_all(STDOUT_FILENO, text)) return;
  throw Error("cannot write to standard output: " + errno_text(errno), "send it elsewhere");
}

void print_to_stderr(std::string_view text) { write_all(STDERR_FILENO, text); }

}  // namespace harness::cli
