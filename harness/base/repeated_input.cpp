#include "harness/base/repeated_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "harness/base/error.hpp"

namespace harness {
namespace {

constexpr size_t kInputChunk = size_t{64} << 10U;  // what a new pipe holds
constexpr size_t kMostKeptInput = size_t{1} << 30U;

}  // namespace

RepeatedInput::RepeatedInput() : start_(::lseek(STDIN_FILENO, 0, SEEK_CUR)) {
  struct stat status{};
  if (::fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
    source_ = Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
}

void RepeatedInput::rewind() {
  if (start_ >= 0) ::lseek(STDIN_FILENO, start_, SEEK_SET);
  if (!source_) return;
  stop();
  if (has_overflowed_) {
    throw Error("the program read more than 1 GiB from a pipe, which is too much to repeat",
                "give it a file as standard input");
  }
  Pipe pipe = make_pipe();
  stop_ = make_pipe();
  ::dup2(pipe.read.get(), STDIN_FILENO);
  ::fcntl(pipe.write.get(), F_SETFL, O_NONBLOCK);
  feeder_ = std::thread(&RepeatedInput::feed, this, std::move(pipe.write));
}

void RepeatedInput::stop() {
  if (!feeder_.joinable()) return;
  write_all(stop_.write.get(), "x");
  feeder_.join();
}

/// False if it is told to stop.
bool RepeatedInput::wait_for(int descriptor, short event, int timeout_ms) const {
  std::array<pollfd, 2> watched = {
      {{.fd = stop_.read.get(), .events = POLLIN}, {.fd = descriptor, .events = event}}};
  while (::poll(watched.data(), watched.size(), timeout_ms) < 0 && errno == EINTR) {
  }
  return watched[0].revents == 0;
}

bool RepeatedInput::send(int sink, std::string_view bytes) const {
  while (!bytes.empty() && wait_for(sink, POLLOUT)) {
    bytes.remove_prefix(
        static_cast<size_t>(std::max<ssize_t>(::write(sink, bytes.data(), bytes.size()), 0)));
  }
  return bytes.empty();
}

/// Copies what waits in the source to the empty sink, and leaves it in the source too.
size_t RepeatedInput::offer(int sink) const {
  std::string bytes(kInputChunk, '\0');
  const ssize_t peeked = ::recv(source_.get(), bytes.data(), bytes.size(), MSG_PEEK);
  const ssize_t copied = peeked >= 0 ? ::write(sink, bytes.data(), static_cast<size_t>(peeked))
                                     : ::tee(source_.get(), sink, bytes.size(), 0);
  return static_cast<size_t>(std::max<ssize_t>(copied, 0));
}

// The source may be what a shell's loop reads, so the first bytes stay in it until the program has
// shown that they are its own.
void RepeatedInput::feed(Descriptor sink) {
  if (!send(sink.get(), kept_)) return;
  size_t offered = 0;
  if (kept_.empty()) {
    if (!wait_for(source_.get(), POLLIN)) return;
    offered = offer(sink.get());
    constexpr int kLongestPauseMs = 16;
    for (int pause = 1; offered > 0 && bytes_waiting(sink.get()) == offered;
         pause = std::min(2 * pause, kLongestPauseMs)) {
      if (!wait_for(-1, 0, pause)) return;
    }
  }
  std::string chunk(kInputChunk, '\0');
  while (wait_for(source_.get(), POLLIN)) {
    const ssize_t got = ::read(source_.get(), chunk.data(), chunk.size());
    if (got <= 0) return;
    const std::string_view bytes(chunk.data(), static_cast<size_t>(got));
    has_overflowed_ = has_overflowed_ || kept_.size() + bytes.size() > kMostKeptInput;
    if (!has_overflowed_) kept_ += bytes;
    const size_t sent = std::min(offered, bytes.size());
    offered -= sent;
    if (!send(sink.get(), bytes.substr(sent))) return;
  }
}

}  // namespace harness
