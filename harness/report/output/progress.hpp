#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "harness/base/supervisor.hpp"
#include "harness/result/result.hpp"

namespace harness {

/// A line on the terminal that shows a long measurement to be alive, and is wiped at the end.
class Progress {
 public:
  static constexpr Duration kPeriod = std::chrono::milliseconds(500);

  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  Progress(Progress&&) = delete;
  Progress& operator=(Progress&&) = delete;
  ~Progress();

  /// Whether standard error is a terminal on which we are in the foreground.
  static bool possible();

  /// `stage` is empty, or such as "run 2 of 5".
  void start_run(std::string stage);

  /// Takes the counts since the last call.
  void advance(const std::vector<Counter>& counters);

 private:
  void draw(const std::string& text) const;

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string stage_;
  double instructions_ = 0;
  size_t width_ = 0;  // of the longest text so far
};

}  // namespace harness
