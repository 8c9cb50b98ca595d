#include "harness/measure/collect/log_source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "harness/base/error.hpp"
#include "harness/base/tcp.hpp"
#include "harness/base/text.hpp"

namespace harness::measure {
namespace {

using namespace std::chrono_literals;

constexpr unsigned kDefaultBaud = 115200;
constexpr Duration kConnectPatience = 10s;
constexpr size_t kChunk = 64 * 1024;
constexpr size_t kMostPeers = 256;  // others wait in the kernel's queue

/// Nothing at the end, with errno set to its cause or to 0.
std::optional<std::string> read_some(int descriptor) {
  std::string bytes(kChunk, '\0');
  errno = 0;
  const ssize_t got = ::read(descriptor, bytes.data(), bytes.size());
  if (got < 0 && (errno == EAGAIN || errno == EINTR)) return "";
  if (got <= 0) return std::nullopt;
  bytes.resize(static_cast<size_t>(got));
  return bytes;
}

Error cannot_read(const std::string& path, int number) {
  const bool is_port = path.starts_with("/dev/") || lower_case(path).starts_with("com");
  const bool is_address =
      path.find(':') != std::string::npos && parse_number<int>(split(path, ':').back());
  return {"cannot read " + quote(path) + ": " + errno_text(number),
          is_address ? "an address is written tcp://HOST:PORT"
          : is_port  ? "check that the board is plugged in; ls /dev/serial/by-id shows the ports"
                     : "name the file that HARNESS_OUTPUT wrote, or a saved console log"};
}

}  // namespace

LogSource::LogSource(const SourceOptions& options) : name_(options.name) {
  const bool is_tcp = name_.starts_with(kTcpScheme);
  if (options.listen && !is_tcp) {
    throw Error("--listen needs an address, not " + quote(name_), "give tcp://:PORT");
  }
  const Error no_port("--baud is for a serial port, and " + quote(name_) + " is none", "drop it");
  if (options.baud && is_tcp) throw Error(no_port);
  if (is_tcp) open_tcp(options);  // Ctrl-C may end a wait for the connection: nothing is lost
  signals_.emplace();
  if (!is_tcp) open_path(options);
  if (options.baud && kind_ != Kind::Serial) throw Error(no_port);
}

void LogSource::open_tcp(const SourceOptions& options) {
  const TcpAddress address = parse_tcp_address(name_);
  if (options.listen || address.host.empty()) {
    TcpListener listener = tcp_listen(address);
    kind_ = Kind::Listener;
    name_ = to_string(listener.address);
    owned_ = std::move(listener.socket);
  } else if (address.port == 0) {
    throw Error("there is no port 0 to connect to", "give the server's port, or add --listen");
  } else {
    kind_ = Kind::Connection;
    owned_ = tcp_connect(address, options.timeout.value_or(kConnectPatience));
  }
  descriptor_ = owned_.get();
}

void LogSource::open_path(const SourceOptions& options) {
  const bool is_input = name_ == "-" || name_ == "/dev/stdin";
  struct stat status{};
  if ((is_input ? ::fstat(STDIN_FILENO, &status) : ::stat(name_.c_str(), &status)) != 0) {
    throw cannot_read(name_, errno);
  }
  if (S_ISDIR(status.st_mode)) throw cannot_read(name_, EISDIR);
  kind_ = S_ISREG(status.st_mode) ? Kind::File : Kind::Pipe;
  if (is_input) {
    descriptor_ = STDIN_FILENO;
  } else if (S_ISCHR(status.st_mode)) {
    kind_ = Kind::Serial;
    descriptor_ = port_.emplace(name_, options.baud.value_or(kDefaultBaud)).descriptor();
  } else {
    // Without O_NONBLOCK, a FIFO would wait here for its writer, past any timeout.
    owned_ = Descriptor(::open(name_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!owned_) throw cannot_read(name_, errno);
    descriptor_ = owned_.get();
  }
}

bool LogSource::is_interrupted() { return signals_ && signals_->pending_interrupt() != 0; }

std::string LogSource::read(Duration patience) {
  const auto milliseconds =
      static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(patience).count());
  if (kind_ == Kind::Listener) return read_peers(milliseconds);
  pollfd polled{descriptor_, POLLIN, 0};
  if (::poll(&polled, 1, milliseconds) <= 0) return "";
  std::optional<std::string> bytes = read_some(descriptor_);
  if (bytes) return std::move(*bytes);
  has_ended_ = true;
  failure_ = errno;
  return "";
}

std::string LogSource::read_peers(int milliseconds) {
  auto polled =
      transformed(peers_, [](Peer& peer) { return pollfd{peer.socket.get(), POLLIN, 0}; });
  polled.push_back({peers_.size() < kMostPeers ? descriptor_ : -1, POLLIN, 0});
  if (::poll(polled.data(), polled.size(), milliseconds) <= 0) return "";

  std::string lines;
  for (size_t index = 0; index < peers_.size(); ++index) {
    if (polled[index].revents == 0) continue;
    Peer& peer = peers_[index];
    const std::optional<std::string> bytes = read_some(peer.socket.get());
    if (!bytes) peer.socket.close();
    peer.unfinished += bytes.value_or(peer.unfinished.empty() ? "" : "\n");
    const size_t end = peer.unfinished.find_last_of("\r\n") + 1;
    const size_t size = end == 0 && peer.unfinished.size() > kChunk ? peer.unfinished.size() : end;
    lines.append(peer.unfinished, 0, size);
    peer.unfinished.erase(0, size);
  }
  std::erase_if(peers_, [](const Peer& peer) { return !peer.socket; });
  while (polled.back().revents != 0 && peers_.size() < kMostPeers) {
    Descriptor socket(::accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!socket) break;
    peers_.push_back({.socket = std::move(socket)});
  }
  return lines;
}

std::string LogSource::rest() {
  std::string lines;
  for (const Peer& peer : std::exchange(peers_, {})) {
    if (!peer.unfinished.empty()) lines += peer.unfinished + '\n';
  }
  return lines;
}

}  // namespace harness::measure
