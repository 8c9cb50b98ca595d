#include <vector>

#include "harness/instrument/emit/emitter.hpp"
#include "harness/isa/x86/encoder.hpp"
#include "harness/isa/x86/opcode_table.hpp"

namespace harness::instrument {
namespace {

namespace x86 = isa::x86;
using namespace std::string_view_literals;

void jump(CodeBuffer& code, uint64_t target, Scratch /*scratch*/) { x86::jump(code, target); }

void move(CodeBuffer& code, const Instruction& instruction, Scratch /*scratch*/) {
  const isa::Transfer& transfer = instruction.transfer;
  const x86::Encoding encoding = x86::split(instruction.bytes);
  if (transfer.target) {
    if (transfer.conditional) return x86::move_conditional(code, encoding, *transfer.target);
    if (transfer.kind == isa::Transfer::Kind::Call) return x86::call(code, *transfer.target);
    return x86::jump(code, *transfer.target);
  }
  if (look_up(encoding).mnemonic() == x86::Mnemonic::Xbegin) refuse_to_move(instruction);
  if (!encoding.is_rip_relative()) return code.append(instruction.bytes);
  if (encoding.has(x86::Encoding::AddressSize)) refuse_to_move(instruction);
  x86::move_rip_relative(code, encoding,
                         instruction.end() + static_cast<uint64_t>(encoding.displacement()));
}

void hop(CodeBuffer& code, uint64_t target) {
  code.put8(0xeb);
  code.put8(target - (code.here() + 1));
}

void probe(CodeBuffer& code, uint32_t event, uint64_t stub) {
  code.append("\x48\x8d\x64\x24\x80"sv);  // LEA rsp, [rsp - 128], over the red zone
  code.put8(0x68);                        // PUSH
  code.put32(event);
  x86::call(code, stub);
  code.append("\x48\x8d\xa4\x24\x88\x00\x00\x00"sv);  // LEA rsp, [rsp + 136]
}

void mark(CodeBuffer& code, uint64_t address) {
  const uint64_t distance = address - (code.here() + 7);
  if (!fits(distance, 32)) throw Unsafe(kOutOfReach);
  code.append("\xc6\x05"sv);  // MOV byte [rip + distance], 1
  code.put32(distance);
  code.put8(1);
}

void jump_to_callee(CodeBuffer& code, const Instruction& call) {
  if (call.transfer.target) return x86::jump(code, *call.transfer.target);
  std::vector<uint8_t> bytes(call.bytes.begin(), call.bytes.end());
  const x86::Encoding encoding = x86::split(call.bytes);
  if (look_up(encoding).mnemonic() != x86::Mnemonic::Call) refuse_to_move(call);
  bytes[encoding.modrm_at] ^= 0x30;  // CALL's /2 becomes JMP's /4
  Instruction jump = call;
  jump.bytes = bytes;
  move(code, jump, {});
}

/// A real call keeps the processor's stack of returns in step; its address is then corrected.
void move_call(CodeBuffer& code, const Instruction& call) {
  const bool loads_from_stack = call.memory.loads && call.memory.base == x86::Rsp;
  if (loads_from_stack || call.first == x86::Rsp) refuse_to_move(call);
  code.append("\xe8\x01\x00\x00\x00\xcc"sv);
  const uint64_t correction = call.end() - (code.here() - 1);
  if (!fits(correction, 32)) throw Unsafe(kOutOfReach);
  code.append("\x48\x81\x04\x24"sv);  // ADD qword [rsp], correction
  code.put32(correction);
  jump_to_callee(code, call);
}

/// The return address is then in the red zone, which probes and signals leave alone.
void hide_return(CodeBuffer& code) { code.append("\x48\x8d\x64\x24\x08"sv); }  // LEA rsp, [rsp + 8]

void finish_call(CodeBuffer& code, const Instruction& call) {
  code.append("\x48\x8d\x64\x24\xf8"sv);  // LEA rsp, [rsp - 8]
  jump_to_callee(code, call);
}

}  // namespace

const Emitter kX86Emitter = {.jump = jump,
                             .call = x86::call,
                             .move = move,
                             .springboard_size = 5,
                             .hop_size = 2,
                             .hop_reach = 120,
                             .springboard = x86::jump,
                             .hop = hop,
                             .probe = probe,
                             .mark = mark,
                             .move_call = move_call,
                             .hide_return = hide_return,
                             .finish_call = finish_call};

}  // namespace harness::instrument
