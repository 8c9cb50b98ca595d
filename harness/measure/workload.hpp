#pragma once

#include <string>

#include "backends/runner/runner.hpp"

/// Finds the program that a command names, and says what is wrong with a file that cannot be one.
namespace harness::measure {

/// Completes `job` with the program of its command and that program's target. Throws Error if it
/// cannot be run, or is for another target than the job names.
void find_workload(Job& job);

/// The same for a statically linked file that is only read, and so need not be one that could run
/// here. Returns false, and leaves `job` alone, for a file that needs find_workload.
bool find_file_to_read(Job& job);

/// Throws Error for a file that holds code but is no ELF file, such as a .hex or a .bin.
void refuse_image(const std::string& path);

Facts describe_build(const Executable& program);

}  // namespace harness::measure
