#pragma once

#include "backends/native/cpu_model.hpp"
#include "backends/native/tracee.hpp"

namespace harness::native {

/// The seed of the sixteen bytes at AT_RANDOM.
inline constexpr int kRandomSeed = 1;

/// Makes the auxiliary vector of a program that has just been exec'ed the same in every run. With a
/// fixed CPU model, it is the same on every kernel too.
void fix_initial_stack(Tracee& tracee, const CpuModel& cpu);

}  // namespace harness::native
