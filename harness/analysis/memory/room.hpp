#pragma once

#include "harness/binary/reservations.hpp"
#include "harness/model/memory_detail.hpp"

namespace harness {

/// Adds what the linker script reserved to the run's numbers and to the stack that lies there, and
/// warns of a stack or heap that has outgrown its room, or with no run, of a worst case that would.
void check_room(const Reservations& reserved, MemoryDetail& detail, Run& run);

}  // namespace harness
