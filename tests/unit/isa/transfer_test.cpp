// Our decoding of branches against objdump's, over a whole static C library.

#include "harness/isa/transfer.hpp"
#include "harness/isa/x86/decoder.hpp"

#include <gmock/gmock.h>

#include <set>

#include "harness/base/text.hpp"
#include "tests/support/command.hpp"

namespace harness::trace {
namespace {

using Kind = isa::Transfer::Kind;

struct Listed {
  uint64_t address = 0;
  std::vector<uint8_t> bytes;
  bool one_unit = true;
  std::string mnemonic;
  std::string operands;
};

std::optional<Listed> parse_line(std::string_view line) {
  const std::vector<std::string_view> columns = split(line, '\t');
  if (columns.size() < 3 || !columns[0].ends_with(':')) return std::nullopt;
  Listed listed{.address = std::stoull(std::string(columns[0]), nullptr, 16)};
  for (const std::string_view unit : split(trim(columns[1]), ' ')) {
    listed.one_unit = listed.bytes.empty();
    uint64_t value = std::stoull(std::string(unit), nullptr, 16);
    for (size_t left = unit.size() / 2; left > 0; --left, value >>= 8)
      listed.bytes.push_back(value);
  }
  std::string_view text = trim(line.substr(columns[2].data() - line.data()));
  for (const std::string_view prefix : {"notrack ", "bnd ", "repz ", "addr32 "}) {
    if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
  }
  const size_t space = std::min(text.find_first_of(" \t"), text.size());
  listed.mnemonic = text.substr(0, space);
  listed.operands = trim(text.substr(space));
  if (listed.mnemonic.empty() || listed.mnemonic.starts_with('.')) return std::nullopt;
  return listed;
}

/// What objdump's text says: 'c' for a call, 'b' for another branch, 's' for a system call.
using Reading = char (*)(const Listed&);

char read_x86(const Listed& listed) {
  const std::string& name = listed.mnemonic;
  if (name == "call") return 'c';
  if (name == "syscall") return 's';
  return name.starts_with('j') || name == "ret" || name.starts_with("loop") ? 'b' : ' ';
}

char read_aarch64(const Listed& listed) {
  static const std::set<std::string> branches = {"b", "br", "ret", "cbz", "cbnz", "tbz", "tbnz"};
  const std::string& name = listed.mnemonic;
  if (name == "bl" || name == "blr") return 'c';
  if (name == "svc") return 's';
  return branches.contains(name) || name.starts_with("b.") ? 'b' : ' ';
}

char read_riscv(const Listed& listed) {
  const std::string& name = listed.mnemonic;
  if (name == "jal" || name == "jalr") return listed.operands.starts_with("t1,") ? 'b' : 'c';
  if (name == "ecall") return 's';
  return name.starts_with('b') || name.starts_with('j') || name == "ret" ? 'b' : ' ';
}

char read_arm(const Listed& listed) {
  static const std::set<std::string> conditions = {"",   "eq", "ne", "cs", "cc", "mi", "pl", "vs",
                                                   "vc", "hi", "ls", "ge", "lt", "gt", "le"};
  const std::string name = listed.mnemonic.substr(0, listed.mnemonic.find('.'));
  const auto is = [&](const std::string& stem) {
    return name.starts_with(stem) && conditions.contains(name.substr(stem.size()));
  };
  if (is("bl") || is("blx")) return 'c';
  if (is("svc")) return 's';
  const bool loads_pc =
      (is("pop") || name.starts_with("ldm")) && listed.operands.find("pc}") != std::string::npos;
  return is("b") || is("bx") || is("cbz") || is("cbnz") || is("tbb") || is("tbh") || loads_pc ||
                 listed.operands.starts_with("pc,")
             ? 'b'
             : ' ';
}

isa::Transfer decode(const std::string& target, const Listed& listed) {
  using enum InstructionSet;
  InstructionSet set = listed.one_unit && listed.bytes.size() == 4 ? Arm : Thumb;
  if (target != "armv7")
    set = target == "x86_64" ? X86_64 : target == "aarch64" ? Aarch64 : Riscv64;
  return isa::transfer_of(set, {listed.address, listed.bytes});
}

void expect_agreement(const std::string& target, const std::string& triplet, Reading reading) {
  const test::Outcome listing = test::run(
      {triplet + "-objdump", "-d", "-w", test::build_path("tests/programs/static-" + target)});
  int branches = 0;
  for (const std::string_view line : split(listing.out, '\n')) {
    const std::optional<Listed> listed = parse_line(line);
    if (!listed) continue;
    const isa::Transfer transfer = decode(target, *listed);
    ASSERT_EQ(" sbcb"[static_cast<int>(transfer.kind)], reading(*listed)) << line;
    if (listed->mnemonic == "ret") {
      ASSERT_EQ(transfer.kind, Kind::Return) << line;
    }
    if (!transfer.target) continue;
    ++branches;
    const std::string before_name = listed->operands.substr(0, listed->operands.find(" <"));
    const std::string address = before_name.substr(before_name.find_last_of(", ") + 1);
    ASSERT_EQ(*transfer.target, std::stoull(address, nullptr, 16)) << line;
  }
  EXPECT_GT(branches, 10000);
}

TEST(Transfer, X86AgreesWithObjdump) { expect_agreement("x86_64", "x86_64-linux-gnu", read_x86); }
TEST(Transfer, Aarch64AgreesWithObjdump) {
  expect_agreement("aarch64", "aarch64-linux-gnu", read_aarch64);
}
TEST(Transfer, ArmAgreesWithObjdump) { expect_agreement("armv7", "arm-linux-gnueabihf", read_arm); }
TEST(Transfer, RiscvAgreesWithObjdump) {
  expect_agreement("riscv64", "riscv64-linux-gnu", read_riscv);
}

/// Each instruction of a source, as objdump lists it.
std::vector<Listed> assemble(const std::string& triplet, const std::string& flag,
                             const std::string& source) {
  const test::Scratch scratch;
  const std::string object = scratch.path("a.o");
  EXPECT_EQ(test::run({triplet + "-as", flag, "-o", object}, source + "\n").status, 0);
  const test::Outcome listing = test::run({triplet + "-objdump", "-d", "-w", object});
  std::vector<Listed> instructions;
  for (const std::string_view line : split(listing.out, '\n')) {
    if (const std::optional<Listed> listed = parse_line(line)) instructions.push_back(*listed);
  }
  return instructions;
}

TEST(Transfer, LoopsOfTheCortexM55AreBranches) {
  std::vector<std::optional<uint64_t>> targets;
  for (const Listed& listed :
       assemble("arm-none-eabi", "-march=armv8.1-m.main+mve",
                ".syntax unified; .thumb; 1: dls lr, r0; wls lr, r1, 2f; wlstp.8 lr, r2, 2f;"
                "dlstp.32 lr, r0; lctp; vctp.8 r0; le lr, 1b; letp lr, 1b; le 1b; nop; 2:")) {
    const isa::Transfer transfer = decode("armv7", listed);
    EXPECT_EQ(isa::is_branch(transfer), transfer.target.has_value()) << listed.mnemonic;
    targets.push_back(transfer.target);
  }
  const auto none = std::nullopt;
  EXPECT_THAT(targets, testing::ElementsAre(none, 38, 38, none, none, none, 0, 0, 0, none));
}

TEST(Transfer, ReturnsFromExceptionsAreKnown) {
  const std::vector<Listed> returns =
      assemble("arm-none-eabi", "-mcpu=cortex-a15",
               ".syntax unified; subs pc, lr, #4; movs pc, lr; eret; ldm sp!, {r0, pc}^; rfeia sp!;"
               ".thumb; subs pc, lr, #8; rfeia sp!; rfedb r0");
  ASSERT_EQ(returns.size(), 8);
  for (const Listed& listed : returns) {
    EXPECT_TRUE(decode("armv7", listed).leaves_exception) << listed.mnemonic;
  }
  const std::vector<Listed> wide = assemble("aarch64-linux-gnu", "-EL", "eret; ret; wfi");
  EXPECT_TRUE(decode("aarch64", wide.at(0)).leaves_exception);
  EXPECT_FALSE(decode("aarch64", wide.at(1)).leaves_exception);
  EXPECT_TRUE(decode("aarch64", wide.at(2)).sleeps);
}

TEST(Transfer, OnlyStringInstructionsRepeat) {
  using Bytes = std::vector<uint8_t>;
  EXPECT_EQ(isa::x86::rep_accesses(Bytes{0xf3, 0x48, 0xab}), 1U);        // rep stosq
  EXPECT_EQ(isa::x86::rep_accesses(Bytes{0x66, 0xf3, 0xa5}), 2U);        // rep movsw
  EXPECT_EQ(isa::x86::rep_accesses(Bytes{0xa4}), 0U);                    // movsb
  EXPECT_EQ(isa::x86::rep_accesses(Bytes{0xf3, 0x90}), 0U);              // pause
  EXPECT_EQ(isa::x86::rep_accesses(Bytes{0xf3, 0x0f, 0x1e, 0xfa}), 0U);  // endbr64
}

}  // namespace
}  // namespace harness::trace
