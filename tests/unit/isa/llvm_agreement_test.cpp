// Our decoders against LLVM's tables, on whole C libraries and on random encodings.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>
#include <unordered_set>
#include <vector>

#include "harness/analysis/code/code.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_input.hpp"
#include "harness/isa/instruction.hpp"
#include "tests/support/command.hpp"
#include "tests/unit/isa/llvm_oracle.hpp"

namespace harness::test {
namespace {

/// The opcodes of which LLVM's tables say something else than the architecture's manual.
struct Gap {
  std::string aspects;          ///< as Comparison::compare() names them
  std::string opcodes;          ///< names; a final `*` stands for any rest
  bool only_in_random = false;  ///< it concerns encodings that no compiler writes
};

struct Machine {
  std::string name;
  InstructionSet set;
  std::string triple;
  std::string features;
  Arguments compiler;  ///< finds the C library
  std::vector<Gap> gaps;
  std::vector<std::string> libraries = {"libc.a"};
};

void PrintTo(const Machine& machine, std::ostream* out) { *out << machine.name; }

bool is_among(std::string_view name, std::string_view patterns) {
  return std::ranges::any_of(split(patterns, ' '), [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : name == pattern;
  });
}

class Comparison {
 public:
  explicit Comparison(const Machine& machine)
      : machine_(machine), oracle_(machine.triple, machine.features) {}

  /// Unless `is_exact`, we may name more registers, flags and accesses than LLVM does.
  void compare(std::span<const uint8_t> bytes, bool is_exact) {
    constexpr uint64_t kAddress = 0x40001004;
    const std::optional<LlvmView> theirs = oracle_.view(kAddress, bytes);
    if (!theirs || (!is_exact && !theirs->is_predictable)) return;
    const isa::Instruction ours = isa::decode(machine_.set, kAddress, bytes);
    // LLVM accepts the PC in many places where the manual forbids or deprecates it.
    if (!is_exact && theirs->writes_pc && !is_branch(ours.transfer)) return;
    ++compared_;
    const auto expect = [&](bool agrees, const std::string& aspect) {
      const auto excuses = [&](const Gap& gap) {
        return is_among(aspect, gap.aspects) && is_among(theirs->name, gap.opcodes) &&
               !(is_exact && gap.only_in_random);
      };
      if (agrees || std::ranges::any_of(machine_.gaps, excuses)) return;
      faults_[aspect].try_emplace(theirs->name, fmt::format("{:02x}", fmt::join(ours.bytes, "")));
    };
    const auto covers = [&](uint64_t our_set, uint64_t their_set, const std::string& aspect) {
      expect((their_set & ~our_set) == 0, aspect);
      expect(!is_exact || (our_set & ~their_set) == 0, "more_" + aspect);
    };
    expect(ours.bytes.size() == theirs->length, "length");
    const bool is_system_call = ours.transfer.kind == isa::Transfer::Kind::SystemCall;
    expect(is_branch(ours.transfer) == (theirs->branches || theirs->writes_pc) || is_system_call,
           "branch");
    expect(ours.transfer.kind == isa::Transfer::Kind::Call || is_system_call || !theirs->calls,
           "call");
    expect(ours.transfer.target == theirs->target, "target");
    if (!theirs->is_opaque && ours.operation != isa::Operation::Prefetch) {
      covers(ours.memory.loads ? 1 : 0, theirs->loads ? 1 : 0, "loads");
      covers(ours.memory.stores ? 1 : 0, theirs->stores ? 1 : 0, "stores");
    }
    if (ours.operation == isa::Operation::Nop) return;  // it may move a register onto itself
    // LLVM has every call read the stack pointer, and seldom names the PC.
    const isa::RegisterSet unjudged =
        isa::mask(isa::kPc) |
        (theirs->calls ? isa::mask(isa::architecture(ours.set).stack_pointer) : 0);
    covers(ours.reads & ~unjudged, theirs->reads & ~unjudged, "reads");
    covers(ours.writes, theirs->writes, "writes");
    covers(ours.flags_read != 0 ? 1 : 0, theirs->reads_flags ? 1 : 0, "flags_read");
    covers(ours.flags_written != 0 ? 1 : 0, theirs->writes_flags ? 1 : 0, "flags_written");
  }

  [[nodiscard]] size_t compared() const { return compared_; }

  /// For each aspect, the opcodes that disagree, each with the bytes of an example.
  [[nodiscard]] std::string faults() const {
    std::string text;
    for (const auto& [aspect, examples] : faults_) {
      text += aspect + ":";
      for (const auto& [name, bytes] : examples) text += fmt::format(" {}={}", name, bytes);
      text += "\n";
    }
    return text;
  }

