#pragma once

#include "backends/runner/backend.hpp"

/// The backend that counts nothing itself: it runs a Linux program and reports what its probe
/// counted.
namespace harness::in_process {

Backend backend();

}  // namespace harness::in_process
