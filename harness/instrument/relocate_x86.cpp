#include "harness/instrument/relocator.hpp"
#include "harness/isa/x86/move.hpp"

namespace harness::instrument {
namespace {

namespace x86 = encoder::x86;

void jump(Code& code, uint64_t target, Scratch /*scratch*/) { x86::jump(code, target); }

void move(Code& code, const Original& instruction) {
  const isa::Transfer& transfer = instruction.transfer;
  if (transfer.target) {
    if (transfer.conditional)
      return x86::move_conditional(code, instruction.bytes, *transfer.target);
    if (transfer.kind == isa::Transfer::Kind::Call) return x86::call(code, *transfer.target);
    return jump(code, *transfer.target, {});
  }
  if (const size_t place = instruction.displacement; place != 0) {
    return x86::move_rip_relative(
        code, instruction.bytes, place,
        x86::rip_relative_address(instruction.bytes, place, instruction.end()));
  }
  for (const char* relative : {"rip", "eip", "xbegin"}) {
    if (instruction.mentions(relative) != 0) refuse_to_move(instruction);
  }
  code.append(instruction.bytes);
}

void relocate(Code& code, std::span<const Original> run, Scratch /*scratch*/) {
  for (const Original& instruction : run) move(code, instruction);
}

constexpr Relocator kRelocator = {{}, jump, x86::call, relocate};

}  // namespace

const Relocator& x86_relocator() { return kRelocator; }

}  // namespace harness::instrument
