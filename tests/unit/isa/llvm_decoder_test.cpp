#include "harness/isa/llvm/decoder.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "harness/base/text.hpp"
#include "harness/isa/length.hpp"
#include "harness/isa/llvm/opcode_class.hpp"
#include "tests/support/command.hpp"
#include "tests/support/listing.hpp"

namespace harness::test {
namespace {

using enum InstructionClass;
using ByClass = std::map<InstructionClass, std::string>;

/// Each class has the instructions that docs/reference/counting.md puts in it.
void expect_classes(const std::string& target, const ByClass& sources) {
  const Toolchain tools = toolchain(target);
  const auto decoder = make_decoder(tools.set, tools.core);
  for (const auto& [kind, source] : sources) {
    const std::vector<Listed> listing = assemble(tools, source);
    ASSERT_EQ(listing.size(), split(source, ';').size()) << source;
    for (const Listed& listed : listing) {
      SCOPED_TRACE(listed.mnemonic + " " + listed.operands);
      const LlvmInstruction instruction =
          decoder->decode(listed.span()).value_or(LlvmInstruction{});
      EXPECT_EQ(instruction.length, listed.bytes.size());
      EXPECT_EQ(instruction.kind, kind) << instruction.name;
    }
  }
}

TEST(Classes, X86) {
  expect_classes(
      "x86_64",
      {{Load,
        "mov (%rax),%ebx; movzbl (%rax),%ebx; pop %rbx; movss (%rax),%xmm0; leave; "
        "movq (%rax),%xmm0; fldt (%rax); lodsb"},
       {Store,
        "movl $1,(%rax); push (%rax); movsd %xmm0,(%rax); rep movsb; rep stosq; "
        "lock cmpxchg %ebx,(%rax); xchg %ebx,(%rax)"},
       {Branch, "jne .; call *(%rax); ret; notrack jmp *%rax; .byte 0xf2, 0xeb, 0xfd"},
       {Integer,
        "add (%rax),%ebx; addl $1,(%rax); lea 4(%rax),%rbx; popcnt (%rax),%ebx; "
        "mov %eax,%ebx; cmovne (%rax),%ebx; lock incl (%rax); repe cmpsb"},
       {Float, "addss (%rax),%xmm0; vfmadd231sd %xmm0,%xmm1,%xmm2; cvttsd2si (%rax),%eax; fmulp"},
       {Vector,
        "addps (%rax),%xmm0; movups (%rax),%xmm0; vmovdqu %ymm0,(%rax); pminsd %xmm1,%xmm0; "
        "pxor %xmm1,%xmm0; vbroadcastss %xmm0,%ymm0; aesdec %xmm1,%xmm0"},
       {Other,
        "nopw 0(%rax,%rax); endbr64; syscall; mfence; prefetcht0 (%rax); pxor %xmm0,%xmm0; "
        "movaps %xmm1,%xmm0; vzeroupper"}});
}

TEST(Classes, Aarch64) {
  expect_classes(
      "aarch64",
      {{Load, "ldp x0,x1,[sp],16; ldr d0,[x0]; ldaxr w0,[x1]; ldrsb x0,[x1,x2]"},
       {Store, "stp d8,d9,[sp,-16]!; stlxr w0,w1,[x2]; ldadd w0,w1,[x2]; cas w0,w1,[x2]"},
       {Branch, "b.ne .; cbz x0,.; blr x1; ret"},
       {Integer, "add sp,sp,16; madd x0,x1,x2,x3; adrp x0,."},
       {Float, "fadd s0,s1,s2; fmov x0,d0; scvtf d0,d0; fmla s0,s1,v2.s[1]"},
       {Vector,
        "fadd v0.2s,v1.2s,v2.2s; ldr q0,[x0]; ld2 {v0.8b,v1.8b},[x0]; addv s0,v0.4s; "
        "movi v0.4s,1; add z0.s,z0.s,z1.s"},
       {Other, "nop; svc 0; dmb ish; mrs x0,tpidr_el0; movi d0,0; mov v0.16b,v1.16b"}});
}

TEST(Classes, ArmAndThumb) {
  for (const char* const target : {"arm", "armv7"}) {
    expect_classes(
        target,
        {{Load, "ldr r0,[r1]; pop {r4,r5}; vldr d0,[r0]; ldrd r0,r1,[r2]"},
         {Store, "push {r4,lr}; strh r0,[r1,#2]!; vpush {d8}; strex r0,r1,[r2]"},
         {Branch, "pop {r4,pc}; bx lr; ldr pc,[r0]; mov pc,lr"},
         {Integer, "uadd8 r0,r1,r2; sel r0,r1,r2; mla r0,r1,r2,r3"},
         {Float, "vadd.f64 d0,d1,d2; vmov r0,r1,d0; vmov.f32 s0,#1.0; vmrs APSR_nzcv,fpscr"},
         {Vector, "vadd.f32 d0,d1,d2; vld1.32 {q0},[r0]; vmla.i32 q0,q1,q2"},
         {Other, "svc 0; dmb ish; pld [r0]; mrc p15,0,r0,c13,c0,3"}});
  }
}

TEST(Classes, CortexM55) {
  expect_classes(
      "cortex-m55",
      {{Branch, "1: le lr,1b; letp lr,1b"},
       {Integer, "lsll r0,r1,#3; csel r0,r1,r2,eq"},
       {Vector, "vldrw.u32 q0,[r0],#16; vmlava.s16 r0,q0,q1; vstrb.8 q0,[r0]; vctp.32 r0"},
       {Other, "dls lr,r0; mrs r0,primask; cpsid i; wfi"}});
}

TEST(Classes, Riscv) {
  expect_classes("riscv64", {{Load, "ld a0,0(a1); fld fa0,0(a1); lr.w a0,(a1)"},
                             {Store, "sd a0,0(sp); amoadd.w a0,a1,(a2)"},
                             {Branch, "beqz a0,.; ret"},
                             {Integer, "addi a0,a1,100; divu a0,a1,a2"},
                             {Float, "fmadd.d fa0,fa1,fa2,fa3; fmv.x.d a0,fa0"},
                             {Vector, "vadd.vv v0,v1,v2; vle32.v v0,(a0)"},
                             {Other, "nop; fence; ecall; frflags a0"}});
}

TEST(Decoder, RefusesWhatIsCutShortOrUndefined) {
  const auto decoder = make_decoder(InstructionSet::X86_64);
  for (const std::vector<uint8_t>& bytes :
       {std::vector<uint8_t>{}, {0xf0}, {0x48, 0x8b}, {0x06}, {0xe8, 0, 0}}) {
    EXPECT_FALSE(decoder->decode(bytes));
  }
}

TEST(Decoder, PrintsPrefixesAndTargets) {
  const Toolchain tools = toolchain("x86_64");
  const auto decoder = make_decoder(tools.set);
  std::vector<std::string> texts;
  for (const Listed& listed : assemble(tools, "lock incl (%rax); jmp .+16")) {
    ASSERT_TRUE(decoder->decode(listed.span()));
    texts.push_back(decoder->text(0x1000));
  }
  EXPECT_THAT(texts, testing::ElementsAre("lock incl (%rax)", "jmp 0x1010"));
}

TEST(Decoder, ForgetsAnItBlockWhenRestarted) {
  const Toolchain tools = toolchain("cortex-m4");
  const auto decoder = make_decoder(tools.set, tools.core);
  const std::vector<Listed> listing = assemble(tools, "itt eq; addeq r0,r1,r2; addeq r0,r1,r2");
  ASSERT_TRUE(decoder->decode(listing.at(0).span()) && decoder->decode(listing.at(1).span()));
  EXPECT_EQ(decoder->text(0), "addeq r0, r1, r2");
  decoder->restart();
  ASSERT_TRUE(decoder->decode(listing.at(2).span()));
  EXPECT_EQ(decoder->text(0), "adds r0, r1, r2");
}

/// The first pattern that fits objdump's "mnemonic_operands" gives the class.
struct LibcCase {
  std::string target;
  std::vector<std::pair<std::string, InstructionClass>> rules;
};

void PrintTo(const LibcCase& each, std::ostream* out) { *out << each.target; }

class Libc : public testing::TestWithParam<LibcCase> {};

TEST_P(Libc, AgreesWithObjdump) {
  const Toolchain tools = toolchain(GetParam().target);
  const std::string libc(trim(run({tools.triplet + "-gcc", "-print-file-name=libc.a"}).out));
  const auto usual = make_decoder(tools.set, tools.core);
  const auto arm = make_decoder(InstructionSet::Arm);
  std::set<std::string> seen;
  std::set<std::string> wrong;
  size_t judged = 0;
  for (const Listed& listed : disassemble(tools, libc)) {
    if (!seen.insert(listed.bytes).second) continue;
    const std::string text = listed.mnemonic + "_" + listed.operands;
    const auto rule = std::ranges::find_if(
        GetParam().rules, [&](const auto& each) { return name_matches(text, each.first); });
    if (rule == GetParam().rules.end()) continue;
    ++judged;
    const auto& decoder = tools.set == InstructionSet::Thumb && listed.one_word ? arm : usual;
    decoder->restart();
    const LlvmInstruction instruction = decoder->decode(listed.span()).value_or(LlvmInstruction{});
    if (instruction.length != listed.bytes.size() || instruction.kind != rule->second) {
      wrong.insert(text);
    }
  }
  EXPECT_THAT(wrong, testing::IsEmpty());
  EXPECT_GT(judged, seen.size() * 9 / 10);
  EXPECT_GT(judged, 10'000);
}

INSTANTIATE_TEST_SUITE_P(
    Targets, Libc,
    testing::Values(
        LibcCase{"x86_64",
                 {{"j* call_* ret_*", Branch},
                  {"nop* syscall_* prefetch*", Other},
                  {"mov?p?_*(* *movdq*(* pcmp* vpcmp* punpck* padd* vpmin*", Vector},
                  {"adds?_* muls?_* divs?_* ucomis*", Float},
                  {"push_* mov_*) mov?_*) mov_*,%fs:*", Store},
                  {"pop_* mov_*),* movz*),* movs??_*),* mov_%fs:*", Load},
                  {"add_* sub_* cmp_* cmp?_* lea_* test* and_* or_* xor_* sh?_* set* cmov* imul_* "
                   "mov_%r*,%r?? mov_%e*,%e?? mov_$*,%e?? mov_$*,%r??? movabs_$*",
                   Integer}}},
        LibcCase{
            "aarch64",
            {{"b_* b.* bl_* br_* blr_* ret_* cb*z_* tb*z_*", Branch},
             {"nop_* svc_* mrs_* dmb_* prfm_*", Other},
             {"ld*_q* st*_q* ld1* st1* add*_v* addv_* mov_x*v* mov_w*v* add_d* sub_v* sub_d* "
              "cmeq_* and_v* "
              "orr_v* eor_v* str_za*",
              Vector},
             {"f*_s* f*_d*", Float},
             {"ldr* ldp* ldur*", Load},
             {"str* stp_* stur*", Store},
             {"add* sub* cmp_* mov_x* mov_w* movk_* and* orr_* ls?_* cs* mul_* adrp_*", Integer}}},
        LibcCase{
            "armv7",
            {{"b_* b.?_* b??.n_* beq* bne* bl_* blx* bx* cb*z_* tb?_* pop*pc} ldm*pc}* b??_*<* "
              "b??.w_*<* *_pc,*",
              Branch},
             {"it* nop* svc* dmb* mrc* pld*", Other},
             {"vld1* vst1*", Vector},
             {"vadd*.f64_* vmul*.f64_* vcmp*", Float},
             {"ldr* ldm* pop* vldr* vpop*", Load},
             {"str* stm* push* vstr* vpush*", Store},
             {"add* sub* cmp* mov* bic* mvn* rsb* ?xt* asr* and* orr* eor* ls* mul* ubfx* tst*",
              Integer}}},
        LibcCase{"riscv64",
                 {{"b* j* ret_*", Branch},
                  {"nop_* ecall_* fence* fr* fs??_a? csr*", Other},
                  {"ld_* lw* lh* lb* fld_* flw_*", Load},
                  {"s?_* fsd_* fsw_* amo*", Store},
                  {"f*.d_* f*.s_*", Float},
                  {"add* sub* li_* lui_* mv_* and* or* xor* sl* sr* mul* auipc_*", Integer}}}),
    testing::PrintToStringParamName());

// AMD's manual, volume 4: the prefix decides whether two immediates follow.
TEST(X86Length, OfExtrqAndInsertq) {
  using Bytes = std::array<uint8_t, 6>;
  EXPECT_EQ(isa::instruction_length(InstructionSet::X86_64, Bytes{0x66, 0x0f, 0x78, 0xc0, 24, 16}),
            6);
  EXPECT_EQ(isa::instruction_length(InstructionSet::X86_64, Bytes{0xf2, 0x0f, 0x78, 0xc1, 24, 16}),
            6);
  EXPECT_EQ(isa::instruction_length(InstructionSet::X86_64, Bytes{0x0f, 0x78, 0xc1}), 3)
      << "VMREAD";
}

}  // namespace
}  // namespace harness::test
