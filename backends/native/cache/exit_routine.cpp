#include "backends/native/cache/exit_routine.hpp"

#include "backends/native/cache/context.hpp"

namespace harness::native {
namespace {

// Linux's numbers for x86-64.
constexpr uint64_t kSetSignalMask = 14;
constexpr uint64_t kGetThreadId = 186;
constexpr uint64_t kSignalThread = 200;
constexpr uint64_t kReplaceMask = 2;
constexpr uint64_t kTrapSignal = 5;

ExitRoutine write_exit_routine() {
  constexpr uint64_t kMaskOffset = 256;
  ExitRoutine routine;
  Assembler code(0);
  const auto here = [&] { return static_cast<uint32_t>(code.here()); };
  for (size_t index = 0; index < kSavedAtExit.size(); ++index) {
    code.store(offsetof(Context, saved) + index * sizeof(uint64_t), kSavedAtExit[index]);
  }
  routine.has_saved_registers = here();
  code.set(Rax, kSetSignalMask);
  code.set(Rdi, kReplaceMask);
  code.append("\x48\x8d\x35");  // LEA RSI, [RIP + displacement]
  code.put32(kMaskOffset - (code.here() + sizeof(uint32_t)));
  code.load(Rdx, offsetof(Context, signal_mask_address));
  code.set(R10, sizeof(uint64_t));
  code.system_call();

  routine.has_blocked_signals = here();
  code.set(Rax, kGetThreadId);
  code.system_call();
  code.append("\x89\xc7");  // MOV EDI, EAX
  code.set(Rsi, kTrapSignal);
  code.set(Rax, kSignalThread);
  code.system_call();
  routine.has_signalled = here();
  code.append("\x0f\x0b");  // UD2

  routine.gadget = here();
  code.append(kGadget);
  code.append(std::string(kRoomAfterGadget, '\0'));
  code.align(kMaskOffset);
  code.put64(~(uint64_t{1} << (kTrapSignal - 1)));
  routine.code = code.bytes();
  return routine;
}

}  // namespace

const ExitRoutine& exit_routine() {
  static const ExitRoutine routine = write_exit_routine();
  return routine;
}

}  // namespace harness::native
