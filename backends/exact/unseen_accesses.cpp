#include "backends/exact/unseen_accesses.hpp"

#include <map>

#include "harness/isa/aarch64/bulk_access.hpp"
#include "harness/isa/bits.hpp"
#include "harness/isa/x86/accesses.hpp"

namespace harness::exact {
namespace {

bool is_unseen_vector_access(uint32_t word, bool sees_contiguous) {
  using isa::aarch64::VectorAccess;
  const VectorAccess access = isa::aarch64::vector_access(word);
  return access == VectorAccess::Other || (access == VectorAccess::Contiguous && !sees_contiguous);
}

std::vector<isa::RawInstruction> words_of(const CodeBlock& block) {
  std::vector<isa::RawInstruction> words;
  if (block.set != InstructionSet::Aarch64) return words;
  const std::span bytes = isa::as_bytes(block.bytes);
  for (size_t offset = 0; offset + 4 <= bytes.size(); offset += 4) {
    words.push_back({block.address + offset, bytes.subspan(offset, 4)});
  }
  return words;
}

}  // namespace

UnseenAccesses::Finder::Finder(const std::vector<CodeBlock>& code, const Limits& limits) {
  isa::aarch64::ZeroingLoops loops;
  for (uint32_t id = 0; id < code.size(); ++id) {
    if (limits.decodes_accesses && code[id].set == InstructionSet::X86_64) add_x86(id, code[id]);
    const std::vector<isa::RawInstruction> words = words_of(code[id]);
    const std::optional<isa::aarch64::ZeroingLoops::Loop> loop = loops.find(words);
    for (uint32_t index = 0; index < words.size(); ++index) {
      const uint32_t word = isa::little_endian(words[index].bytes);
      Kind kind = nullptr;
      if (isa::aarch64::is_memory_copy(word)) kind = &UnseenAccesses::by_copies;
      if (isa::aarch64::is_block_zeroing(word) && !loop) kind = &UnseenAccesses::by_zeroing;
      if (is_unseen_vector_access(word, limits.sees_contiguous_sve))
        kind = &UnseenAccesses::by_vectors;
      if (kind != nullptr) unseen_.emplace(id, Unseen{index, words[index].address, kind});
    }
  }
}

void UnseenAccesses::Finder::add_x86(uint32_t id, const CodeBlock& block) {
  size_t offset = 0;
  for (uint32_t index = 0; index < block.lengths.size(); offset += block.lengths[index++]) {
    const isa::x86::Encoding encoding =
        isa::x86::split(std::string_view(block.bytes).substr(offset, block.lengths[index]));
    if (!encoding.bytes.empty() && accesses_of(encoding, look_up(encoding)).are_known) continue;
    unseen_.emplace(id, Unseen{index, block.address + offset, &UnseenAccesses::by_others});
  }
}

UnseenAccesses UnseenAccesses::Finder::in(const EdgeProfile& profile) const {
  // An edge may take back what another counted, so each instruction's are added up.
  std::map<uint64_t, std::pair<Kind, int64_t>> runs;
  for (const EdgeCount& edge : profile.edges) {
    const auto [first, last] = unseen_.equal_range(edge.block);
    for (auto entry = first; entry != last; ++entry) {
      const Unseen& instruction = entry->second;
      if (instruction.index < edge.first) continue;
      auto& [kind, count] = runs[instruction.address];
      kind = instruction.kind;
      count += edge.count;
    }
  }
  UnseenAccesses unseen;
  for (const auto& [address, run] : runs) {
    if (run.second > 0) unseen.*run.first = true;
  }
  return unseen;
}

}  // namespace harness::exact
