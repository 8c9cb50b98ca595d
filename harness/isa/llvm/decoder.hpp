#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "harness/isa/instruction_set.hpp"
#include "harness/isa/llvm/operation.hpp"

namespace harness {

/// In the order of Mix::kClasses. docs/reference/counting.md has the rule.
enum class InstructionClass : uint8_t { Load, Store, Branch, Integer, Float, Vector, Other };

struct LlvmInstruction {
  std::string_view name;  ///< LLVM's, such as "ADD32rm"; it lasts as long as the program
  uint16_t opcode = 0;    ///< numbers the names of one instruction set
  uint8_t length = 0;
  InstructionClass kind = InstructionClass::Other;
  bool conditional = false;  ///< a branch whose own encoding has a condition
};

/// Decodes one instruction set. Only what is asked for is worked out. Not for two threads at once.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// The instruction at the start of `bytes`, or nothing if they are none. Thumb's IT and VPT
  /// govern the instructions that are decoded after them.
  virtual std::optional<LlvmInstruction> decode(std::span<const uint8_t> bytes) = 0;

  /// Forgets any IT or VPT, for bytes that do not follow the last.
  virtual void restart() = 0;

  /// The instruction last decoded, in assembly language, as if it lay at `address`.
  virtual std::string text(uint64_t address) = 0;

  /// What the instruction last decoded reads, writes and occupies.
  virtual PipelineOperation operation() = 0;

  /// Nothing if LLVM has no scheduling model of the core.
  [[nodiscard]] virtual std::optional<PipelineShape> pipeline() const = 0;
};

/// "LLVM 19", or nothing in a build that leaves it out.
std::optional<std::string> decoder_version();

inline constexpr std::string_view kNoDecoder = "this harness was built without LLVM";
inline constexpr std::string_view kNoDecoderRemedy = "build it with -DHARNESS_LLVM=ON";

/// `core` is LLVM's name for the core that times operations, or empty. Thumb is read as Armv8.1-M
/// if it starts with "cortex-m", else as Armv8-A. Throws Error in a build without LLVM.
std::unique_ptr<Decoder> make_decoder(InstructionSet set, const std::string& core = "");

/// LLVM's name for this machine's core. Throws Error in a build without LLVM.
std::string host_core();

}  // namespace harness
