#include "harness/report/output/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/process.hpp"
#include "harness/base/text.hpp"

namespace harness {

bool is_terminal(int descriptor) {
  return ::isatty(descriptor) != 0 && lookup(current_environment(), "TERM") != "dumb";
}

Painter painter_for(int descriptor) {
  return Painter(is_terminal(descriptor) &&
                 lookup(current_environment(), "NO_COLOR").value_or("").empty());
}

Charset locale_charset() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = lower_case(lookup(current_environment(), name).value_or(""));
    if (locale.empty()) continue;
    return contains(locale, "utf-8") || contains(locale, "utf8") ? Charset::Unicode
                                                                 : Charset::Ascii;
  }
  return Charset::Ascii;
}

size_t page_width(int descriptor) {
  constexpr size_t kMinWidth = 40;
  constexpr size_t kDefaultWidth = 120;
  std::optional<size_t> width =
      parse_number<size_t>(lookup(current_environment(), "COLUMNS").value_or(""));
  winsize size{};
  if (!width && ::ioctl(descriptor, TIOCGWINSZ, &size) == 0) width = size.ws_col;
  return width > 0U ? std::max(*width, kMinWidth) : kDefaultWidth;
}

void print(std::string_view text) {
  if (write_all(STDOUT_FILENO, text)) return;
  throw Error("cannot write to standard output: " + errno_text(errno), "send it elsewhere");
}

void print_to_stderr(std::string_view text) { write_all(STDERR_FILENO, text); }

void print_warning(std::string_view text) {
  print_to_stderr("harness: warning: " + printable(text) + "\n");
}

}  // namespace harness
