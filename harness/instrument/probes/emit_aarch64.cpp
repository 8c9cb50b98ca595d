#include "harness/instrument/probes/emitter.hpp"

namespace harness::instrument {
namespace {

constexpr uint32_t kIp0 = 16;
constexpr uint32_t kLr = 30;

void springboard(Code& code, uint64_t target) { aarch64_relocator().jump(code, target, {}); }

void probe(Code& code, uint32_t event, uint64_t stub) {
  code.put32(0xa9bf7be0);                               // STP x0, x30, [sp, #-16]!
  code.put32(0x52800000 | slice(event, 15, 0) << 5U);   // MOVZ w0
  code.put32(0x72a00000 | slice(event, 31, 16) << 5U);  // MOVK w0, LSL #16
  aarch64_relocator().call(code, stub);
  code.put32(0xa8c17be0);  // LDP x0, x30, [sp], #16
}

void mark(Code& code, uint64_t address) {
  code.put32(0xa9bf07e0);  // STP x0, x1, [sp, #-16]!
  aarch64_relocator().load_address(code, 0, address);
  code.put32(0x52800021);  // MOVZ w1, #1
  code.put32(0x39000001);  // STRB w1, [x0]
  code.put32(0xa8c107e0);  // LDP x0, x1, [sp], #16
}

void call_from_elsewhere(Code& code, const Instruction& call) {
  const uint32_t word = call.word();
  const bool is_plain_blr = (word & 0xfffffc1fU) == 0xd63f0000 && slice(word, 9, 5) != kLr;
  if (!call.transfer.target && !is_plain_blr) refuse_to_move(call);
  aarch64_relocator().load_address(code, kLr, call.end());
  if (call.transfer.target) return aarch64_relocator().jump(code, *call.transfer.target, kIp0);
  code.put32(word & ~0x00200000U);  // BR
}

}  // namespace

const Emitter& aarch64_emitter() {
  static const Emitter emitter = {aarch64_relocator(),
                                  4,
                                  4,
                                  0,
                                  springboard,
                                  nullptr,
                                  nullptr,
                                  probe,
                                  mark,
                                  call_from_elsewhere,
                                  nullptr,
                                  call_from_elsewhere};
  return emitter;
}

}  // namespace harness::instrument
