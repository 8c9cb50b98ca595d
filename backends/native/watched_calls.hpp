#pragma once

#include "backends/native/cache/lookup_table.hpp"

namespace harness::native {

/// Has threads stop at the system calls that the Tracer must see. The tables are new.
void watch_calls(Tables& tables);

}  // namespace harness::native
