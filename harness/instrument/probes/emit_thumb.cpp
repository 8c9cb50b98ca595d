#include "harness/instrument/probes/emitter.hpp"

namespace harness::instrument {
namespace {

constexpr uint32_t kIp = 12;
constexpr uint32_t kLr = 14;
constexpr uint32_t kBx = 0x4700;

void springboard(Code& code, uint64_t target) { thumb_relocator().jump(code, target, {}); }

void hop(Code& code, uint64_t target) {
  code.put16(0xe000 | slice(target - (code.here() + 4), 11, 1));
}

/// MOVW or MOVT, which leave the flags alone.
void put_half(Code& code, uint32_t opcode, uint32_t reg, uint32_t value) {
  code.put_halves(opcode | slice(value, 11, 11) << 10U | slice(value, 15, 12),
                  slice(value, 10, 8) << 12U | reg << 8U | slice(value, 7, 0));
}

/// BLX is BL with one bit clear, and is relative to the PC rounded down.
void call_arm(Code& code, uint64_t target) {
  Code branch(code.here());
  thumb_relocator().call(branch, target + code.here() % 4);
  if (branch.bytes().size() != 4) throw Unsafe(kOutOfReach);
  code.append(branch.bytes().substr(0, 3));
  code.put8(static_cast<uint8_t>(branch.bytes()[3]) & ~0x10U);
}

void probe(Code& code, uint32_t event, uint64_t stub) {
  code.put16(0xb501);  // PUSH {r0, lr}
  put_half(code, 0xf240, 0, slice(event, 15, 0));
  put_half(code, 0xf2c0, 0, slice(event, 31, 16));
  stub % 2 == 0 ? call_arm(code, stub) : thumb_relocator().call(code, stub - 1);
  code.put_halves(0xe8bd, 0x4001);  // POP {r0, lr}
}

void mark(Code& code, uint64_t address) {
  code.put16(0xb403);  // PUSH {r0, r1}
  thumb_relocator().load_address(code, 0, address);
  put_half(code, 0xf240, 1, 1);
  code.put16(0x7001);  // STRB r1, [r0]
  code.put16(0xbc03);  // POP {r0, r1}
}

void call_from_elsewhere(Code& code, const Instruction& call) {
  const isa::Transfer& transfer = call.transfer;
  constexpr isa::Register kSp = 13;  // BLXNS changes it
  const uint32_t reg = call.second.reg;
  if (!transfer.target && (reg == kLr || call.uses(kSp))) refuse_to_move(call);
  thumb_relocator().load_address(code, kLr, call.end() + 1);
  if (!transfer.target) return code.put16(kBx | reg << 3U);
  if (!transfer.switches_mode) return thumb_relocator().jump(code, *transfer.target, kIp);
  thumb_relocator().load_address(code, kIp, *transfer.target);
  code.put16(kBx | kIp << 3U);
}

}  // namespace

const Emitter& thumb_emitter() {
  static const Emitter emitter = {
      thumb_relocator(), 4, 2, 2040, springboard, hop, nullptr, probe, mark, call_from_elsewhere};
  return emitter;
}

}  // namespace harness::instrument
