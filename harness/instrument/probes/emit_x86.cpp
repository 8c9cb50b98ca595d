#include <vector>

#include "harness/instrument/probes/emitter.hpp"
#include "harness/isa/x86/opcode_table.hpp"

namespace harness::instrument {
namespace {

using namespace std::string_view_literals;

void springboard(Code& code, uint64_t target) { x86_relocator().jump(code, target, {}); }

void hop(Code& code, uint64_t target) {
  code.put8(0xeb);
  code.put8(target - (code.here() + 1));
}

void probe(Code& code, uint32_t event, uint64_t stub) {
  code.append("\x48\x8d\x64\x24\x80"sv);  // LEA rsp, [rsp - 128], over the red zone
  code.put8(0x68);                        // PUSH
  code.put32(event);
  x86_relocator().call(code, stub);
  code.append("\x48\x8d\xa4\x24\x88\x00\x00\x00"sv);  // LEA rsp, [rsp + 136]
}

void mark(Code& code, uint64_t address) {
  const uint64_t distance = address - (code.here() + 7);
  if (!fits(distance, 32)) throw Unsafe(kOutOfReach);
  code.append("\xc6\x05"sv);  // MOV byte [rip + distance], 1
  code.put32(distance);
  code.put8(1);
}

void jump_to_callee(Code& code, const Instruction& call) {
  if (call.transfer.target) return springboard(code, *call.transfer.target);
  std::vector<uint8_t> bytes(call.bytes.begin(), call.bytes.end());
  const isa::x86::Encoding encoding = isa::x86::split(call.bytes);
  if (look_up(encoding).mnemonic() != isa::x86::Mnemonic::Call) refuse_to_move(call);
  bytes[encoding.modrm_at] ^= 0x30;  // CALL's /2 becomes JMP's /4
  Instruction jump = call;
  jump.bytes = bytes;
  x86_relocator().move(code, jump, {});
}

/// A real call keeps the processor's stack of returns in step; its address is then corrected.
void call_from_elsewhere(Code& code, const Instruction& call) {
  const bool loads_from_stack = call.memory.loads && call.memory.base == isa::x86::Rsp;
  if (loads_from_stack || call.first == isa::x86::Rsp) refuse_to_move(call);
  code.append("\xe8\x01\x00\x00\x00\xcc"sv);
  const uint64_t correction = call.end() - (code.here() - 1);
  if (!fits(correction, 32)) throw Unsafe(kOutOfReach);
  code.append("\x48\x81\x04\x24"sv);  // ADD qword [rsp], correction
  code.put32(correction);
  jump_to_callee(code, call);
}

/// The return address is then in the red zone, which probes and signals leave alone.
void hide_return(Code& code) { code.append("\x48\x8d\x64\x24\x08"sv); }  // LEA rsp, [rsp + 8]

void finish_call(Code& code, const Instruction& call) {
  code.append("\x48\x8d\x64\x24\xf8"sv);  // LEA rsp, [rsp - 8]
  jump_to_callee(code, call);
}

}  // namespace

const Emitter& x86_emitter() {
  static const Emitter emitter = {
      x86_relocator(),     5,           2,          120, springboard, hop, nullptr, probe, mark,
      call_from_elsewhere, hide_return, finish_call};
  return emitter;
}

}  // namespace harness::instrument
