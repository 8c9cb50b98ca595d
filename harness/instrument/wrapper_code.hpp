#pragma once

#include <cstdint>

#include "harness/instrument/code.hpp"
#include "harness/isa/instruction_set.hpp"
#include "harness/trace/interposition.hpp"

namespace harness::instrument {

/// The words of arguments on the stack that a wrapper passes on.
inline constexpr uint32_t kStackWords = 8;

/// While a wrapper's call lasts, its own return address is in the top word of its frame.
struct WrapperCode {
  trace::Wrapper wrapper;
  uint64_t call = 0;  ///< the instruction, which `after_call` follows
  uint64_t after_call = 0;
};

/// Writes a wrapper that calls the code right after it. It changes no register but the link
/// register and x86's flags, since a compiler may know which ones the function leaves alone.
/// The tag, the function and the end are left for the caller to fill in.
WrapperCode write_wrapper(InstructionSet set, CodeBuffer& code);

}  // namespace harness::instrument
