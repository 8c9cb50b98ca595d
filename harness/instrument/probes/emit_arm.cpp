#include "harness/instrument/probes/emitter.hpp"

namespace harness::instrument {
namespace {

constexpr uint32_t kIp = 12;
constexpr uint32_t kLr = 14;
constexpr uint32_t kBx = 0xe12fff10;

void springboard(Code& code, uint64_t target) { arm_relocator().jump(code, target, {}); }

void probe(Code& code, uint32_t event, uint64_t stub) {
  code.put32(0xe92d4001);                                                      // PUSH {r0, lr}
  code.put32(0xe3000000 | slice(event, 15, 12) << 16U | slice(event, 11, 0));  // MOVW r0
  code.put32(0xe3400000 | slice(event, 31, 28) << 16U | slice(event, 27, 16));
  arm_relocator().call(code, stub);
  code.put32(0xe8bd4001);  // POP {r0, lr}
}

void mark(Code& code, uint64_t address) {
  code.put32(0xe92d0003);  // PUSH {r0, r1}
  arm_relocator().load_address(code, 0, address);
  code.put32(0xe3a01001);  // MOV r1, #1
  code.put32(0xe5c01000);  // STRB r1, [r0]
  code.put32(0xe8bd0003);  // POP {r0, r1}
}

void call_from_elsewhere(Code& code, const Instruction& call) {
  const isa::Transfer& transfer = call.transfer;
  const uint32_t reg = call.second.reg;
  if (!transfer.target && reg == kLr) refuse_to_move(call);
  arm_relocator().load_address(code, kLr, call.end());
  if (!transfer.target) return code.put32(kBx | reg);
  if (!transfer.switches_mode) return arm_relocator().jump(code, *transfer.target, kIp);
  arm_relocator().load_address(code, kIp, *transfer.target + 1);
  code.put32(kBx | kIp);
}

}  // namespace

const Emitter& arm_emitter() {
  static const Emitter emitter = {arm_relocator(), 4,       4,     0,    springboard,
                                  nullptr,         nullptr, probe, mark, call_from_elsewhere};
  return emitter;
}

}  // namespace harness::instrument
