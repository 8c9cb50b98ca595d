#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "tests/support/scratch.hpp"

namespace harness::test {

using Arguments = std::vector<std::string>;
Arguments operator+(Arguments first, const Arguments& second);

struct Outcome {
  int status = 0;  ///< 128 + signal if killed
  std::string out;
  std::string err;
};

/// A program that runs in a session of its own, with its output kept in files. To change its
/// environment, start it through `env`.
class Command {
 public:
  explicit Command(const Arguments& arguments, const std::string& input = "");
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  Command(Command&&) = delete;
  Command& operator=(Command&&) = delete;
  ~Command();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] std::string output_so_far() const;
  Outcome wait();

 private:
  Scratch files_;
  pid_t pid_ = -1;
};

Outcome run(const Arguments& arguments, const std::string& input = "");

/// The built `harness` program.
std::string harness_path();
Outcome run_harness(const Arguments& arguments, const std::string& input = "");

/// Polls for up to a minute; returns whether the condition came true.
bool eventually(const std::function<bool()>& condition);

}  // namespace harness::test
