#include "harness/base/tcp.hpp"

#include <netdb.h>
#include <sys/socket.h>
#include <sys/time.h>

#include <array>
#include <cerrno>
#include <memory>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

using Candidates = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

Candidates resolve(const std::string& host, uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int failure = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
  if (failure != 0) {
    throw Error("cannot find the host " + quote(host) + ": " + ::gai_strerror(failure),
                "check its name, or give its IP address");
  }
  return {found, ::freeaddrinfo};
}

TcpAddress address_of(int socket) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (::getsockname(socket, address, &size) != 0 ||
      ::getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    throw_system_error("learn a socket's address");
  }
  return {host.data(), parse_number<uint16_t>(port.data()).value_or(0)};
}

}  // namespace

TcpAddress parse_tcp_address(std::string_view text) {
  const std::string_view rest = text.starts_with(kTcpScheme) ? text.substr(kTcpScheme.size()) : "";
  const size_t colon = rest.rfind(':');
  std::string_view host = rest.substr(0, colon);
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  if (has_brackets) host = host.substr(1, host.size() - 2);
  const auto port = parse_number<uint16_t>(rest.substr(colon + 1));
  if (colon == std::string_view::npos || !port ||
      host.find_first_of(has_brackets ? "[]/" : "[]/:") != std::string_view::npos) {
    throw Error("bad address " + quote(text),
                "give tcp://HOST:PORT, tcp://[IPV6]:PORT or tcp://:PORT, with a port up to 65535");
  }
  return {std::string(host), *port};
}

std::string to_string(const TcpAddress& address) {
  const bool is_six = address.host.find(':') != std::string::npos;
  return std::string(kTcpScheme) + (is_six ? "[" + address.host + "]" : address.host) + ":" +
         std::to_string(address.port);
}

Descriptor tcp_connect(const TcpAddress& address, std::chrono::nanoseconds patience) {
  using namespace std::chrono_literals;
  const timeval limit{static_cast<time_t>(patience / 1s),
                      static_cast<suseconds_t>(patience % 1s / 1us)};
  const Candidates candidates =
      resolve(address.host.empty() ? "127.0.0.1" : address.host, address.port);
  int failure = 0;
  for (const addrinfo* next = candidates.get(); next != nullptr; next = next->ai_next) {
    Descriptor socket(::socket(next->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (socket && ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
        ::connect(socket.get(), next->ai_addr, next->ai_addrlen) == 0) {
      return socket;
    }
    failure = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  throw Error("cannot connect to " + quote(to_string(address)) + ": " + errno_text(failure),
              failure == ECONNREFUSED
                  ? "start the server first; for a program with HARNESS_OUTPUT=tcp://, add --listen"
                  : "check the address, and that the board is on the network");
}

TcpListener tcp_listen(const TcpAddress& address) {
  // To the region runtime, too, localhost is 127.0.0.1.
  const bool is_loopback = address.host.empty() || address.host == "localhost";
  const Candidates candidates = resolve(is_loopback ? "127.0.0.1" : address.host, address.port);
  int failure = 0;
  for (const addrinfo* next = candidates.get(); next != nullptr; next = next->ai_next) {
    Descriptor socket(::socket(next->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int on = 1;
    if (socket) ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (socket && ::bind(socket.get(), next->ai_addr, next->ai_addrlen) == 0 &&
        ::listen(socket.get(), SOMAXCONN) == 0) {
      const TcpAddress bound = address_of(socket.get());
      return {std::move(socket), bound};
    }
    failure = errno;
  }
  throw Error("cannot listen on " + quote(to_string(address)) + ": " + errno_text(failure),
              failure == EADDRINUSE || failure == EACCES
                  ? "give another port, or 0 for a free one"
                  : "give an address of this machine, or none for loopback");
}

}  // namespace harness
