#include "backends/native/cache/app_instruction.hpp"

#include "harness/isa/instruction.hpp"
#include "harness/trace/marker.hpp"

namespace harness::native {
namespace {

using isa::x86::Encoding;
using isa::x86::Mnemonic;
using isa::x86::OpcodeInfo;
using Kind = AppInstruction::Kind;
using Flags = AppInstruction::Flags;

Kind kind_of(const Encoding& encoding, Mnemonic mnemonic) {
  const bool is_direct = encoding.modrm_at == 0;
  switch (mnemonic) {
    case Mnemonic::Jcc:
    case Mnemonic::Loop:
      return Kind::Conditional;
    case Mnemonic::Jmp:
      return is_direct ? Kind::Jump : Kind::IndirectJump;
    case Mnemonic::Call:
      return is_direct ? Kind::Call : Kind::IndirectCall;
    case Mnemonic::Ret:
      return Kind::Return;
    case Mnemonic::Far:
      return Kind::Unsupported;
    case Mnemonic::Trap:
      return Kind::Trap;
    case Mnemonic::Int:
      return encoding.bytes.back() == '\x80' ? Kind::Int80 : Kind::Trap;
    case Mnemonic::Syscall:
      return Kind::SystemCall;
    case Mnemonic::Cpuid:
      return Kind::Cpuid;
    case Mnemonic::Xgetbv:
      return Kind::Xgetbv;
    case Mnemonic::Xbegin:
      return Kind::Unknown;
    case Mnemonic::String:
      if (!encoding.has(Encoding::Repeat)) return Kind::Plain;
      return encoding.has(Encoding::AddressSize) ? Kind::Unsupported : Kind::Repeated;
    case Mnemonic::Nop: {
      const std::span bytes(reinterpret_cast<const uint8_t*>(encoding.bytes.data()),
                            encoding.bytes.size());
      return trace::looks_like_marker(InstructionSet::X86_64, bytes) ? Kind::Marker : Kind::Plain;
    }
    default:
      return Kind::Plain;
  }
}

Flags flags_of(const Encoding& encoding, OpcodeInfo info) {
  constexpr unsigned kChangedByInc =
      isa::OverflowFlag | isa::ZeroFlag | isa::SignFlag | isa::ParityFlag | isa::AdjustFlag;
  if ((info.flags_read() & kChangedByInc) != 0) return Flags::Reads;
  if ((info.flags_written() & kChangedByInc) != kChangedByInc) return Flags::Keeps;
  // A shift by a constant keeps the flags only if the constant is 0.
  const bool shifts = info.mnemonic() == Mnemonic::Shift &&
                      (encoding.immediate_size == 0 || encoding.immediate() % 32 != 0);
  return shifts || !info.has(OpcodeInfo::MayKeepFlags) ? Flags::Overwrites : Flags::Keeps;
}

}  // namespace

AppInstruction::AppInstruction(uint64_t at, std::string_view code)
    : Encoding(isa::x86::split(code)), address(at) {
  if (bytes.empty()) return;
  info = look_up(*this);
  kind = kind_of(*this, info.mnemonic());
  if (is_branch()) {
    if (kind <= Kind::Call) target = end() + static_cast<uint64_t>(immediate());
    // Intel's and AMD's processors disagree on what a 16-bit branch does.
    if (operand_size() == 2) kind = Kind::Unsupported;
  }
  if (is_rip_relative()) {
    target = end() + static_cast<uint64_t>(displacement());
    if (has(AddressSize)) kind = Kind::Unknown;
  }
  if (has(Gs) || info.has(OpcodeInfo::UsesGs)) kind = Kind::UsesGs;
  if (kind < Kind::Trap && kind != Kind::Conditional) flags = flags_of(*this, info);
}

// Vector registers of the same number pass for it too, so this needs no table.
bool AppInstruction::may_use(isa::Register high) const {
  if (kind == Kind::SystemCall || kind == Kind::Int80) return true;
  if (!has(Rex) && !has(Vex)) return false;
  if (modrm_at == 0) return opcode_register() == high;
  if (reg() == high || (has(Vex) && vvvv % 16 == high)) return true;
  if (!has_memory_operand()) return rm() == high;
  const Address operand = address_registers();
  return operand.base == high || operand.index == high;
}

// An opcode that is newer than the table passes for a vector load, though it may be a store.
bool AppInstruction::may_store() const {
  return info.has(OpcodeInfo::Stores) ||
         (has_memory_operand() && (info.has(OpcodeInfo::RmOut) || info.has(OpcodeInfo::VectorRm)));
}

}  // namespace harness::native
