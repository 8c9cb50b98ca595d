#include "harness/cli/progress.hpp"

#include <fmt/core.h>
#include <termios.h>
#include <unistd.h>

#include <utility>

#include "harness/base/text.hpp"
#include "harness/cli/terminal.hpp"

namespace harness::cli {
namespace {

using namespace std::chrono_literals;

constexpr Duration kQuietTime = 2s;

/// A program that has put the terminal in raw mode is drawing on it.
bool program_owns_screen() {
  termios mode{};
  return ::tcgetattr(STDERR_FILENO, &mode) == 0 && (mode.c_lflag & ICANON) == 0;
}

}  // namespace

bool Progress::possible() {
  const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
  return is_terminal(STDERR_FILENO) && (foreground <= 0 || foreground == ::getpgrp());
}

void Progress::start_run(std::string stage) {
  stage_ = std::move(stage);
  instructions_ = 0;
}

void Progress::advance(const std::vector<Counter>& counters) {
  if (const Counter* counter = find_counter(counters, "instructions")) {
    instructions_ += counter->value.value_or(0);
  }
  const Duration elapsed = std::chrono::steady_clock::now() - start_;
  if (elapsed < kQuietTime || !possible() || program_owns_screen()) return;

  std::string text = fmt::format("harness: {} s", elapsed / 1s);
  if (!stage_.empty()) text += ", " + stage_;
  if (instructions_ > 0) {
    text += ", " + with_commas(static_cast<uint64_t>(instructions_)) + " instructions";
  }
  // Drawn from the cursor on, and the cursor put back, so that nothing the program has printed is
  // overwritten. Wrapping is off meanwhile.
  print_to_stderr(
      "\x1b"
      "7\x1b[?7l\x1b[K" +
      text +
      "\x1b[?7h\x1b"
      "8");
  shown_ = true;
}

void Progress::wipe() {
  if (std::exchange(shown_, false)) print_to_stderr("\x1b[K");
}

}  // namespace harness::cli
