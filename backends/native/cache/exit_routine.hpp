#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "backends/native/cache/assembler.hpp"

namespace harness::native {

inline constexpr std::array kSavedAtExit = {Rax, Rcx, Rdx, Rsi, Rdi, R10, R11};

/// The code by which a thread stops for harness. It lies at the start of each arena, and the
/// members are offsets in it.
///
/// It blocks every signal but SIGTRAP and sends itself that. A breakpoint would be simpler, but if
/// the program has blocked or ignored SIGTRAP, the kernel would reset that.
struct ExitRoutine {
  std::string code;
  uint32_t has_saved_registers = 0;  ///< from here on they are in Context::kept
  uint32_t has_blocked_signals = 0;  ///< from here on the mask is in Context::signal_mask
  uint32_t has_signalled = 0;        ///< where it stops
  uint32_t gadget = 0;               ///< a copy of kGadget
};

/// A SYSCALL instruction for the calls that harness injects, and a name for memfd_create.
inline constexpr std::string_view kGadget{"\x0f\x05harness\0", 10};

/// After the routine's copy of kGadget, this many bytes are free for a call's argument.
inline constexpr size_t kRoomAfterGadget = 38;

const ExitRoutine& exit_routine();

}  // namespace harness::native
