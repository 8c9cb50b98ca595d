#pragma once

#include <string>

#include "harness/measure/backends.hpp"

namespace harness::measure {

struct Choice {
  const Backend* backend = nullptr;
  std::string reason;   ///< why the hardware counters were passed over for an exact engine
  std::string warning;  ///< what this machine lacks for a better choice
};

/// The backend that the job names, or else the one of lowest rank that gives all that the job asks
/// for. If that one lacks something on this machine, one that gives part of it stands in. Throws
/// Error if no backend can do the job. A user's own target adds its CPU and emulator to `job`.
Choice choose_backend(Job& job, Backends backends);

}  // namespace harness::measure
