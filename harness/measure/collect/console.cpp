#include "harness/measure/collect/console.hpp"

#include <unistd.h>

#include <bit>
#include <utility>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"

namespace harness::measure {
namespace {

size_t leading_ones(char byte) {
  return static_cast<size_t>(std::countl_one(static_cast<unsigned char>(byte)));
}

}  // namespace

bool Console::is_in_escape(char byte) {
  const Escape before = std::exchange(escape_, Escape::None);
  if (byte == '\x1b') {
    escape_ = Escape::Begun;
  } else if (before == Escape::Begun ? byte == '['
                                     : before == Escape::Control && byte >= ' ' && byte <= '?') {
    escape_ = Escape::Control;
  }
  return escape_ != Escape::None || (before == Escape::Control && byte >= '@' && byte <= '~');
}

void Console::show(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (byte == '\0' || is_in_escape(byte)) continue;
    if (leading_ones(byte) != 1) text += printable(std::exchange(character_, {}));
    if (byte == '\n' || byte == '\r') {
      if (is_in_line_ || (byte == '\n' && !after_return_)) text += '\n';
    } else if (byte == '\t') {
      text += byte;
    } else if (character_ += byte; character_.size() >= leading_ones(character_.front())) {
      text += printable(std::exchange(character_, {}));
    }
    after_return_ = byte == '\r' && (is_in_line_ || after_return_);
    is_in_line_ = byte != '\n' && byte != '\r';
  }
  write_all(STDERR_FILENO, text);
}

void Console::end_line() {
  if (is_in_line_) show("\n");
}

void Console::say(const std::string& message) {
  end_line();
  write_all(STDERR_FILENO, "harness: " + message + "\n");
}

}  // namespace harness::measure
