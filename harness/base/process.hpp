#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace harness {

/// NAME=VALUE entries, in order.
using Environment = std::vector<std::string>;

Environment current_environment();
std::optional<std::string> lookup(const Environment& environment, std::string_view name);

/// Adds a NAME=VALUE entry in place of any of that name.
void set_variable(Environment& environment, const std::string& entry);

/// The file that a shell would run for `name`: itself if it has a slash, else the first executable
/// of that name on PATH, else the first such file that is not executable.
std::optional<std::string> find_program(const std::string& name);

/// The null-terminated array that exec takes. It points into `strings`.
std::vector<char*> exec_array(const std::vector<std::string>& strings);

/// The exit status as a shell shows it: 128 + signal for a killed process.
int shell_status(int wait_status);

/// The signal that such a status stands for, or 0.
inline int signal_in_status(int status) {
  return status > 128 && status <= 128 + 64 ? status - 128 : 0;
}

/// "SIGSEGV" for 11.
std::string signal_name(int number);

/// Whether this process ignores the signal.
bool is_ignored(int number);

/// The CPUs that this thread may run on; none if that cannot be known.
std::vector<int> allowed_cpus();
bool pin_to(const std::vector<int>& cpus);

struct Captured {
  int status = 0;
  std::string output;  ///< standard output and standard error together
};

/// Runs a short helper program with a few bytes of input at most. Nothing if it cannot be started.
std::optional<Captured> capture(const std::vector<std::string>& arguments,
                                std::string_view input = {});

}  // namespace harness
