#include "harness/instrument/emit/emitter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>

namespace harness::instrument {

const Emitter& emitter_for(InstructionSet set) {
  // In the order of InstructionSet.
  constexpr std::array kEmitters = {&kX86Emitter, &kAarch64Emitter, &kArmEmitter, &kThumbEmitter,
                                    &kRiscvEmitter};
  return *kEmitters[static_cast<size_t>(set)];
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
