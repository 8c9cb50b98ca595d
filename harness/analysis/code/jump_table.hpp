#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "harness/analysis/code/register_tracker.hpp"

namespace harness::code {

/// Thumb's table of distances in halfwords, from the table's own start.
Value inline_table(uint64_t address, uint8_t width, bool is_signed);

/// The table after a call of one of libgcc's `__gnu_thumb1_case_*`; nothing after another branch.
std::optional<Value> case_helper_table(const Image& image, const TextSection& text,
                                       const Instruction& call);

/// Whether a dispatch can only be a switch, even if its table is not known.
bool looks_like_switch(const Image& image, const Instruction& jump, const Value& destination);

struct JumpTable {
  std::vector<uint64_t> targets;  ///< in the table's order
  AddressRange extent;            ///< of the entries
};

/// The table of the instruction that `tracker` last followed, which dispatches. It ends where the
/// range check says, at the code that it leads to, or before the first target that is not accepted.
JumpTable read_jump_table(const Image& image, const TextSection& text,
                          const RegisterTracker& tracker,
                          const std::function<bool(uint64_t)>& accept);

}  // namespace harness::code
