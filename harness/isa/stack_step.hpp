#pragma once

#include <cstdint>
#include <span>

#include "harness/isa/bits.hpp"
#include "harness/isa/register_value.hpp"
#include "harness/isa/stack_scanner.hpp"

/// What the decoders behind StackScanner share.
namespace harness::isa {

/// One instruction at work on a scanner's registers, which have the numbers of their encoding.
/// The effect follows from what is written to the stack pointer.
class StackStep {
 public:
  /// Reads as 0 and ignores what is written.
  static constexpr unsigned kZero = 32;

  StackStep(StackScanner& scanner, const RawInstruction& instruction);

  [[nodiscard]] RegisterValue get(unsigned number) const;
  [[nodiscard]] RegisterValue literal(uint64_t address) const;
  [[nodiscard]] const StackEffect& effect() const { return effect_; }

  /// Comes before all that the instruction does.
  void may_be_skipped() { effect_.conditional = true; }
  /// Comes before any change to `base`.
  void access(unsigned base, int64_t offset, bool is_store);

  void set(unsigned number, RegisterValue value);
  void add(unsigned number, int64_t amount) { set(number, get(number) + constant(amount)); }
  void forget(unsigned number) { set(number, {}); }
  void forget_each(uint32_t mask);
  void forget_all_but_stack_and_frame();
  /// Reports a Set, whatever the scanner knows of the new value.
  void report_set();
  void compare(unsigned left, unsigned right);

 private:
  void move_stack(const RegisterValue& value);

  StackScanner& scanner_;
  unsigned sp_;
  uint64_t end_;
  StackEffect effect_;
};

/// The lowest `width` bits as a signed number.
constexpr int64_t signed_bits(uint32_t value, unsigned width) {
  return static_cast<int64_t>(displace(0, value, width));
}

void step_x86(StackStep& step, std::span<const uint8_t> bytes);
void step_aarch64(StackStep& step, uint32_t word);
void step_arm(StackStep& step, uint64_t address, uint32_t word);
void step_narrow_thumb(StackStep& step, uint64_t address, uint32_t half);
void step_wide_thumb(StackStep& step, uint64_t address, uint32_t first, uint32_t second);
void step_riscv(StackStep& step, uint32_t word);
void step_compressed_riscv(StackStep& step, uint32_t half);

}  // namespace harness::isa
