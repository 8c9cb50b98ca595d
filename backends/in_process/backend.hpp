#pragma once

#include <memory>

#include "backends/runner/runner.hpp"

/// The backend that counts nothing itself: it runs a Linux program and believes its probe.
namespace harness::in_process {

std::unique_ptr<Runner> make_runner(const Job& job);

}  // namespace harness::in_process
