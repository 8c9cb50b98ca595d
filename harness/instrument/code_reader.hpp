#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "harness/isa/instruction.hpp"
#include "harness/isa/llvm/decoder.hpp"

namespace harness::instrument {

using isa::Instruction;

/// Reads instructions of one set that are to be moved. Our decoders make something of any bytes, so
/// LLVM, in a build that has it, is asked whether they are an instruction at all.
class CodeReader {
 public:
  explicit CodeReader(InstructionSet set, const std::string& cpu = "")
      : set_(set), decoder_(decoder_version() ? make_decoder(set, cpu) : nullptr) {}

  /// The instruction at the start of `bytes`, if there is one. It is taken to follow the last.
  std::optional<Instruction> read(uint64_t address, std::string_view bytes) {
    Instruction instruction = isa::decode(set_, address, isa::as_bytes(bytes));
    if (decoder_ ? !decoder_->decode(instruction.bytes) : instruction.bytes.empty())
      return std::nullopt;
    it_block_.apply(instruction);
    return instruction;
  }

  /// Whether the next instruction is in one of Thumb's IT blocks.
  [[nodiscard]] bool is_in_it_block() const { return it_block_.is_open(); }

  /// For bytes that do not follow the last.
  void restart() {
    if (decoder_) decoder_->restart();
    it_block_ = {};
  }

 private:
  InstructionSet set_;
  std::unique_ptr<Decoder> decoder_;
  isa::ItBlock it_block_;
};

}  // namespace harness::instrument
