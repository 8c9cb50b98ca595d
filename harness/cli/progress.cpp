#include "harness/cli/progress.hpp"

#include <fmt/format.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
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
  // Drawn at the right edge of the cursor's line, out of the way of what the program prints there.
  // The cursor is saved and put back.
  width_ = std::max(width_, text.size());
  draw(text);
}

void Progress::draw(const std::string& text) const {
  constexpr char kEscape = '\x1b';
  print_to_stderr(fmt::format("{0}7{0}[999C{0}[{1}D{2:>{1}}{0}8", kEscape, width_, text));
}

void Progress::wipe() {
  if (width_ != 0) draw("");
}

StatusLine::StatusLine(bool wanted, std::string activity, size_t total)
    : is_shown_(wanted && Progress::possible()), activity_(std::move(activity)), total_(total) {}

void StatusLine::begin(const std::string& label) {
  const std::lock_guard lock(mutex_);
  running_.push_back(label);
  draw();
}

void StatusLine::end(const std::string& label) {
  const std::lock_guard lock(mutex_);
  std::erase(running_, label);
  ++done_;
  draw();
}

void StatusLine::draw() const {
  if (!is_shown_) return;
  const std::string text =
      fmt::format("[{}/{}] {} {}", done_, total_, activity_, printable(join(running_, ", ")));
  // Wrapping is off meanwhile, so that a long line stays one line.
  print_to_stderr(running_.empty() ? "\r\x1b[K" : "\r\x1b[K\x1b[?7l" + text + "\x1b[?7h\r");
}

}  // namespace harness::cli
