#pragma once

#include "backends/native/cache/lookup_table.hpp"

namespace harness::native {

/// Fills in new tables so that threads stop at the system calls that the Tracer must see.
/// `with_waits` adds those in which a thread sleeps or waits for another.
void install_system_call_filter(Tables& tables, bool with_waits);

bool is_wait(size_t number);

}  // namespace harness::native
