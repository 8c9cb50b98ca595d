// Opcodes: Intel's Software Developer's Manual, volume 2, appendix A.

#include "harness/isa/x86/move.hpp"

#include <cstring>

namespace harness::encoder::x86 {
namespace {

/// `after` is the number of the instruction's bytes that follow the distance.
void put_distance(Code& code, uint64_t target, size_t after = 0) {
  const uint64_t distance = target - (code.here() + 4 + after);
  if (!fits(distance, 32)) throw Unsafe(kOutOfReach);
  code.put32(distance);
}

/// In its near form, the second byte of it.
uint8_t opcode_of_conditional(std::string_view bytes) {
  const bool near = bytes.size() >= 6 && bytes[bytes.size() - 6] == 0x0f;
  return static_cast<uint8_t>(bytes[bytes.size() - (near ? 5 : 2)]);
}

void jump_if(Code& code, unsigned condition, uint64_t target) {
  code.put8(0x0f);
  code.put8(0x80U | (condition & 0xfU));
  put_distance(code, target);
}

}  // namespace

void jump(Code& code, uint64_t target) {
  code.put8(0xe9);
  put_distance(code, target);
}

void call(Code& code, uint64_t target) {
  code.put8(0xe8);
  put_distance(code, target);
}

void move_conditional(Code& code, std::string_view bytes, uint64_t target) {
  const uint8_t opcode = opcode_of_conditional(bytes);
  if ((opcode & 0xf0U) != 0xe0) return jump_if(code, opcode, target);
  code.append(bytes.substr(0, bytes.size() - 1));
  code.append("\x02\xeb\x05");
  jump(code, target);
}

void move_opposite(Code& code, std::string_view bytes, uint64_t target) {
  jump_if(code, opcode_of_conditional(bytes) ^ 1U, target);
}

uint64_t rip_relative_address(std::string_view bytes, size_t displacement, uint64_t end) {
  int32_t distance = 0;
  std::memcpy(&distance, bytes.substr(displacement, 4).data(), sizeof distance);
  return end + static_cast<uint64_t>(int64_t{distance});
}

void move_rip_relative(Code& code, std::string_view bytes, size_t displacement, uint64_t address) {
  const std::string_view rest = bytes.substr(displacement + 4);
  code.append(bytes.substr(0, displacement));
  put_distance(code, address, rest.size());
  code.append(rest);
}

}  // namespace harness::encoder::x86