 private:
  const Machine& machine_;
  LlvmOracle oracle_;
  size_t compared_ = 0;
  std::map<std::string, std::map<std::string, std::string>> faults_;
};

class AgreesWithLlvm : public testing::TestWithParam<Machine> {};

TEST_P(AgreesWithLlvm, OnTheCLibrary) {
  const Machine& machine = GetParam();
  Comparison comparison(machine);
  std::unordered_set<std::string> seen;
  const auto compare_file = [&](const std::string&, const ElfFile& elf) {
    const code::Code code(elf);
    for (size_t index = 0; index < code.functions().size(); ++index) {
      for (const code::Instruction& each : code.body(index).instructions) {
        if (each.set == machine.set && seen.emplace(each.bytes.begin(), each.bytes.end()).second) {
          comparison.compare(each.bytes, true);
        }
      }
    }
  };
  for (const std::string& library : machine.libraries) {
    const Outcome found = run(machine.compiler + Arguments{"-print-file-name=" + library});
    for_each_object(std::string(trim(found.out)), compare_file);
  }
  EXPECT_TRUE(comparison.faults().empty()) << comparison.faults();
  EXPECT_GT(comparison.compared(), 5000U);
  EXPECT_GT(comparison.compared(), seen.size() * 999 / 1000);
  RecordProperty("compared", std::to_string(comparison.compared()));
}

/// Random bytes alone would seldom reach the longer opcodes, or form a valid VEX or EVEX prefix.
/// APX is left out, and so are prefixes after REX, which LLVM reads otherwise than the CPU.
std::vector<uint8_t> random_x86(std::mt19937& random) {
  const auto below = [&](uint32_t limit) { return static_cast<uint8_t>(random() % limit); };
  const auto with = [&](uint32_t set, uint32_t varied) {
    return static_cast<uint8_t>(set | (random() & varied));
  };
  const uint8_t unused_vvvv = below(2) * 0x78;
  const uint8_t kind = below(8);
  std::vector<uint8_t> bytes;
  if (kind < 4) {
    constexpr std::array<uint8_t, 5> kPrefixes = {0x64, 0x66, 0x67, 0xf2, 0xf3};
    if (below(2) == 0) bytes.push_back(kPrefixes[below(kPrefixes.size())]);
    if (below(2) == 0) bytes.push_back(with(0x40, 0x0f));
    constexpr std::string_view kNoOpcodes = "\x26\x2e\x36\x3e\x62\x64\x65\x66\x67\xd5\xf0\xf2\xf3";
    const uint8_t opcode = below(256);
    const bool is_prefix =
        opcode / 16 == 4 || kNoOpcodes.find(static_cast<char>(opcode)) != std::string_view::npos;
    bytes.push_back(kind > 0 || is_prefix ? 0x0f : opcode);
    if (kind == 3) bytes.push_back(with(0x38, 0x02));
  } else if (kind == 4) {
    bytes = {0xc5, with(unused_vvvv, 0xff)};
  } else if (kind == 5) {
    bytes = {0xc4, with(1U + below(3), 0xe0), with(unused_vvvv, 0xff)};
  } else {
    constexpr std::array<uint8_t, 5> kMaps = {1, 2, 3, 5, 6};
    bytes = {0x62, with(kMaps[below(kMaps.size())] | 0x10U, 0xe0), with(unused_vvvv | 4U, 0xff),
             with(0x08, 0x77)};
  }
  while (bytes.size() < 15) bytes.push_back(below(256));
  return bytes;
}

TEST_P(AgreesWithLlvm, OnRandomEncodings) {
  Comparison comparison(GetParam());
  std::mt19937 random(1);
  for (int count = 0; count < 400'000; ++count) {
    if (GetParam().set == InstructionSet::X86_64) {
      comparison.compare(random_x86(random), false);
      continue;
    }
    std::array<uint8_t, 4> bytes{};
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random());
    // Most of Thumb's encodings are wide, but most random bytes are not.
    if (GetParam().set == InstructionSet::Thumb && count % 8 != 0) bytes[1] |= 0xe8U;
    comparison.compare(bytes, false);
  }
  EXPECT_TRUE(comparison.faults().empty()) << comparison.faults();
  EXPECT_GT(comparison.compared(), 100'000U);
  RecordProperty("compared", std::to_string(comparison.compared()));
}

const std::string kArmFeatures = "+neon,+crypto,+crc,+fp-armv8,+fullfp16,+dotprod,+mp";

const std::vector<Gap> kAarch64Gaps = {
    // We take the registers and flags of SVE by groups of opcodes.
    {"more_reads more_flags_read more_flags_written", "PTRUE_* WHILE* CNT* DUP_Z* LD1B* ST1B*"},
    {"flags_written", "MRS"},
    {"reads", "SYSLxt"},                                      // its register is a result
    {"loads", "LUTI*"},                                       // their table is a register
    {"target", "RETAASPPCi RETABSPPCi"},                      // the label is that of the signing
    {"flags_read", "Bcc BCcc CCM* CS* FCCMP* FCSEL*", true},  // with the condition "always"
    // LLVM 22 takes a read of the FP8 mode or of a matrix tile for a load.
    {"loads", "EXTRACT_ZPMXI* BF1CVT* BF2CVT* F1CVT* F2CVT* FCVTN* FDOT* FMLAL* FMMLA*", true},
    // We do not decode the extensions that came after Armv9.5.
    {"branch target reads writes",
     "CBB* CBH* CBEQ* CBNE* CBG* CBL* CAST* CASAT* CASLT* CASALT* CASPT* SETGO* TCHANGE*", true},
};

const std::vector<Gap> kArmGaps = {
    {"flags_written", "ADC* SBC* RSC* t2ADC* t2SBC*"},  // even without the S bit
    {"flags_read", "tBL tBLXi"},
    {"loads", "SEL t2SEL"},
    {"more_reads", "BX_RET MOVPCLR"},           // LR
    {"more_writes", "tLDMIA VLD1d8Qwb_fixed"},  // the base
    {"reads branch", "sysLDM* t2CLRM"},         // their lists are written
    {"call", "HVC t2SMC"},                      // they enter a handler
    {"branch", "HVC t2SMC"},
    {"flags_written", "MSRi", true},  // of the SPSR
    {"reads", "RFE* t2REV*", true},   // with bits that the manual fixes otherwise
    // These encodings are CLRM, MVE and the long shifts on a Cortex-M, and have no use elsewhere.
    {"loads reads writes flags_written",
     "t2LDMIA t2LDC* t2STC* t2MCR2 t2MRC2 t2MCRR2 t2MRRC2 t2LSLri t2RORri t2ORRrs", true},
};

// Only a link in ra or t0 makes a call for us. LLVM knows the target of a jump relative to x0.
const std::vector<Gap> kRiscvGaps = {{"call", "JAL JALR", true}, {"target", "JALR", true}};

const std::vector<Gap> kX86Gaps = {
    // LLVM leaves out the stack of calls and returns, RCX under REP, and what the kernel uses.
    {"more_stores more_writes", "CALL64*"},
    {"more_reads more_writes", "RET64 MOVSB MOVSQ STOS* SYSCALL XABORT"},
    {"more_flags_read", "SYSCALL CMOVB_F CMOVBE_F CMOVE_F CMOVNB_F CMOVNBE_F CMOVP_F"},
    {"more_reads", "BSF* BSR* FNSTSW16r"},  // they may keep some or all of their destination
    {"more_reads", "VGATHER*"},             // we number their index as a general register
    {"writes", "CWD CDQ CQO"},              // they only read RAX
    {"branch target", "XBEGIN*"},           // it is not counted as a branch
    {"branch", "IRET* LRET*", true},        // nor are these
    {"flags_read", "CLC STC", true},
    {"flags_read flags_written", "CLI STI", true},  // none of the arithmetic flags
    {"loads", "VMASKMOV* VPMASKMOV*", true},        // the stores load nothing
    {"loads stores", "URDMSR* UWRMSR*", true},      // a model-specific register is no memory
    {"reads", "UD1*", true},
    // LLVM ignores a mandatory prefix that makes these another instruction, or none.
    {"length reads writes stores", "VMREAD* VMWRITE* XSAVE* MMX_MOVD64* XCHG64ar", true},
    {"length target", "JMP_2 JCC_2", true},  // LLVM follows AMD, and we follow Intel
    {"writes", "MOVRS* VCVTTSD2SI64S* VCVTTSS2USI64S* VCVTTSS2USIS*",
     true},  // AVX10.2 and MOVRS are not decoded
};

INSTANTIATE_TEST_SUITE_P(
    Decoders, AgreesWithLlvm,
    testing::Values(Machine{"aarch64",
                            InstructionSet::Aarch64,
                            "aarch64",
                            "+all",
                            {"aarch64-linux-gnu-gcc"},
                            kAarch64Gaps},
                    Machine{"arm",
                            InstructionSet::Arm,
                            "armv8a",
                            kArmFeatures,
                            {"arm-none-eabi-gcc", "-marm"},
                            kArmGaps},
                    Machine{"thumb",
                            InstructionSet::Thumb,
                            "thumbv8a",
                            kArmFeatures,
                            {"arm-linux-gnueabihf-gcc"},
                            kArmGaps},
                    Machine{"cortex_m",
                            InstructionSet::Thumb,
                            "thumbv8.1m.main",
                            "+mve.fp,+fp-armv8d16,+lob,+8msecext",
                            {"arm-none-eabi-gcc", "-mcpu=cortex-m55", "-mfloat-abi=hard"},
                            kArmGaps},
                    Machine{"riscv64",
                            InstructionSet::Riscv64,
                            "riscv64",
                            "+64bit,+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zfh",
                            {"riscv64-linux-gnu-gcc"},
                            kRiscvGaps},
                    Machine{"x86_64",
                            InstructionSet::X86_64,
                            "x86_64",
                            "",
                            {"x86_64-linux-gnu-gcc"},
                            kX86Gaps,
                            {"libc.so.6", "libm.so.6", "libmvec.so.1", "libstdc++.so.6"}}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace harness::test
