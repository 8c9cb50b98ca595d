#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "harness/analysis/code/function.hpp"
#include "harness/analysis/code/image.hpp"

namespace harness::code {

/// What is known of a register: `number`, plus a variable part if `varies`.
struct Value {
  uint64_t number = 0;
  bool based = false;  ///< `number` comes from an address
  bool varies = true;
  bool certain = false;  ///< it holds on every path, not only in the order of addresses
  uint8_t shift = 0;     ///< of the variable part
  uint8_t width = 0;     ///< if that was loaded
  bool is_signed = false;
  bool indexed = false;  ///< it was loaded from a table, or else is a sum of two variables
  std::optional<uint64_t> source;  ///< that address, without its variable part
};

/// What an instruction adds up, for its result or for the address of its load.
struct Sum {
  isa::Register first = isa::kNoRegister;
  isa::Operand second;
  bool is_loaded = false;

  [[nodiscard]] isa::RegisterSet registers() const {
    return isa::mask(first) | isa::mask(second.reg);
  }
};

/// Follows constants and loads through instructions in the order of their addresses, to tell where
/// computed branches lead. What is not certain is a hint, which its user must check.
class RegisterTracker {
 public:
  RegisterTracker(const Image& image, const TextSection& text)
      : image_(image), text_(text), architecture_(isa::architecture(image.set)) {}

  /// Control may reach the next instruction from elsewhere.
  void join() { certain_ = 0; }

  /// A computed branch to a certain address gets that as its target.
  Instruction follow(const isa::Instruction& next);

  /// The last instruction, as it is encoded.
  [[nodiscard]] const isa::Instruction& last() const { return last_; }

  /// Absent if the last instruction does nothing that can help to form an address.
  [[nodiscard]] const std::optional<Sum>& sum() const { return sum_; }

  /// The registers whose values the last instruction replaced for good.
  [[nodiscard]] isa::RegisterSet overwritten() const { return overwritten_; }

  /// What the last instruction computed: for a computed branch, its destination.
  [[nodiscard]] const Value& result() const { return result_; }

  /// Whether the last instruction takes an entry of a table and jumps by it, or calls one of
  /// libgcc's helpers that does. result() then describes the table.
  [[nodiscard]] bool dispatches() const { return dispatches_; }

  /// The number of cases that the range check before the last instruction allows.
  [[nodiscard]] std::optional<uint64_t> cases() const { return cases_; }

  /// What the last instruction loaded from a fixed address in the text section.
  [[nodiscard]] std::optional<AddressRange> literal() const { return literal_; }

 private:
  [[nodiscard]] Value get(isa::Register reg) const;
  [[nodiscard]] Value add(const Sum& sum) const;
  [[nodiscard]] isa::RegisterSet restored() const;
  Value load(const Sum& sum);
  Value compute();
  void execute();
  void resolve(Instruction& instruction);
  void check_range(const isa::Transfer& transfer);

  const Image& image_;
  const TextSection& text_;
  const isa::Architecture& architecture_;
  std::array<Value, isa::kRegisters> values_;
  isa::RegisterSet known_ = 0;
  isa::RegisterSet certain_ = 0;
  isa::RegisterSet varying_ = 0;
  isa::RegisterSet popped_ = 0;
  isa::ItBlock it_block_;
  bool linked_ = false;  // the last instruction was `mov lr, pc`

  isa::Instruction last_;
  std::optional<Sum> sum_;
  isa::RegisterSet overwritten_ = 0;
  Value result_;
  bool dispatches_ = false;
  std::optional<AddressRange> literal_;
  std::optional<uint64_t> compared_;
  std::optional<uint64_t> checked_;
  unsigned lookups_ = 0;  // in tables, since the last branch
  std::optional<uint64_t> cases_;
  std::map<uint64_t, uint64_t> checked_ahead_;  // by the target of the check's branch
};

/// Whether it is ARM's `mov lr, pc`, which makes a call of the jump after it.
bool sets_link(const isa::Instruction& instruction);

}  // namespace harness::code
