#pragma once

#include <array>
#include <cstdint>

#include "harness/core/marker.h"
#include "harness/isa/transfer.hpp"
#include "harness/result/target.hpp"
#include "harness/trace/thread_counts.hpp"

namespace harness::exact {

InstructionSet isa_of(const Target& target);

/// The system calls that bear on counting or on memory, or that QEMU treats in its own way.
enum class SystemCall {
  Other,
  SetHandler,
  LeaveHandler,
  Exec,
  ExecAt,
  Clone,
  Fork,
  Vfork,
  Kill,        ///< with the signal as its second argument
  KillThread,  ///< as its third
  SetRobustList,
  Advise,
  ControlProcess,
  Confine,
  Optional,  ///< for an interface that a kernel may lack
  Exit,
  Map,
  Unmap,
  Control,
  Remap,
  Protect,
  Break,
  Attach,  ///< System V shared memory
  Detach,
  SetSignalStack,
  SetLimit,
  ChangeLimit,
  SetThreadAddress
};
SystemCall classify_system_call(InstructionSet isa, int64_t number);

/// A system call and its first arguments, without the sign that QEMU gives to 32-bit ones.
struct SystemRequest {
  SystemCall call = SystemCall::Other;
  std::array<uint64_t, 4> arguments{};
};

/// Whether the result of a system call is a negated errno.
inline bool is_error(int64_t result) { return result < 0 && result >= -4095; }

/// Whether an instruction can raise the signal. The numbers are the same on all our targets.
bool is_fault_signal(int number);

/// The answer to the ioctl by which the region runtime asks for a thread's counts.
HarnessAnswer answer_for(const trace::Counts& counts, const std::string& channel);

}  // namespace harness::exact
