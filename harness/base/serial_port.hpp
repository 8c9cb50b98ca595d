#pragma once

#include <memory>
#include <string>

#include "harness/base/file.hpp"

namespace harness {

/// A serial port, held for reading alone: raw, 8N1, without flow control, and not blocking. Its
/// settings are put back when it is dropped.
class SerialPort {
 public:
  /// `baud` is any rate that the driver takes. Throws Error if the port cannot be had.
  SerialPort(const std::string& path, unsigned baud);
  SerialPort(const SerialPort&) = delete;
  SerialPort& operator=(const SerialPort&) = delete;
  ~SerialPort();

  [[nodiscard]] int descriptor() const { return port_.get(); }

 private:
  struct Settings;  // the kernel's header for them clashes with <termios.h>

  Descriptor port_;
  std::unique_ptr<Settings> original_;
};

}  // namespace harness
