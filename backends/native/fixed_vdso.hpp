#pragma once

#include <string>

namespace harness::native {

/// A vDSO to stand in for the kernel's, in whole words. Each of its functions is a system call, so
/// neither reading the clock nor looking for them depends on the kernel or on the time.
std::string fixed_vdso();

}  // namespace harness::native
