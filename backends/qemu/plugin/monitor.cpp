#include "backends/qemu/plugin/monitor.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"

namespace harness::qemu {
namespace {

std::optional<uint64_t> hex_after(std::string_view text, std::string_view label) {
  return parse_number<uint64_t>(between(text, label, " \r\n"), 16);
}

}  // namespace

std::string Monitor::read_to_prompt() {
  constexpr int kPatienceMs = 30'000;
  std::string text;
  std::array<char, 4096> buffer{};
  while (socket_ >= 0 && !text.ends_with("\n(qemu) ")) {
    pollfd readable{socket_, POLLIN, 0};
    const int ready = ::poll(&readable, 1, kPatienceMs);
    const ssize_t got = ready > 0 ? ::read(socket_, buffer.data(), buffer.size()) : ready;
    if (got > 0) text.append(buffer.data(), static_cast<size_t>(got));
    if (got == 0 || (got < 0 && errno != EINTR)) socket_ = -1;
  }
  return socket_ >= 0 ? text : "";
}

std::string Monitor::ask(const std::string& command) {
  // The monitor takes an iteration of QEMU's main loop for each byte, and the up arrow has three.
  constexpr std::string_view kAgain = "\x1b[A\n";
  if (!std::exchange(has_greeted_, true)) read_to_prompt();
  const bool is_same = std::exchange(last_, command) == command;
  if (!write_all(socket_, is_same ? std::string(kAgain) : command + "\n")) socket_ = -1;
  return read_to_prompt();
}

std::optional<Monitor::Registers> Monitor::registers(unsigned cpu) {
  if (std::exchange(cpu_, cpu) != cpu) ask("cpu " + std::to_string(cpu));
  const std::string text = ask("info registers");
  const bool is_wide = contains(text, "X00=");
  Registers registers;
  const auto read = [&](uint64_t& value, std::string_view label) {
    const std::optional<uint64_t> number = hex_after(text, label);
    value = number.value_or(0);
    return number.has_value();
  };
  for (size_t index = 0; index < registers.arguments.size(); ++index) {
    const std::string label = (is_wide ? "X0" : "R0") + std::to_string(index) + "=";
    if (!read(registers.arguments[index], label)) return std::nullopt;
  }
  const bool is_whole = read(registers.stack, is_wide ? " SP=" : "R13=") &&
                        read(registers.link, is_wide ? "X30=" : "R14=");
  return is_whole ? std::optional(registers) : std::nullopt;
}

std::optional<uint64_t> Monitor::word(uint64_t address, unsigned bits) {
  return hex_after(ask((bits == 64 ? "x /1gx " : "x /1wx ") + std::to_string(address)), ": 0x");
}

}  // namespace harness::qemu
