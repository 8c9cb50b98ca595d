#pragma once

#include <string>
#include <string_view>

namespace harness::measure {

/// Standard error, shared by a firmware's own log and what harness says while it waits.
class Console {
 public:
  /// Shows the firmware's text as it arrives, so that it cannot act on a terminal: colour and
  /// cursor codes are left out, and other control characters and noise are spelled as \xNN.
  void show(std::string_view bytes);

  /// Ends a line that the firmware left open.
  void end_line();

  void say(const std::string& message);

 private:
  enum class Escape { None, Begun, Control };
  bool is_in_escape(char byte);

  std::string character_;  // the bytes so far of one in UTF-8
  Escape escape_ = Escape::None;
  bool is_in_line_ = false;
  bool after_return_ = false;
};

}  // namespace harness::measure
