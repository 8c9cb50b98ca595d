#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "harness/binary/unwind_index.hpp"
#include "harness/isa/llvm/decoder.hpp"
#include "harness/isa/transfer.hpp"

namespace harness::instrument {

/// An instruction where it was linked.
struct Original {
  uint64_t address = 0;
  std::string_view bytes;
  std::string text;
  isa::Transfer transfer;
  unsigned governs = 0;     ///< the instructions after it, if it is Thumb's IT
  size_t displacement = 0;  ///< where in `bytes` an x86 operand's distance from rip is, or 0

  [[nodiscard]] uint64_t end() const { return address + bytes.size(); }

  /// The first four bytes, or all if there are fewer.
  [[nodiscard]] uint32_t word() const;

  /// How often a register or a mnemonic stands in the text.
  [[nodiscard]] unsigned mentions(std::string_view name) const;
};

/// Reads the instructions of one set. Each `bytes` starts with one, and may go on after it.
class CodeReader {
 public:
  explicit CodeReader(InstructionSet set, const std::string& cpu = "")
      : set_(set), decoder_(make_decoder(set, cpu)) {}

  /// Instructions start at multiples of this.
  [[nodiscard]] size_t unit() const;

  /// Nothing if the bytes are no instruction. Thumb's IT governs those that are read after it.
  std::optional<Original> read(uint64_t address, std::string_view bytes);
  void restart() { decoder_->restart(); }

  /// The distance to the next instruction; one unit for bytes that are none.
  size_t length(std::string_view bytes);

  /// What the bytes would do, if they were a direct branch. Fast enough to try everywhere.
  [[nodiscard]] isa::Transfer as_branch(uint64_t address, std::string_view bytes) const;

  /// The constant after it that an ARM or Thumb instruction loads from among the code, if any.
  [[nodiscard]] AddressRange literal(uint64_t address, std::string_view bytes) const;

 private:
  [[nodiscard]] isa::Transfer transfer(uint64_t address, std::string_view instruction) const;
  [[nodiscard]] size_t branch_length(std::string_view bytes) const;

  InstructionSet set_;
  std::unique_ptr<Decoder> decoder_;
};

}  // namespace harness::instrument
