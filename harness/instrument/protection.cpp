#include "harness/instrument/protection.hpp"

#include <elf.h>

#include <algorithm>
#include <array>

#include "harness/binary/word.hpp"

namespace harness::instrument {
namespace {

struct TargetMark {
  InstructionSet set;
  std::string_view instruction;
  std::string_view mark;  ///< if that differs, because the instruction signs the return address too
};

constexpr std::string_view kBtiC = "\x5f\x24\x03\xd5";
constexpr std::string_view kThumbBti = "\xaf\xf3\x0f\x80";
constexpr auto kTargetMarks = std::to_array<TargetMark>({
    {InstructionSet::X86_64, "\xf3\x0f\x1e\xfa"},            // ENDBR64
    {InstructionSet::Aarch64, kBtiC},                        // BTI c
    {InstructionSet::Aarch64, "\x9f\x24\x03\xd5"},           // BTI j
    {InstructionSet::Aarch64, "\xdf\x24\x03\xd5"},           // BTI jc
    {InstructionSet::Aarch64, "\x3f\x23\x03\xd5", kBtiC},    // PACIASP
    {InstructionSet::Aarch64, "\x7f\x23\x03\xd5", kBtiC},    // PACIBSP
    {InstructionSet::Thumb, kThumbBti},                      // BTI
    {InstructionSet::Thumb, "\xaf\xf3\x0d\x80", kThumbBti},  // PACBTI
});

/// Each property is a type, a size, and data that is padded to 8 bytes.
uint32_t feature_bits(const ElfFile& elf, uint32_t wanted) {
  for (const Note& note : elf.notes(ELF_NOTE_GNU)) {
    if (note.type != NT_GNU_PROPERTY_TYPE_0) continue;
    for (uint64_t at = 0; at + 12 <= note.content.size();) {
      const std::string_view property = note.content.substr(static_cast<size_t>(at));
      if (word_in<uint32_t>(property, 0) == wanted) return word_in<uint32_t>(property, 8);
      at += 8 + (uint64_t{word_in<uint32_t>(property, 4)} + 7) / 8 * 8;
    }
  }
  return 0;
}

}  // namespace

Protections protections_of(const ElfFile& elf) {
  constexpr uint32_t kGuardedControlStack = 4;
  if (elf.machine() == EM_X86_64) {
    const uint32_t bits = feature_bits(elf, GNU_PROPERTY_X86_FEATURE_1_AND);
    return {(bits & GNU_PROPERTY_X86_FEATURE_1_IBT) != 0,
            (bits & GNU_PROPERTY_X86_FEATURE_1_SHSTK) != 0};
  }
  if (elf.machine() != EM_AARCH64) return {};
  const uint32_t bits = feature_bits(elf, GNU_PROPERTY_AARCH64_FEATURE_1_AND);
  return {(bits & GNU_PROPERTY_AARCH64_FEATURE_1_BTI) != 0, (bits & kGuardedControlStack) != 0};
}

std::string_view target_mark(const Instruction& instruction, bool is_entry) {
  for (const TargetMark& known : kTargetMarks) {
    if (known.set != instruction.set ||
        !std::ranges::equal(isa::as_bytes(known.instruction), instruction.bytes))
      continue;
    if (known.mark.empty()) return known.instruction;
    if (is_entry) return known.mark;
  }
  return {};
}

}  // namespace harness::instrument
