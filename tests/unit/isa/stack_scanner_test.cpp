#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "harness/analysis/stack/module.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_input.hpp"
#include "harness/isa/stack_scanner.hpp"
#include "tests/support/command.hpp"

namespace harness::test {
namespace {

using Change = isa::StackEffect::Change;

std::string describe(const isa::StackEffect& effect) {
  std::vector<std::string> parts;
  if (effect.conditional) parts.emplace_back("maybe");
  if (effect.added != 0) parts.push_back("add " + std::to_string(effect.added));
  if (effect.change == Change::Add) parts.push_back("add " + std::to_string(effect.amount));
  if (effect.change == Change::Align) parts.push_back("align " + std::to_string(effect.amount));
  if (effect.change == Change::Grow) parts.emplace_back("grow");
  if (effect.change == Change::Set) parts.emplace_back("set");
  if (effect.access) {
    parts.push_back((effect.access->is_store ? "store " : "load ") +
                    std::to_string(effect.access->offset));
  }
  return join(parts, ", ");
}

struct Case {
  std::string code;
  std::string effect;  ///< of its last instruction
};

void check(const Arguments& target, const std::string& header, const std::vector<Case>& cases) {
  std::string source = header + "\n";
  for (size_t index = 0; index < cases.size(); ++index) {
    source += fmt::format(".balign 4\n.type {0}, %function\n{0}:\n{1}\n.size {0}, . - {0}\n",
                          "case" + std::to_string(index), cases[index].code);
  }
  const Scratch scratch;
  const Outcome built =
      run(Arguments{"clang", "-nostdlib", "-static", "-fuse-ld=lld", "-Wl,-e,0", "-o",
                    scratch.path("cases"), scratch.write("cases.s", source)} +
          target);
  ASSERT_EQ(built.status, 0) << built.err;
  stack::Module module("cases", open_elf(scratch.path("cases")));
  for (size_t index = 0; index < cases.size(); ++index) {
    const size_t function = module.code().functions_named("case" + std::to_string(index)).at(0);
    isa::StackScanner scanner(module.function(function).set, module.literals());
    std::string effect = "no instruction";
    for (const code::Instruction& instruction : module.body(function).instructions) {
      effect = describe(scanner.next({instruction.address, instruction.bytes}));
    }
    EXPECT_EQ(effect, cases[index].effect) << cases[index].code;
  }
}

TEST(StackScanner, X86) {
  check({"--target=x86_64-linux-gnu"}, ".intel_syntax noprefix",
        {{"push r12", "add -8, store -8"},
         {"push ax", "add -2, store -2"},
         {"push qword ptr [rsp + 16]", "add -8, store -8"},
         {"pop qword ptr [rax]", "add 8, load 0"},
         {"call qword ptr [rax]", "add -8, store -8"},
         {"ret 16", "add 24, load 0"},
         {"pop rsp", "set, load 0"},
         {"pop r12", "add 8, load 0"},
         {"add rsp, -128", "add -128"},
         {"lea rsp, [rsp - 4096]", "add -4096"},
         {"and rsp, -64", "align 64"},
         {"sub rsp, rax", "grow"},
         {"sub rsp, [rbp - 8]", "grow"},
         {"mov eax, 70000; sub rsp, rax", "add -70000"},
         {"mov eax, 70000; mov ah, 1; sub rsp, rax", "grow"},
         {"mov eax, 70000; cpuid; sub rsp, rax", "grow"},
         {"mov eax, 70000; call rbx; sub rsp, rax", "grow"},
         {"mov rax, rsp; sub rax, rdi; and rax, -32; mov rsp, rax", "grow"},
         {"mov rbp, rsp; push rbx; push rcx; lea rsp, [rbp - 8]", "add 8"},
         {"mov rsp, rbp", "set"},
         {"mov rbp, rsp; leave", "set"},
         {"enter 32, 0", "add -40"},
         {"xchg rax, rsp", "set"},
         {"xchg rbx, rsp", "set"},
         {"cmove rsp, rbx", "set"},
         {"movq rsp, xmm0", "set"},
         {"shlx rsp, rax, rbx", "set"},
         {"iretq", "set"},
         {"mov rsp, [rsp + 8]", "set, load 8"},
         {"mov dword ptr [rsp - 20], 1", "store -20"},
         {"movzx eax, byte ptr [rsp + 300]", "load 300"},
         {"mov rax, [rsp + r12]", ""},
         {"mov rax, fs:[rsp]", ""},
         {"mov rax, [r12]", ""},
         {"movq xmm4, xmm4", ""},
         {"vpaddd zmm4, zmm4, zmm4", ""},
         {"sete ah", ""},
         {"cmp rsp, rax", ""}});
}

TEST(StackScanner, Aarch64) {
  check({"--target=aarch64-linux-gnu", "-march=armv8.5-a+sve+memtag"}, "",
        {{"stp x29, x30, [sp, #-48]!", "add -48, store -48"},
         {"ldp x29, x30, [sp], #48", "add 48, load 0"},
         {"stp q0, q1, [sp, #-64]!", "add -64"},
         {"ldr d8, [sp], #16", "add 16"},
         {"ldrh w0, [sp, #10]", "load 10"},
         {"stur xzr, [sp, #-8]", "store -8"},
         {"prfm pldl1keep, [sp, #8]", ""},
         {"sub sp, sp, #3, lsl #12", "add -12288"},
         {"mov x12, #0x1230; movk x12, #2, lsl #16; sub sp, sp, x12", "add -135728"},
         {"mov x12, #0x1fff0; sub sp, sp, x12", "add -131056"},
         {"mov x12, #16; fmov x12, d0; sub sp, sp, x12", "grow"},
         {"sub x9, sp, #112; and sp, x9, #-64", "add -112, align 64"},
         {"mov x8, sp; sub x8, x8, x0; mov sp, x8", "grow"},
         {"addvl sp, sp, #-2", "grow"},
         {"ld1 {v0.16b, v1.16b, v2.16b}, [sp], #48", "add 48"},
         {"ld2 {v0.d, v1.d}[0], [sp], #16", "add 16"},
         {"st2g sp, [sp], #32", "add 32"},
         {"mov sp, x29", "set"},
         {"msr spsel, #1", "set"},
         {"eret", "set"},
         {"cmp sp, #16", ""},
         {"tst x0, #15", ""}});
}

TEST(StackScanner, ArmAndThumb) {
  const std::vector<Case> cases = {
      {"push {r4-r11, lr}", "add -36, store -36"},
      {"pop {r4, pc}", "add 8, load 0"},
      {"str lr, [sp, #-4]!", "add -4, store -4"},
      {"ldrd r4, r5, [sp], #8", "add 8, load 0"},
      {"strd r4, r5, [sp, #-16]!", "add -16, store -16"},
      {"ldrsh r0, [sp, #6]", "load 6"},
      {"it eq; popeq {r4, pc}", "maybe, add 8, load 0"},
      {"it eq; moveq r0, #8; sub sp, sp, r0", "grow"},
      {"vpush {d8-d15}", "add -64"},
      {"vld1.64 {d8-d11}, [sp]!", "add 32"},
      {"vld1.64 {d8}, [sp], r0", "set"},
      {"sub sp, sp, #0x10000", "add -65536"},
      {"movw r4, #0x1230; movt r4, #2; sub sp, sp, r4", "add -135728"},
      {"mov r4, sp; bfc r4, #0, #5; mov sp, r4", "align 32"},
      {"add r7, sp, #8; add r7, r7, #16; mov sp, r7", "add 24"},
      {"mov r7, sp; push {r0}; mrc p15, 0, r0, c13, c0, 3; mov sp, r7", "add 4"},
      {"ldr sp, [r0]", "set"},
      {"msr cpsr_c, r0", "set"},
      {"msr apsr_nzcvq, r0", ""},
      {"cps #0x13", "set"},
      {"cpsid i", ""},
      {"subs pc, lr, #4", "set"},
      {"rfeia sp!", "set"},
      {"srsdb sp!, #0x13", "set"},
      {"pld [sp, #8]", ""},
      {"vadd.i32 d13, d13, d13", ""}};
  const Arguments target = {"--target=armv7a-none-eabihf", "-mfpu=neon"};
  check(target, ".syntax unified\n.thumb", cases);
  check(target, ".syntax unified\n.arm", cases);
  check(target, ".syntax unified\n.arm",
        {{"ldm r0, {r4, sp, pc}", "set"},
         {"ldmib sp, {r0, r1}", "load 4"},
         {"ldm sp!, {r0, pc}^", "set, load 0"},
         {"bic sp, sp, #7", "align 8"}});
}

TEST(StackScanner, CortexM) {
  check({"--target=arm-none-eabihf", "-mcpu=cortex-m55"}, ".syntax unified\n.thumb",
        {{"ldr r4, =-70004; add sp, r4; .ltorg", "add -70004"},
         {"movs r3, #129; lsls r3, r3, #4; negs r3, r3; add sp, r3", "add -2064"},
         {"movs r3, #8; ldr r3, [r0]; add sp, r3", "set"},
         {"mov r2, sp; subs r3, r2, r3; mov sp, r3", "grow"},
         {"mov r4, sp; lsrs r4, r4, #6; lsls r4, r4, #6; mov sp, r4", "align 64"},
         {"str r0, [sp, #1020]", "store 1020"},
         {"vstrw.32 q0, [sp, #-16]", ""},
         {"mov r2, sp; vstrw.32 q0, [r2, #-16]!; mov sp, r2", "add -16"},
         {"mov r2, sp; vldrh.16 q0, [r2], #16; mov sp, r2", "add 16"},
         {"vstr fpcxtns, [sp, #-4]!", "add -4"},
         {"movs r2, #8; vaddv.u32 r2, q0; add sp, r2", "set"},
         {"movs r2, #8; lsll r2, r3, #4; add sp, r2", "set"},
         {"msr msp, r0", "set"},
         {"msr psp, r0", "set"},
         {"msr control, r0", "set"},
         {"msr primask, r0", ""}});
}

TEST(StackScanner, Riscv) {
  const std::vector<Case> cases = {{"addi sp, sp, -16", "add -16"},
                                   {"addi sp, sp, -496", "add -496"},
                                   {"addi sp, sp, -2032", "add -2032"},
                                   {"sd ra, 264(sp)", "store 264"},
                                   {"lw a0, 132(sp)", "load 132"},
                                   {"sb a0, -3(sp)", "store -3"},
                                   {"ld sp, 8(sp)", "set, load 8"},
                                   {"li t0, -70000; add sp, sp, t0", "add -70000"},
                                   {"li t0, 16; fmv.x.d t0, f0; sub sp, sp, t0", "grow"},
                                   {"addi s0, sp, 64; addi sp, s0, -16", "add 48"},
                                   {"mv a1, sp; sub a0, a1, a0; mv sp, a0", "grow"},
                                   {"andi sp, sp, -64", "align 64"},
                                   {"csrrw sp, sscratch, sp", "set"},
                                   {"fld f2, 8(a0)", ""},
                                   {"fadd.d f2, f2, f2", ""}};
  for (const char* extensions : {"-march=rv64gc", "-march=rv64g"}) {
    check({"--target=riscv64-linux-gnu", extensions, "-mno-relax"}, "", cases);
  }
}

/// Assembly whose unwind data leaves out some of its pushes, or that switches stacks.
bool is_handwritten(const code::Function& function) {
  const auto is_listed = [](std::string_view name) {
    for (const char* part :
         {"__aeabi_", "__mpn_", "longjmp", "context", "clone", "__cmpdf2", "__cmpsf2", "strcpy",
          "strcmp", "__tls_get_addr", "_dl_tlsdesc", "_dl_runtime"}) {
      if (contains(name, part)) return true;
    }
    return false;
  };
  return function.guessed || is_listed(function.name) ||
         std::ranges::any_of(function.aliases, is_listed);
}

/// Compares the scanner with the unwind data, between each instruction and the next. On 32-bit ARM,
/// GCC describes a release in two instructions as one step, and Thumb-1's epilogues not at all.
void check_against_cfi(const std::string& path) {
  stack::Module module("libc", open_elf(path));
  const bool may_lag = module.elf().bits() == 32;
  size_t changes = 0;
  std::vector<std::string> faults;
  for (size_t index = 0; index < module.code().functions().size(); ++index) {
    const code::Function& function = module.function(index);
    if (!module.cfi().describes(function.start) || is_handwritten(function)) continue;
    isa::StackScanner scanner(function.set, module.literals());
    int64_t undescribed = 0;
    for (const code::Instruction& instruction : module.code().body(index).instructions) {
      const isa::StackEffect effect = scanner.next({instruction.address, instruction.bytes});
      const uint64_t next = instruction.address + instruction.bytes.size();
      const std::optional<int64_t> before = module.cfi().depth_at(instruction.address);
      const std::optional<int64_t> after = module.cfi().depth_at(next);
      const int64_t earlier = std::exchange(undescribed, 0);
      if (!before || !after || next >= function.end) continue;
      if (is_branch(instruction.transfer) || instruction.is_nop_or_trap()) continue;
      const int64_t stated = *before - *after;
      if (stated != 0) ++changes;
      if (may_lag && stated == 0 && effect.amount > 0) undescribed = effect.amount;
      const bool is_exact = effect.change == Change::None || effect.change == Change::Add;
      if (is_exact &&
          (effect.amount == stated + undescribed || effect.amount + earlier == stated)) {
        continue;
      }
      faults.push_back(function.name + "+" + std::to_string(instruction.address - function.start) +
                       ": " + describe(effect) + " against " + std::to_string(stated));
    }
  }
  EXPECT_GT(changes, 500U);
  EXPECT_EQ(join(faults, "\n"), "");
}

TEST(StackScanner, AgreesWithGlibc) {
  for (const char* triplet : {"x86_64-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu"}) {
    SCOPED_TRACE(triplet);
    const Outcome found = run({std::string(triplet) + "-gcc", "-print-file-name=libc.so.6"});
    check_against_cfi(std::string(trim(found.out)));
  }
}

/// 32-bit ARM's glibc has only the tables of its own exception ABI, so newlib stands in for it.
TEST(StackScanner, AgreesWithNewlib) {
  const Scratch scratch;
  for (const Arguments& flags : {Arguments{"-marm"}, Arguments{"-mcpu=cortex-m0"},
                                 Arguments{"-mcpu=cortex-m7", "-mfloat-abi=hard"}}) {
    SCOPED_TRACE(flags.front());
    const Outcome linked =
        run(Arguments{"arm-none-eabi-gcc", "-nostdlib", "-o", scratch.path("newlib"),
                      "-Wl,--whole-archive,-lc,-lm,--no-whole-archive,-lgcc",
                      "-Wl,-e,0,--unresolved-symbols=ignore-all,--allow-multiple-definition",
                      "-Wl,--noinhibit-exec"} +
            flags);
    ASSERT_EQ(linked.status, 0) << linked.err;
    check_against_cfi(scratch.path("newlib"));
  }
}

}  // namespace
}  // namespace harness::test
