// From the stack pointer up, a frame holds the copied arguments, the record and the return address.

#include "harness/instrument/wrapper_code.hpp"

#include "harness/instrument/emit/emitter.hpp"

namespace harness::instrument {
namespace {

using trace::CallRecord;

constexpr uint32_t kArguments = CallRecord::kArguments;
constexpr uint32_t kResultSlot = kStackWords + CallRecord::kResult;
constexpr uint32_t kArgumentSlot = kStackWords + CallRecord::kFirstArgument;
constexpr uint32_t kLinkSlot = kArgumentSlot + kArguments;
constexpr uint32_t kFrameWords = kLinkSlot + 1;
static_assert(kFrameWords == 16, "the stack stays aligned, and x86's encodings are for this size");

/// Once it is saved, the link register carries the words that are copied.
WrapperCode write_linking(const isa::Architecture& machine, const Emitter& emitter,
                          CodeBuffer& code) {
  constexpr uint64_t kCallAndRest = 5 * 4;
  const uint32_t word = machine.bits / 8;
  const auto in_registers = static_cast<uint32_t>(machine.arguments.size());
  const uint32_t result = machine.arguments[0];
  const auto load = [&](uint32_t reg, uint32_t slot) {
    code.put32(emitter.frame->load(reg, slot * word));
  };
  const auto store = [&](uint32_t reg, uint32_t slot) {
    code.put32(emitter.frame->store(reg, slot * word));
  };
  const uint32_t frame = kFrameWords * word;
  WrapperCode made{{.start = code.here(), .frame = frame}};
  code.put32(emitter.frame->reserve(frame));
  store(machine.link, kLinkSlot);
  for (uint32_t index = 0; index < kArguments && index < in_registers; ++index) {
    store(machine.arguments[index], kArgumentSlot + index);
  }
  for (uint32_t slot = 0; slot < kStackWords; ++slot) {
    load(machine.link, kFrameWords + slot);
    store(machine.link, slot);
    const uint32_t index = in_registers + slot;
    if (index < kArguments) store(machine.link, kArgumentSlot + index);
  }
  made.wrapper.on_entry = code.here();
  store(result, kResultSlot);
  made.call = code.here();
  made.wrapper.moved = code.here() + kCallAndRest;
  emitter.call(code, made.wrapper.moved);
  made.after_call = made.wrapper.on_return = code.here();
  store(result, kResultSlot);
  load(machine.link, kLinkSlot);
  code.put32(emitter.frame->release(frame));
  code.put32(emitter.frame->leave);
  return made;
}

WrapperCode write_x86(CodeBuffer& code) {
  constexpr uint64_t kCallAndRest = 5 + 5 + 4 + 1;
  WrapperCode made{{.start = code.here(), .frame = kFrameWords * 8}};
  code.append("\x41\x51\x41\x50\x51\x52\x56\x57");  // push r9, r8, rcx, rdx, rsi, rdi
  made.wrapper.on_entry = code.here();
  code.put8(0x50);  // push rax
  for (uint32_t word = 0; word < kStackWords; ++word) {
    code.append("\xff\x74\x24\x78");  // push [rsp + 120]
  }
  made.call = code.here();
  made.wrapper.moved = code.here() + kCallAndRest;
  kX86Emitter.call(code, made.wrapper.moved);
  made.after_call = made.wrapper.on_return = code.here();
  code.append("\x48\x89\x44\x24\x40");  // mov [rsp + 64], rax
  code.append("\x48\x83\xc4\x78");      // add rsp, 120
  code.put8(0xc3);                      // ret
  return made;
}

}  // namespace

WrapperCode write_wrapper(InstructionSet set, CodeBuffer& code) {
  const Emitter& emitter = emitter_for(set);
  return emitter.frame != nullptr ? write_linking(isa::architecture(set), emitter, code)
                                  : write_x86(code);
}

}  // namespace harness::instrument
