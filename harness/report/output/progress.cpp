#include "harness/report/output/progress.hpp"

#include <fmt/format.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "harness/base/text.hpp"
#include "harness/report/output/terminal.hpp"
#include "harness/result/event_list.hpp"

namespace harness {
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
  if (const Counter* counter = find_counter(counters, kInstructions)) {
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

Progress::~Progress() {
  if (width_ != 0) draw("");
}

}  // namespace harness
