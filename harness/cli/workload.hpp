#pragma once

#include <optional>
#include <string>

#include "backends/runner/runner.hpp"
#include "harness/binary/executable.hpp"
#include "harness/result/target.hpp"

namespace harness::cli {

/// The program and what to count in it.
struct Workload {
  std::string file;                   ///< as named, which may be a script
  std::optional<Executable> program;  ///< absent when the job only attaches to running processes
  const Target* target = nullptr;     ///< null for a machine that is none of ours
  Job job;
};

inline bool is_firmware(const Workload& subject) {
  return subject.target != nullptr && is_bare_metal(*subject.target);
}

/// Finds the program of `command` and completes `job` with it. `wanted` is null if the user named
/// no target. Throws Error if it cannot be run, or is for another target.
Workload find_subject(const std::vector<std::string>& command, const Target* wanted, Job job);

/// Throws Error for a file that holds code but is no ELF file, such as a .hex or a .bin.
void refuse_image(const std::string& path);

Facts describe_build(const Executable& program);

}  // namespace harness::cli
