#pragma once

#include <sys/types.h>

#include <vector>

namespace harness {

/// Whether the process exists and has a thread that has not exited.
bool is_running(pid_t pid);

/// Every running process below `ancestor`, from /proc, but for `spared` and what is below them.
std::vector<pid_t> descendants_of(pid_t ancestor, const std::vector<pid_t>& spared = {});

}  // namespace harness
