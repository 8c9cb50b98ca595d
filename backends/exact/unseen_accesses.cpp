// Encodings: the Arm Architecture Reference Manual for A-profile, "A64 instruction set encoding".

#include "backends/exact/unseen_accesses.hpp"

#include <cstring>
#include <map>

#include "harness/trace/bits.hpp"

namespace harness::exact {
namespace {

using trace::field;

bool is_memory_copy(uint32_t word) { return (word & 0x3b200c00U) == 0x19000400; }

bool is_unseen_vector_access(uint32_t word, bool sees_contiguous) {
  if (field(word, 31, 25) == 0b1110000) return true;  // SME's loads and stores
  if ((word & 0x9e000000U) != 0x84000000) return false;
  const bool is_whole_register = (word & 0x9fc0a000U) == 0x85800000 && field(word, 30, 29) % 3 == 0;
  const bool is_broadcast = (word & 0xfe408000U) == 0x84408000;
  if (is_whole_register || is_broadcast) return false;  // QEMU translates these to plain accesses
  const uint32_t form = field(word, 15, 13);
  const bool is_contiguous = field(word, 30, 29) == 0b01 ||
                             (field(word, 30, 29) == 0b11 && (form == 2 || form == 3 || form == 7));
  return !(is_contiguous && sees_contiguous);
}

}  // namespace

UnseenAccesses unseen_accesses(const Flow& flow, const std::vector<CodeBlock>& code,
                               bool sees_contiguous_sve) {
  // A passage may take back what another counted, so each instruction's are added up.
  std::map<std::pair<uint64_t, bool>, int64_t> runs;
  for (const Passage& passage : flow.passages) {
    const CodeBlock& block = code[passage.block];
    if (block.set != InstructionSet::Aarch64) continue;
    for (size_t offset = size_t{4} * passage.first; offset + 4 <= block.bytes.size(); offset += 4) {
      uint32_t word = 0;
      std::memcpy(&word, &block.bytes[offset], sizeof word);
      if (is_memory_copy(word) || is_unseen_vector_access(word, sees_contiguous_sve)) {
        runs[{block.address + offset, is_memory_copy(word)}] += passage.count;
      }
    }
  }
  UnseenAccesses unseen;
  for (const auto& [instruction, count] : runs) {
    if (count > 0) (instruction.second ? unseen.by_copies : unseen.by_vectors) = true;
  }
  return unseen;
}

}  // namespace harness::exact
