#pragma once

#include <string>

#include "harness/base/supervisor.hpp"
#include "harness/result/wire/filter.hpp"

namespace harness::qemu {

/// What an emulated machine writes, for one run. The firmware's text is passed on as it comes; its
/// wire records and the emulator's own messages are kept back.
class Console {
 public:
  Console();

  void connect(Launch& launch, Watch& watch);

  /// Takes what is left once the emulator has ended.
  void finish();

  [[nodiscard]] const std::string& wire_log() const { return filter_.log(); }

  /// The emulator's first message that is no warning, without its name; empty if there was none.
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

 private:
  void drain();
  void take_errors(std::string_view bytes);
  void take_message(std::string_view line);

  Pipe from_output_ = make_pipe();
  Pipe from_errors_ = make_pipe();
  Descriptor either_;
  std::string buffer_;  // holds all that a pipe can
  WireFilter filter_;
  std::string line_;  // of standard error, while it may be the emulator's
  bool is_dumping_ = false;
  std::string complaint_;
};

}  // namespace harness::qemu
