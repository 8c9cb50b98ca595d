#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "harness/analysis/code/function.hpp"
#include "harness/analysis/code/image.hpp"
#include "harness/analysis/code/step.hpp"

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

/// Follows constants and loads through instructions in the order of their addresses, to tell where
/// computed branches lead. What is not certain is a hint, which its user must check.
class Tracker {
 public:
  Tracker(const Image& image, const Region& region) : image_(image), region_(region) {}

  /// Control may reach the next instruction from elsewhere.
  void join() { certain_ = 0; }

  /// A computed branch to a certain address gets that as its target.
  Instruction follow(const Piece& piece);

  /// What the last instruction did.
  [[nodiscard]] const Step& step() const { return step_; }

  /// What the last instruction computed: for a computed branch, its destination.
  [[nodiscard]] const Value& result() const { return result_; }

  /// Whether the last instruction takes an entry of a table and jumps by it, or calls one of
  /// libgcc's helpers that does. result() then describes the table.
  [[nodiscard]] bool dispatches() const { return dispatches_; }

  /// The number of cases that the range check before the last instruction allows.
  [[nodiscard]] std::optional<uint64_t> cases() const { return cases_; }

  /// What the last instruction loaded from a fixed address in the region.
  [[nodiscard]] std::optional<AddressRange> literal() const { return literal_; }

 private:
  [[nodiscard]] Value get(uint8_t reg) const;
  [[nodiscard]] Value sum(const Step& step) const;
  Value load(const Step& step);
  void execute(const Step& step, const Piece& piece, bool conditional);
  void resolve(const Step& step, Instruction& instruction);
  void check_range(const Step& step, const isa::Transfer& transfer, uint64_t address);

  const Image& image_;
  const Region& region_;
  std::array<Value, Step::kPc> values_;
  uint64_t known_ = 0;  // these four have a bit for each register
  uint64_t certain_ = 0;
  uint64_t varying_ = 0;
  uint64_t popped_ = 0;
  uint64_t pc_ = 0;
  unsigned governed_ = 0;  // the instructions left in an IT block
  bool linked_ = false;    // the last instruction was `mov lr, pc`

  Step step_;
  Value result_;
  bool dispatches_ = false;
  std::optional<AddressRange> literal_;
  std::optional<uint64_t> compared_;
  std::optional<uint64_t> checked_;
  unsigned lookups_ = 0;  // in tables, since the last branch
  std::optional<uint64_t> cases_;
  std::map<uint64_t, uint64_t> checked_ahead_;  // by the target of the check's branch
};

isa::Transfer transfer_of(const Piece& instruction);

/// Whether the next instruction may run after this one, if every call returns.
inline bool continues(const isa::Transfer& transfer) {
  using Kind = isa::Transfer::Kind;
  return transfer.conditional || (transfer.kind != Kind::Jump && transfer.kind != Kind::Return);
}

}  // namespace harness::code
