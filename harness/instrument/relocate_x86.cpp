// Opcodes: Intel's Software Developer's Manual, volume 2, appendix A.

#include "harness/binary/word.hpp"
#include "harness/instrument/relocator.hpp"

namespace harness::instrument {
namespace {

/// `after` is the number of the instruction's bytes that follow the distance.
void put_distance(Code& code, uint64_t target, size_t after = 0) {
  const uint64_t distance = target - (code.here() + 4 + after);
  if (!fits(distance, 32)) throw Unsafe(kOutOfReach);
  code.put32(distance);
}

void jump(Code& code, uint64_t target, Scratch /*scratch*/) {
  code.put8(0xe9);
  put_distance(code, target);
}

void call(Code& code, uint64_t target) {
  code.put8(0xe8);
  put_distance(code, target);
}

void move_conditional(Code& code, std::string_view bytes, uint64_t target) {
  const bool near = bytes.size() >= 6 && bytes[bytes.size() - 6] == 0x0f;
  const auto opcode = static_cast<uint8_t>(bytes[bytes.size() - (near ? 5 : 2)]);
  if ((opcode & 0xf0U) != 0xe0) {
    code.put8(0x0f);
    code.put8(0x80U | (opcode & 0xfU));
    put_distance(code, target);
    return;
  }
  // LOOP and JRCXZ have no long form and no opposite: they skip a jump over the jump.
  code.append(bytes.substr(0, bytes.size() - 1));
  code.append("\x02\xeb\x05");
  jump(code, target, {});
}

void move_rip_relative(Code& code, const Original& instruction) {
  const std::string_view rest = instruction.bytes.substr(instruction.displacement + 4);
  const auto distance = word_in<int32_t>(instruction.bytes, instruction.displacement);
  code.append(instruction.bytes.substr(0, instruction.displacement));
  put_distance(code, instruction.end() + static_cast<uint64_t>(int64_t{distance}), rest.size());
  code.append(rest);
}

void move(Code& code, const Original& instruction) {
  const trace::Transfer& transfer = instruction.transfer;
  if (transfer.target) {
    if (transfer.conditional) return move_conditional(code, instruction.bytes, *transfer.target);
    if (transfer.kind == trace::Transfer::Kind::Call) return call(code, *transfer.target);
    return jump(code, *transfer.target, {});
  }
  if (instruction.displacement != 0) return move_rip_relative(code, instruction);
  for (const char* relative : {"rip", "eip", "xbegin"}) {
    if (instruction.mentions(relative) != 0) refuse_to_move(instruction);
  }
  code.append(instruction.bytes);
}

void relocate(Code& code, std::span<const Original> run, Scratch /*scratch*/) {
  for (const Original& instruction : run) move(code, instruction);
}

constexpr Relocator kRelocator = {{}, jump, call, relocate};

}  // namespace

const Relocator& x86_relocator() { return kRelocator; }

}  // namespace harness::instrument
