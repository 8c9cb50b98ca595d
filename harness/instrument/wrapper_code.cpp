// From the stack pointer up, a frame holds the copied arguments, the record and the return address.

#include "harness/instrument/wrapper_code.hpp"

#include "harness/instrument/relocator.hpp"

namespace harness::instrument {
namespace {

using trace::CallRecord;

constexpr uint32_t kArguments = CallRecord::kArguments;
constexpr uint32_t kResultSlot = kStackWords + CallRecord::kResult;
constexpr uint32_t kArgumentSlot = kStackWords + CallRecord::kFirstArgument;
constexpr uint32_t kLinkSlot = kArgumentSlot + kArguments;
constexpr uint32_t kFrameWords = kLinkSlot + 1;
static_assert(kFrameWords == 16, "the stack stays aligned, and x86's encodings are for this size");

/// A machine with a link register. Offsets are in bytes from the stack pointer.
struct LinkMachine {
  uint32_t word;
  uint32_t link;
  uint32_t first_argument;  ///< and the result
  uint32_t register_arguments;

  // Each gives the four bytes of an instruction.
  uint32_t (*load)(uint32_t reg, uint32_t offset);
  uint32_t (*store)(uint32_t reg, uint32_t offset);
  uint32_t (*reserve)(uint32_t size);
  uint32_t (*release)(uint32_t size);
  uint32_t leave;
};

constexpr LinkMachine kAarch64 = {
    .word = 8,
    .link = 30,
    .first_argument = 0,
    .register_arguments = 8,
    .load = [](uint32_t reg, uint32_t offset) { return 0xf94003e0 | offset / 8 << 10U | reg; },
    .store = [](uint32_t reg, uint32_t offset) { return 0xf90003e0 | offset / 8 << 10U | reg; },
    .reserve = [](uint32_t size) { return 0xd10003ff | size << 10U; },
    .release = [](uint32_t size) { return 0x910003ff | size << 10U; },
    .leave = 0xd65f03c0};

constexpr LinkMachine kArm = {
    .word = 4,
    .link = 14,
    .first_argument = 0,
    .register_arguments = 4,
    .load = [](uint32_t reg, uint32_t offset) { return 0xe59d0000 | reg << 12U | offset; },
    .store = [](uint32_t reg, uint32_t offset) { return 0xe58d0000 | reg << 12U | offset; },
    .reserve = [](uint32_t size) { return 0xe24dd000 | size; },
    .release = [](uint32_t size) { return 0xe28dd000 | size; },
    .leave = 0xe12fff1e};

/// The first halfword is the low one. A NOP follows the return.
constexpr LinkMachine kThumb = {
    .word = 4,
    .link = 14,
    .first_argument = 0,
    .register_arguments = 4,
    .load = [](uint32_t reg, uint32_t offset) { return 0xf8ddU | reg << 28U | offset << 16U; },
    .store = [](uint32_t reg, uint32_t offset) { return 0xf8cdU | reg << 28U | offset << 16U; },
    .reserve = [](uint32_t size) { return 0x0d00f1adU | size << 16U; },
    .release = [](uint32_t size) { return 0x0d00f10dU | size << 16U; },
    .leave = 0xbf004770};

constexpr LinkMachine kRiscv = {
    .word = 8,
    .link = 1,
    .first_argument = 10,
    .register_arguments = 8,
    .load = [](uint32_t reg, uint32_t offset) { return 0x13003U | offset << 20U | reg << 7U; },
    .store =
        [](uint32_t reg, uint32_t offset) {
          return 0x13023U | offset / 32 << 25U | reg << 20U | offset % 32 << 7U;
        },
    .reserve = [](uint32_t size) { return 0x10113U | -size << 20U; },
    .release = [](uint32_t size) { return 0x10113U | size << 20U; },
    .leave = 0x8067};

/// Once it is saved, the link register carries the words that are copied.
WrapperCode write_linking(const LinkMachine& machine, const Relocator& relocator, Code& code) {
  constexpr uint64_t kCallAndRest = 5 * 4;
  const auto load = [&](uint32_t reg, uint32_t slot) {
    code.put32(machine.load(reg, slot * machine.word));
  };
  const auto store = [&](uint32_t reg, uint32_t slot) {
    code.put32(machine.store(reg, slot * machine.word));
  };
  const uint32_t frame = kFrameWords * machine.word;
  WrapperCode made{{.start = code.here(), .frame = frame}};
  code.put32(machine.reserve(frame));
  store(machine.link, kLinkSlot);
  for (uint32_t index = 0; index < kArguments && index < machine.register_arguments; ++index) {
    store(machine.first_argument + index, kArgumentSlot + index);
  }
  for (uint32_t slot = 0; slot < kStackWords; ++slot) {
    load(machine.link, kFrameWords + slot);
    store(machine.link, slot);
    const uint32_t index = machine.register_arguments + slot;
    if (index < kArguments) store(machine.link, kArgumentSlot + index);
  }
  made.wrapper.on_entry = code.here();
  store(machine.first_argument, kResultSlot);
  made.call = code.here();
  made.wrapper.moved = code.here() + kCallAndRest;
  relocator.call(code, made.wrapper.moved);
  made.after_call = made.wrapper.on_return = code.here();
  store(machine.first_argument, kResultSlot);
  load(machine.link, kLinkSlot);
  code.put32(machine.release(frame));
  code.put32(machine.leave);
  return made;
}

WrapperCode write_x86(Code& code) {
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
  x86_relocator().call(code, made.wrapper.moved);
  made.after_call = made.wrapper.on_return = code.here();
  code.append("\x48\x89\x44\x24\x40");  // mov [rsp + 64], rax
  code.append("\x48\x83\xc4\x78");      // add rsp, 120
  code.put8(0xc3);                      // ret
  return made;
}

}  // namespace

WrapperCode write_wrapper(InstructionSet set, Code& code) {
  switch (set) {
    case InstructionSet::X86_64:
      return write_x86(code);
    case InstructionSet::Aarch64:
      return write_linking(kAarch64, aarch64_relocator(), code);
    case InstructionSet::Arm:
      return write_linking(kArm, arm_relocator(), code);
    case InstructionSet::Thumb:
      return write_linking(kThumb, thumb_relocator(), code);
    case InstructionSet::Riscv64:
      break;
  }
  return write_linking(kRiscv, riscv_relocator(), code);
}

}  // namespace harness::instrument
