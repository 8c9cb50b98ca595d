#include "harness/instrument/relocator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace harness::instrument {

const Relocator& relocator_for(InstructionSet set) {
  switch (set) {
    case InstructionSet::X86_64:
      return x86_relocator();
    case InstructionSet::Aarch64:
      return aarch64_relocator();
    case InstructionSet::Arm:
      return arm_relocator();
    case InstructionSet::Thumb:
      return thumb_relocator();
    case InstructionSet::Riscv64:
      break;
  }
  return riscv_relocator();
}

uint32_t require(Scratch scratch) {
  if (!scratch) throw Unsafe("its first instructions leave no register free for a long branch");
  return *scratch;
}

void refuse_to_move(const Instruction& instruction) {
  // Trial moves are refused often, and a disassembler is slow to make.
  thread_local std::map<InstructionSet, std::unique_ptr<Decoder>> decoders;
  std::unique_ptr<Decoder>& decoder = decoders[instruction.set];
  if (!decoder) decoder = make_decoder(instruction.set);
  decoder->restart();
  throw Unsafe(fmt::format("its instruction '{}' cannot be moved",
                           decoder->decode(instruction.bytes)
                               ? decoder->text(instruction.address)
                               : fmt::format("{:02x}", fmt::join(instruction.bytes, " "))));
}

}  // namespace harness::instrument
