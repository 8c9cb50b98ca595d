#pragma once

#include <sys/types.h>

#include <string>
#include <thread>

#include "harness/base/file.hpp"

namespace harness {

/// Gives each run of a program the same standard input. A file is read from the same place. Each
/// run gets a pipe of its own for a pipe or a socket, with all that earlier runs were given and
/// then what follows. Nothing is taken from it unless the program reads, and its end is not
/// awaited.
class RepeatedInput {
 public:
  /// Signals that the process handles must be blocked already, since it starts threads.
  RepeatedInput();
  RepeatedInput(const RepeatedInput&) = delete;
  RepeatedInput& operator=(const RepeatedInput&) = delete;
  ~RepeatedInput() { stop(); }

  /// Before each run. Throws Error if an earlier one read more than can be kept.
  void rewind();

 private:
  void stop();
  void feed(Descriptor sink);
  [[nodiscard]] bool wait_for(int descriptor, short event, int timeout_ms = -1) const;
  [[nodiscard]] bool send(int sink, std::string_view bytes) const;
  [[nodiscard]] size_t offer(int sink) const;

  off_t start_;
  Descriptor source_;  // if it is a pipe or a socket
  std::string kept_;
  bool has_overflowed_ = false;
  Pipe stop_;
  std::thread feeder_;
};

}  // namespace harness
