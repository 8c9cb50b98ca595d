#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "harness/isa/llvm/decoder.hpp"
#include "harness/result/edge_profile.hpp"
#include "harness/result/result.hpp"

namespace harness::timing {

/// What is known of some bytes, wherever they lie.
struct Decoded {
  LlvmInstruction instruction;  ///< with no name if they could not be decoded
  PipelineOperation operation;
};

/// The instructions of a run's blocks. They are numbered through all blocks, as their positions.
class DecodedCode {
 public:
  /// `code` must outlast this. `core` is as for make_decoder.
  DecodedCode(std::span<const CodeBlock> code, const std::string& core);

  [[nodiscard]] uint32_t blocks() const { return static_cast<uint32_t>(code_.size()); }
  [[nodiscard]] uint32_t positions() const { return starts_.back(); }
  [[nodiscard]] const CodeBlock& block(uint32_t number) const { return code_[number]; }
  [[nodiscard]] uint32_t begin(uint32_t block) const { return starts_[block]; }
  [[nodiscard]] uint32_t end(uint32_t block) const { return starts_[block + 1]; }
  [[nodiscard]] uint32_t begin(const EdgeCount& edge) const {
    return std::min(begin(edge.block) + edge.first, end(edge.block));
  }
  [[nodiscard]] const Decoded& at(uint32_t position) const { return distinct_[indices_[position]]; }
  [[nodiscard]] InstructionClass kind(uint32_t position) const { return kinds_[position]; }

  /// Whether `from` ends in a branch, and was left for `to` by taking it.
  [[nodiscard]] bool takes_branch(uint32_t from, uint32_t to) const;

  /// Nothing if there is no code, or if LLVM has no model of the core.
  [[nodiscard]] std::optional<PipelineShape> pipeline() const;

 private:
  std::span<const CodeBlock> code_;
  std::map<InstructionSet, std::unique_ptr<Decoder>> decoders_;
  std::vector<Decoded> distinct_;
  std::vector<uint32_t> indices_;        ///< into `distinct_`, by position
  std::vector<InstructionClass> kinds_;  ///< by position
  std::vector<uint32_t> starts_;         ///< by block, and one beyond
};

/// The classes of the instructions that `profile` covers.
Mix mix_of(const EdgeProfile& profile, const DecodedCode& code);

}  // namespace harness::timing
