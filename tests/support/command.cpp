#include "tests/support/command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/process.hpp"

namespace harness::test {

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Command::Command(const Arguments& arguments, const std::string& input) {
  const std::string in = files_.write("in", input);
  const std::string out = files_.write("out", "");
  const std::string err = files_.write("err", "");
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);

  // A test runner started in the background ignores SIGINT, and its children would too.
  posix_spawnattr_t attributes;
  sigset_t all;
  ::sigfillset(&all);
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  const int failed = ::posix_spawnp(&pid_, arguments.front().c_str(), &actions, &attributes,
                                    exec_array(arguments).data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (failed != 0) {
    throw Error("cannot start " + arguments.front() + ": " + errno_text(failed),
                "scripts/test installs what the tests need");
  }
}

Command::~Command() {
  if (pid_ <= 0) return;
  ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

std::string Command::output_so_far() const { return read_file(files_.path("out")).value(); }

Outcome Command::wait() {
  int status = 0;
  ::waitpid(std::exchange(pid_, -1), &status, 0);
  return {shell_status(status), output_so_far(), read_file(files_.path("err")).value()};
}

Outcome run(const Arguments& arguments, const std::string& input) {
  return Command(arguments, input).wait();
}

std::string harness_path() { return build_path("bin/harness"); }

Outcome run_harness(const Arguments& arguments, const std::string& input) {
  return run(Arguments{harness_path()} + arguments, input);
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace harness::test
