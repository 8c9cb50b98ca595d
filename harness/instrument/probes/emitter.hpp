#pragma once

#include <cstdint>

#include "harness/instrument/relocator.hpp"

namespace harness::instrument {

/// Writes the code of probes for one instruction set. None of it changes a register or a flag, or
/// anything on the stack that the program may use. Each function throws Unsafe if it cannot.
struct Emitter {
  const Relocator& relocator;

  /// A springboard leads from the program's code to a trampoline. A hop is a shorter branch, to a
  /// springboard nearby.
  unsigned springboard_size;
  unsigned hop_size;
  unsigned hop_reach;
  void (*springboard)(Code& code, uint64_t target);
  void (*hop)(Code& code, uint64_t target);

  /// What a trampoline must do first, after a springboard; null for nothing.
  void (*arrive)(Code& code);

  /// Gives the runtime an event of harness/core/call_events.h. On ARM `stub` has the Thumb bit.
  void (*probe)(Code& code, uint32_t event, uint64_t stub);

  /// Stores a 1 in a byte.
  void (*mark)(Code& code, uint64_t address);

  /// Does what an unconditional call does, and so returns to where it was linked. It may change
  /// what the calling convention lets a linker's veneer change.
  void (*call_from_elsewhere)(Code& code, const Instruction& call);

  /// For a call that has called its springboard, as a shadow stack needs: puts the stack pointer
  /// where the probes expect it, if that differs, and later goes on to the callee.
  void (*hide_return)(Code& code) = nullptr;
  void (*finish_call)(Code& code, const Instruction& call) = nullptr;
};

const Emitter& x86_emitter();
const Emitter& aarch64_emitter();
const Emitter& arm_emitter();
const Emitter& thumb_emitter();
const Emitter& thumb1_emitter();

}  // namespace harness::instrument
