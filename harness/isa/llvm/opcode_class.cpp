// The patterns are for LLVM's names of opcodes, which tell forms apart that share a mnemonic.

#include "harness/isa/llvm/opcode_class.hpp"

#include <algorithm>
#include <array>

#include "harness/base/text.hpp"

namespace harness {
namespace {

using enum InstructionClass;

bool fits(std::string_view name, std::string_view pattern) {
  for (; !pattern.empty(); pattern.remove_prefix(1), name.remove_prefix(1)) {
    if (pattern.front() == '*') {
      if (pattern.size() == 1) return true;
      for (size_t skipped = 0; skipped < name.size(); ++skipped) {
        if (fits(name.substr(skipped), pattern.substr(1))) return true;
      }
      return false;
    }
    if (name.empty() || (pattern.front() != '?' && pattern.front() != name.front())) return false;
  }
  return name.empty();
}

bool has_register(std::string_view registers, std::string_view patterns) {
  return std::ranges::any_of(split(registers, ' '),
                             [&](std::string_view name) { return name_matches(name, patterns); });
}

/// The class of an instruction that only moves data; `between_registers` if memory has no part.
InstructionClass movement(const OpcodeFacts& opcode, InstructionClass between_registers) {
  if (opcode.may_store) return Store;
  return opcode.may_load ? Load : between_registers;
}

InstructionClass x86_class(const OpcodeFacts& opcode, std::string_view registers) {
  constexpr std::string_view kOther =
      "NOOP* ENDBR* PREFETCH* ?FENCE PAUSE SYS* INT INT3 CPUID RDTSC* RDPMC RDPID* RDRAND* RDSEED* "
      "XGETBV XSAVE* XRSTOR* FXSAVE* FXRSTOR* VZERO* *MXCSR HLT TRAP UD1* CLFLUSH* CLWB RDSSP* "
      "INCSSP* RSTORSSP SAVEPREVSSP WAIT FN* FLDCW* F??ENV* XBEGIN* XEND XTEST XABORT ??PKRU* "
      "???SBASE* CLD STD MMX_EMMS *_PREFIX";
  std::string_view name = opcode.name;
  if (name_matches(name, kOther)) return Other;
  if (name_matches(name, "MOVS? STOS?")) return Store;
  if (name_matches(name, "LODS? XLAT")) return Load;
  if (name_matches(name, "LD_F*m ILD_F* ST_F*m IST*_F*")) return movement(opcode, Float);
  if (name_matches(name, "F* *_F *_F?* *CVT*S?2SI* *CVT*S?2USI*")) return Float;
  if (has_register(registers, "?MM* MM? K?")) {
    if (name.starts_with('V')) name.remove_prefix(1);
    if (name_matches(name, "MOVSS* MOVSD* MOV*DI2* MOV*QI* MOV64to*")) {
      return movement(opcode, Float);
    }
    const bool packed = name_matches(name, "P* MMX_* AES* BROADCAST* COMPRESS*");
    return !packed && name_matches(name, "*SS* *SD*") ? Float : Vector;
  }
  if (name_matches(name, "PUSH*")) return Store;
  if (name_matches(name, "POP??r* POPF* LEAVE*")) return Load;
  if (name_matches(name, "MOV* XCHG* XADD* CMPXCHG*")) return movement(opcode, Integer);
  return Integer;
}

InstructionClass aarch64_class(const OpcodeFacts& opcode, std::string_view registers) {
  constexpr std::string_view kOther =
      "NOP HINT DMB DSB* ISB SB SVC HVC SMC BRK HLT UDF MRS MSR* SYS* CLREX PRF* PAC* AUT* XPAC* "
      "CHKFEAT WF?T";
  const std::string_view name = opcode.name;
  if (name_matches(name, kOther)) return Other;
  if (has_register(registers, "Z* P*")) return Vector;
  if (name_matches(name, "LD* ST* CAS* SWP*")) {
    if (has_register(registers, "Q*") || name_matches(name, "??1* ??2?w* ??3* ??4*")) return Vector;
    // LLVM has exclusive loads store, to keep them in order.
    if (name_matches(name, "LDX* LDAX* LDAR* LDAP* LDLAR*")) return Load;
    return opcode.may_store || name.starts_with("ST") ? Store : Load;
  }
  if (!has_register(registers, "B* H* S0 S1* S2* S3* S4 S5 S6 S7 S8 S9 D* Q*")) return Integer;
  const bool scalar = name_matches(name, "F* ?CVTF* BFCVT");
  return scalar && !name_matches(name, "*v2* *v4* *v8* *v16*") ? Float : Vector;
}

InstructionClass arm_class(std::string_view name) {
  constexpr std::string_view kOther =
      "HINT IT DMB DSB ISB SB SVC HVC SMC BKPT HLT UDF TRAP CPS* MRS* MSR* MRC* MRRC* MCR* CDP* "
      "PLD* PLI* CLREX SETEND DBG SG TT* VMRS* VMSR* DLS MVE_DLSTP* MVE_LCTP PAC* AUT* BTI";
  if (name.starts_with('t')) name.remove_prefix(name.starts_with("t2") ? 2 : 1);
  if (name_matches(name, kOther)) return Other;
  if (name_matches(name, "LD* POP sysLDM* VLDR* VLDM* VLLDM FLDM*")) return Load;
  if (name_matches(name, "ST* PUSH sysSTM* SRS* SWP* VSTR* VSTM* VLSTM FSTM*")) return Store;
  if (name_matches(name, "MVE_V* NEON_* AES* SHA1* SHA256* V*DOT* VFM?L?*")) return Vector;
  if (name_matches(name, "FCONST? FMSTAT")) return Float;
  if (!name.starts_with('V')) return Integer;
  // VFP's names are in capitals, and end with the precision or with R for a core register.
  const bool capitals = std::ranges::none_of(name, [](char c) { return c >= 'a'; });
  return capitals && name_matches(name, "*S *D *H *R") ? Float : Vector;
}

InstructionClass riscv_class(const OpcodeFacts& opcode) {
  const std::string_view name = opcode.name;
  if (name_matches(name, "FENCE* SFENCE* ECALL *EBREAK CSR* WFI ?RET C_NOP *UNIMP")) return Other;
  if (name.starts_with('V')) return Vector;
  return movement(opcode, name.starts_with('F') ? Float : Integer);
}

struct IdleRow {
  InstructionSet set;
  std::string_view patterns;
  Idle form;
};

// Scalar floating-point code copies and clears whole SIMD registers, so that is no sign of vectors.
constexpr std::array<IdleRow, 7> kIdleForms = {{
    {InstructionSet::X86_64, "*MOVAP?rr* *MOVDQArr*", Idle::Always},
    {InstructionSet::X86_64, "*PXORrr *XORP?rr", Idle::SameSources},
    {InstructionSet::Aarch64, "ORRv16i8 ORRv8i8", Idle::SameSources},
    {InstructionSet::Aarch64, "MOVID MOVIv*", Idle::ZeroImmediate},
    {InstructionSet::Arm, "MOVr", Idle::OntoItself},  // the NOP of older architectures
    {InstructionSet::Thumb, "tMOVr", Idle::OntoItself},
    {InstructionSet::Riscv64, "ADDI", Idle::ZeroDestination},
}};

}  // namespace

bool name_matches(std::string_view name, std::string_view patterns) {
  while (!patterns.empty()) {
    const size_t end = std::min(patterns.find(' '), patterns.size());
    if (fits(name, patterns.substr(0, end))) return true;
    patterns.remove_prefix(std::min(end + 1, patterns.size()));
  }
  return false;
}

OpcodeClass classify(InstructionSet set, const OpcodeFacts& opcode, std::string_view registers) {
  InstructionClass kind = Other;
  switch (set) {
    case InstructionSet::X86_64:
      kind = x86_class(opcode, registers);
      break;
    case InstructionSet::Aarch64:
      kind = aarch64_class(opcode, registers);
      break;
    case InstructionSet::Arm:
    case InstructionSet::Thumb:
      kind = arm_class(opcode.name);
      break;
    case InstructionSet::Riscv64:
      kind = riscv_class(opcode);
      break;
  }
  // LLVM marks hints, barriers and some of ARM's arithmetic as accesses, to keep them in order.
  if (kind == Vector || (set == InstructionSet::X86_64 && kind != Other)) {
    return {kind, opcode.may_load, opcode.may_store};
  }
  return {kind, kind == Load, kind == Store};
}

Idle idle_form(InstructionSet set, std::string_view name) {
  for (const IdleRow& row : kIdleForms) {
    if (row.set == set && name_matches(name, row.patterns)) return row.form;
  }
  return Idle::Never;
}

}  // namespace harness
