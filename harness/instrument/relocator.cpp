#include "harness/instrument/relocator.hpp"

#include <fmt/format.h>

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

void refuse_to_move(const Original& instruction) {
  throw Unsafe(fmt::format("its instruction '{}' cannot be moved", instruction.text));
}

}  // namespace harness::instrument
