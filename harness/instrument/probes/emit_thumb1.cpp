#include "harness/instrument/probes/emitter.hpp"

namespace harness::instrument {
namespace {

constexpr uint32_t kPushR0 = 0xb401;
constexpr uint32_t kPopR0 = 0xbc01;
constexpr uint32_t kMoveR0ToLr = 0x4686;

/// The only far branch is BL, so the link register is saved first.
void springboard(Code& code, uint64_t target) {
  code.put16(0xb500);  // PUSH {lr}
  thumb1_relocator().call(code, target);
}

/// POP cannot load the link register.
void pop_r0_and_lr(Code& code) {
  code.put16(0x9801);  // LDR r0, [sp, #4]
  code.put16(kMoveR0ToLr);
  code.put16(kPopR0);
  code.put16(0xb001);  // ADD sp, #4
}

void arrive(Code& code) {
  code.put16(kPushR0);
  pop_r0_and_lr(code);
}

void probe(Code& code, uint32_t event, uint64_t stub) {
  code.put16(0xb501);  // PUSH {r0, lr}
  thumb1_relocator().load_address(code, 0, event);
  thumb1_relocator().call(code, stub - 1);
  pop_r0_and_lr(code);
}

void mark(Code& code, uint64_t address) {
  code.put16(0xb403);  // PUSH {r0, r1}
  thumb1_relocator().load_address(code, 0, address);
  thumb1_relocator().load_address(code, 1, 1);
  code.put16(0x7001);  // STRB r1, [r0]
  code.put16(0xbc03);  // POP {r0, r1}
}

void call_from_elsewhere(Code& code, const Instruction& call) {
  constexpr uint32_t kLr = 14;
  constexpr isa::Register kSp = 13;  // BLXNS changes it
  const uint32_t reg = call.second.reg;
  if (!call.transfer.target && (reg == kLr || call.uses(kSp))) refuse_to_move(call);
  code.put16(kPushR0);
  thumb1_relocator().load_address(code, 0, call.end() + 1);
  code.put16(kMoveR0ToLr);
  code.put16(kPopR0);
  if (call.transfer.target) return thumb1_relocator().jump(code, *call.transfer.target, {});
  code.put16(0x4700 | reg << 3U);  // BX
}

}  // namespace

const Emitter& thumb1_emitter() {
  static const Emitter emitter = {thumb1_relocator(),  6,      2,     2040, springboard,
                                  thumb_emitter().hop, arrive, probe, mark, call_from_elsewhere};
  return emitter;
}

}  // namespace harness::instrument
