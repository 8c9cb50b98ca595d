#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "harness/result/wire/record.hpp"

namespace harness {

/// Splits a console's output into wire records and other text, as its bytes arrive. How they are
/// divided among calls makes no difference, and other text takes no memory.
///
/// A record may begin anywhere in a line, and takes the line end that follows it, and an empty line
/// before it. A damaged one counts as both record and text, since the firmware's own words may be
/// what cut it short.
class WireFilter {
 public:
  /// Gets each record, whole or not, with the number of its line in the input.
  using Sink = std::function<void(uint64_t number, WireLine line)>;

  /// Keeps the records for log().
  WireFilter() = default;
  explicit WireFilter(Sink sink) : sink_(std::move(sink)) {}

  /// Returns the other text. Only what may yet be a record is held back.
  std::string feed(std::string_view bytes);

  /// Ends the input, and returns the other text that was held back.
  std::string finish();

  /// The records so far with their line numbers, for read_wire_log; empty if there are none.
  [[nodiscard]] const std::string& log() const { return log_; }

 private:
  enum class Escape { None, Begun, Control, Command };

  void take(char byte, std::string& text);
  void pass(std::string_view other, std::string& text);
  bool skips(char byte);
  void close(std::string& text);

  Sink sink_;
  std::string log_;
  std::string held_;    // the bytes of what may be a record
  std::string record_;  // the same without escape codes and padding
  Escape escape_ = Escape::None;
  bool after_record_ = false;
  bool at_line_start_ = true;
  bool holds_empty_line_ = false;
  uint64_t line_feeds_ = 0;
  uint64_t returns_ = 0;
};

/// Gives `sink` the records of a whole log, which is a console's output or a WireFilter's log().
void for_each_record(std::string_view log, const WireFilter::Sink& sink);

}  // namespace harness
