// Encodings: the RISC-V Instruction Set Manual, volume 1 (RV64I and "C").

#include <array>
#include <bit>

#include "harness/instrument/emit/emitter.hpp"

namespace harness::instrument {
namespace {

constexpr uint32_t kRa = 1;
constexpr uint32_t kAddi = 0x13;
constexpr uint32_t kAuipc = 0x17;
constexpr uint32_t kBranch = 0x63;
constexpr uint32_t kJalr = 0x67;
constexpr uint32_t kJal = 0x6f;

/// AUIPC into `base`, and an instruction that adds the rest of the distance to that.
void put_pair(CodeBuffer& code, uint32_t opcode, uint32_t destination, uint32_t base,
              uint64_t target) {
  const uint64_t distance = target - code.here();
  const uint64_t rounded = distance + 0x800;
  if (!fits(rounded, 32)) throw Unsafe(kOutOfReach);
  code.put32(field(rounded, 31, 12) << 12U | base << 7U | kAuipc);
  code.put32(field(distance, 11, 0) << 20U | base << 15U | destination << 7U | opcode);
}

void jump_and_link(CodeBuffer& code, uint32_t link, uint64_t target, Scratch scratch) {
  const uint64_t distance = target - code.here();
  if (!fits(distance, 21)) {
    return put_pair(code, kJalr, link, link != 0 ? link : require(scratch), target);
  }
  code.put32(field(distance, 20, 20) << 31U | field(distance, 10, 1) << 21U |
             field(distance, 11, 11) << 20U | field(distance, 19, 12) << 12U | link << 7U | kJal);
}

void jump(CodeBuffer& code, uint64_t target, Scratch scratch) {
  jump_and_link(code, 0, target, scratch);
}

void call(CodeBuffer& code, uint64_t target) { jump_and_link(code, kRa, target, {}); }

/// The opposite branch, over a jump.
void move_conditional(CodeBuffer& code, const Instruction& instruction, uint64_t target,
                      Scratch scratch) {
  const uint32_t word = instruction.word();
  const uint32_t comparison = instruction.bytes.size() == 4
                                  ? word & 0x01fff000U
                                  : (8 + field(word, 9, 7)) << 15U | field(word, 13, 13) << 12U;
  CodeBuffer taken(code.here() + 4);
  jump(taken, target, scratch);
  code.put32((comparison ^ 1U << 12U) | (taken.bytes().size() + 4) << 7U | kBranch);
  code.append(taken.bytes());
}

void move(CodeBuffer& code, const Instruction& instruction, Scratch scratch) {
  if (const std::optional<uint64_t> target = instruction.transfer.target) {
    if (instruction.transfer.conditional)
      return move_conditional(code, instruction, *target, scratch);
    const int link = instruction.writes != 0 ? std::countr_zero(instruction.writes) : 0;
    return jump_and_link(code, static_cast<uint32_t>(link), *target, scratch);
  }
  const std::optional<uint64_t> address = instruction.relative_address();
  if (!address || instruction.writes == 0) return code.append(instruction.bytes);
  // AUIPC's register gets the very value that it had, since what uses it may stay where it is.
  put_pair(code, kAddi, instruction.destination, instruction.destination, *address);
}

/// t1, and t3 to t6. A PLT entry overwrites the first two. t0 is a link register, and t2 GCC's
/// static chain.
constexpr std::array<isa::Register, 5> kTemporaries = {6, 28, 29, 30, 31};

constexpr FrameCode kFrameCode = {
    .load = [](uint32_t reg, uint32_t offset) { return 0x13003U | offset << 20U | reg << 7U; },
    .store =
        [](uint32_t reg, uint32_t offset) {
          return 0x13023U | offset / 32 << 25U | reg << 20U | offset % 32 << 7U;
        },
    .reserve = [](uint32_t size) { return 0x10113U | -size << 20U; },
    .release = [](uint32_t size) { return 0x10113U | size << 20U; },
    .leave = 0x8067};

}  // namespace

const Emitter kRiscvEmitter = {
    .temporaries = kTemporaries, .jump = jump, .call = call, .move = move, .frame = &kFrameCode};

}  // namespace harness::instrument
