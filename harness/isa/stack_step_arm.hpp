#pragma once

#include <cstdint>

#include "harness/isa/stack_step.hpp"

/// What A32 and T32 encode alike. For T32, `word` has the first halfword on top.
namespace harness::isa::arm {

constexpr unsigned kSp = 13;
constexpr unsigned kLr = 14;
constexpr unsigned kPc = 15;

/// A load or store of one or two registers with an immediate offset.
struct Indexing {
  unsigned base = 0;
  int64_t offset = 0;
  bool before = true;  ///< the offset counts for this access
  bool writes_back = false;
};

inline int64_t up_or_down(uint32_t up, uint32_t distance) {
  return up != 0 ? int64_t{distance} : -int64_t{distance};
}

void transfer(StackStep& step, const Indexing& indexing, bool is_store);
/// LDM and STM.
void transfer_multiple(StackStep& step, uint32_t word);
/// VLD1 to VLD4 and VST1 to VST4.
void transfer_structures(StackStep& step, uint32_t word);
/// Floating point, MVE and true coprocessors.
void coprocessor(StackStep& step, uint32_t word);

RegisterValue shifted(const RegisterValue& value, uint32_t type, unsigned bits);
/// MOVT.
void move_top(StackStep& step, unsigned target, uint32_t half);
/// BFC of the bits from `high` down to 0.
void clear_low_bits(StackStep& step, unsigned target, unsigned high);

}  // namespace harness::isa::arm
