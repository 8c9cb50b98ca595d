#include "harness/instrument/relocator.hpp"
#include "harness/isa/x86/encoder.hpp"
#include "harness/isa/x86/opcode_table.hpp"

namespace harness::instrument {
namespace {

namespace x86 = isa::x86;

void jump(Code& code, uint64_t target, Scratch /*scratch*/) { x86::jump(code, target); }

void move(Code& code, const Instruction& instruction, Scratch /*scratch*/) {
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

constexpr Relocator kRelocator = {{}, jump, x86::call, move};

}  // namespace

const Relocator& x86_relocator() { return kRelocator; }

}  // namespace harness::instrument
