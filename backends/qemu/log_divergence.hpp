#pragma once

#include "backends/exact/shared/divergence.hpp"
#include "backends/qemu/log_calls.hpp"

namespace harness::qemu {

/// Adds what a logged call shows of QEMU running the program differently from Linux.
void note_divergence(const LoggedCall& call, exact::Divergences& divergences);

}  // namespace harness::qemu
