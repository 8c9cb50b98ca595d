#pragma once

#include "harness/measure/backends.hpp"

namespace harness::measure {

/// The request with its program found, and its environment and events spelt out. Throws Error for
/// an option that does not apply to the program.
Job make_job(const Request& request, Backends backends);

/// The first option that only firmware has a use for; empty if there is none.
std::string board_only_option(const EngineOptions& engine);

}  // namespace harness::measure
