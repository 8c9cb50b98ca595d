#pragma once

#include "backends/exact/handover.hpp"
#include "backends/runner/backend.hpp"

/// The native backend: x86-64 programs run on the real CPU from a code cache, with a counter for
/// each block.
namespace harness::native {

/// `emulate` is offered each program for another target that a run execs.
Backend backend(exact::Emulate emulate);

}  // namespace harness::native
