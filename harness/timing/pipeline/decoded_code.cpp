#include "harness/timing/pipeline/decoded_code.hpp"

#include <bit>
#include <string_view>

namespace harness::timing {
namespace {

/// Numbers the distinct encodings. Most of a program's instructions repeat another.
class Encodings {
 public:
  explicit Encodings(size_t most) : slots_(std::bit_ceil(most + most / 4 + 1), kEmpty) {}

  /// A new encoding gets the next number.
  uint32_t number(InstructionSet set, std::string_view bytes) {
    const size_t mask = slots_.size() - 1;
    size_t slot = std::hash<std::string_view>{}(bytes)&mask;
    for (; slots_[slot] != kEmpty; slot = (slot + 1) & mask) {
      if (seen_[slots_[slot]] == std::pair(set, bytes)) return slots_[slot];
    }
    slots_[slot] = static_cast<uint32_t>(seen_.size());
    seen_.emplace_back(set, bytes);
    return slots_[slot];
  }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  std::vector<uint32_t> slots_;
  std::vector<std::pair<InstructionSet, std::string_view>> seen_;
};

Decoded decode_alone(Decoder& decoder, std::string_view bytes) {
  // A helper of the kernel's acts as a function of one instruction, its return.
  if (bytes.empty()) return {.instruction = {.kind = InstructionClass::Branch}};
  decoder.restart();
  const std::optional<LlvmInstruction> instruction =
      decoder.decode({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
  if (!instruction || instruction->length != bytes.size()) return {};
  return {*instruction, decoder.operation()};
}

}  // namespace

DecodedCode::DecodedCode(std::span<const CodeBlock> code, const std::string& core) : code_(code) {
  size_t positions = 0;
  for (const CodeBlock& block : code) positions += block.lengths.size();
  Encodings encodings(positions);
  distinct_.reserve(positions);
  indices_.reserve(positions);
  starts_.push_back(0);
  for (const CodeBlock& block : code) {
    std::unique_ptr<Decoder>& decoder = decoders_[block.set];
    if (!decoder) decoder = make_decoder(block.set, core);
    std::string_view rest = block.bytes;
    for (const uint8_t length : block.lengths) {
      const std::string_view bytes = rest.substr(0, length);
      rest.remove_prefix(bytes.size());
      const uint32_t index = encodings.number(block.set, bytes);
      if (index == distinct_.size()) distinct_.push_back(decode_alone(*decoder, bytes));
      indices_.push_back(index);
      kinds_.push_back(distinct_[index].instruction.kind);
    }
    starts_.push_back(static_cast<uint32_t>(indices_.size()));
  }
}

bool DecodedCode::takes_branch(uint32_t from, uint32_t to) const {
  if (from == EdgeCount::kNoBlock || begin(from) == end(from)) return false;
  const uint32_t last = end(from) - 1;
  if (kind(last) != InstructionClass::Branch) return false;
  return code_[from].address + code_[from].bytes.size() != code_[to].address;
}

std::optional<PipelineShape> DecodedCode::pipeline() const {
  if (decoders_.empty()) return std::nullopt;
  return decoders_.begin()->second->pipeline();
}

}  // namespace harness::timing
