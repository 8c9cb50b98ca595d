#pragma once

#include <cstdint>

#include "harness/model/target.hpp"
#include "harness/trace/transfer.hpp"

namespace harness::qemu {

trace::Isa isa_of(const Target& target);

/// The system calls that bear on counting.
enum class SystemCall { Other, SetHandler, LeaveHandler, Exec, ExecAt, Exit, Map, Unmap, Control };
SystemCall classify_system_call(trace::Isa isa, int64_t number);

/// Whether an instruction can raise the signal. The numbers are the same on all our targets.
bool is_fault_signal(int number);

}  // namespace harness::qemu
