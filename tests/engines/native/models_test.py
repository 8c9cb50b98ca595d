"""The native backend feeds the models what QEMU does, and for AVX-512 what arithmetic says."""

import struct
from collections.abc import Iterable
from pathlib import Path

from tests.engines.native.native_case import NativeTest, count, main, measure, optimised
from tests.engines.native.random_program import random_program
from tests.support.paths import new_file
from tests.support.process import Word
from tests.support.results import Json, named

DATA = ["L1-dcache-loads", "L1-dcache-stores", "L1-dcache-load-misses", "L1-dcache-store-misses"]
OTHERS = ["L1-icache-load-misses", "cache-misses", "branch-misses"]
OFFSETS = 64
FLAGS = set(Path("/proc/cpuinfo").read_text().split())

# Each case runs with RDI at every offset in a line that is not cached, and with RSI a page above.
# The cases are functions, and each has memory of its own.
PROGRAM = r"""
#include <harness/harness.h>
static char memory[{number}][{offsets} + 1][16384] __attribute__((aligned(4096)));
#define CASE(number, code)                                                                  \
  HARNESS_BEGIN(#number);                                                                   \
  __asm__ volatile("mov %0, %%r14; mov ${offsets}, %%r15d; mov %%rsp, %%r13\n"              \
                   "9: mov %%r14, %%rdi; lea 4096(%%rdi), %%rsi; xor %%eax, %%eax\n" code   \
                   "\nmov %%r13, %%rsp; {probe}\nadd $16385, %%r14; dec %%r15d; jnz 9b"     \
                   : : "r"(memory[number][0] + 4096)                                        \
                   : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11",    \
                     "r13", "r14", "r15", "memory", "cc");                                  \
  HARNESS_END(#number);
const int indices[16] __attribute__((aligned(64))) = {{0, 1, 40, 41, 2, -40, 80, 3,
                                                      0, 16, 32, 48, 64, 64, -16, 0}};
const long wide[8] __attribute__((aligned(64))) = {{0, 1, 20, -20, 40, 60, 61, 80}};
const int signs[8] __attribute__((aligned(64))) = {{-1, 0, 0, -1, -1, -1, 0, -1}};
int main(void) {{
{cases}
  return 0;
}}
"""
# Whether these miss shows which lines the case has touched.
PROBE = "; ".join(f"movb $0, {offset}(%%r14)" for offset in (-64, 64, 128))

ALIGN = "and $-64, %rdi;"
GATHER = "vmovdqa indices(%rip), %ymm5; vmovdqa wide(%rip), %ymm12; vmovdqa signs(%rip), %ymm9;"
LIKE_QEMU = [
    *(f"{name}{size} $1, (%rdi)" for name in ("mov", "add", "cmp", "shl") for size in "bwlq"),
    "mov 8(%rdi,%rax,4), %r8", "mov %rdi, %r9; mov (%r9), %r9",
    "mov %rdi, %r10; mov (,%r10,1), %r10", "mov %rdi, %r8; mov %rsi, %r9; mov (%r8), %r8; "
    "add (%r9), %r8; mov %r15, (%r14); add %r13, 8(%r14); mov %r8, (%r9)",
    "movzbl (%rdi), %eax", "movswq (%rdi), %rax", "movslq (%rdi), %rax", "sete (%rdi)",
    "cmove (%rdi), %rax", "xchg %ax, (%rdi)", "lock xadd %rax, (%rdi)", "cmpxchg %ecx, (%rdi)",
    f"{ALIGN} cmpxchg16b (%rdi)", "cmpxchg8b (%rdi)", "crc32w (%rdi), %eax", "movbe (%rdi), %ax",
    "adcx (%rdi), %eax", "mulx (%rdi), %rax, %rbx", "mov %rdi, %rbx; mov $70, %al; xlat",
    "lea (%rdi), %rax; nopl (%rdi); prefetcht0 (%rdi); prefetchw (%rdi); clflush (%rdi)",
    "mov wide+8(%rip), %rax", "movabs wide, %rax", "mov wide(,%rax,8), %rax",
    "bts $40, %rdi; mov (%edi), %eax", "mov %fs:0, %rax; mov (%rax), %rax",
    "sub %fs:0, %rdi; incq %fs:(%rdi)",
    "mov $1000, %eax; bt %rax, (%rdi)", "mov $-300, %eax; bts %eax, (%rdi)", "btrw $3, (%rdi)",
    *(f"mov %rdi, %rsp; {code}" for code in [
        "push %rax; pop %rbx", "pushw $1", "pushq (%rsi)", "popq 56(%rsp)", "pushf",
        "call 1f; jmp 2f; 1: ret $8; 2:", "movq $1f, (%rsi); call *(%rsi); 1:",
        "movq $1f, (%rsi); jmp *(%rsi); 1:",
        "mov %rbp, %rbx; enter $64, $0; leave; mov %rbx, %rbp"]),
    "movsq", "stosw", "lodsl", "scasb", "cmpsq", "lea 8(%rdi), %rsi; cmpsb",
    *(f"mov ${times}, %ecx; {direction}; {code}; cld" for direction in ("cld", "std")
      for times, code in [(0, "rep movsb"), (200, "rep movsb"), (30, "rep movsq"),
                          (70, "rep stosl"), (70, "rep lodsw"), (90, "repe cmpsb"),
                          (90, "repne cmpsb"), (99, "movb $1, 70(%rdi); repe scasb")]),
    *(f"{load} (%rdi); {store} (%rsi)" for load, store in [
        ("flds", "fstpl"), ("fldl", "fstps"), ("fldt", "fstpt"), ("filds", "fistpll"),
        ("fildll", "fistps")]),
    "fnstcw (%rdi); fldcw (%rdi)", "stmxcsr (%rdi)",
    f"{ALIGN} fxsave (%rdi); fxrstor (%rdi)",
    *(f"{ALIGN} mov ${mask}, %eax; xor %edx, %edx; xsave (%rdi); xrstor (%rdi)" for mask in (6, 7)),
    *(f"{name} (%rdi), %xmm0" for name in
      "movups movss movsd movd movq movhps movddup cvtps2pd pmovzxbw pmovsxbd pmovzxbq".split()),
    "movups %xmm0, (%rdi)", "pinsrw $1, (%rdi), %xmm0", "pextrb $1, %xmm0, (%rdi)",
    "paddb (%rdi), %mm0; emms", "cvtsi2sdq (%rdi), %xmm0", "ucomiss (%rdi), %xmm0",
    "movdqa signs(%rip), %xmm9; maskmovdqu %xmm9, %xmm0",
]
LIKE_QEMU_WITH_AVX2 = [
    *(f"{name} (%rdi), %ymm0" for name in
      "vmovdqu vbroadcastss vbroadcastf128 vpbroadcastb vpmovzxbw vmovddup".split()),
    "vmovups %ymm0, (%rdi)", "vextracti128 $1, %ymm0, (%rdi)", "vpaddd (%rdi), %xmm1, %xmm0",
    "vinsertf128 $1, (%rdi), %ymm0, %ymm0",
    *(f"{GATHER} {code}" for code in [
        "vmaskmovps %ymm0, %ymm9, (%rdi)", "vmaskmovpd %ymm0, %ymm9, (%rdi)",
        "vpmaskmovd %xmm0, %xmm9, (%rdi)", "vpmaskmovq (%rdi), %ymm9, %ymm0",
        "vpgatherdd %ymm9, (%rdi,%ymm5,4), %ymm0", "vgatherdpd %ymm9, 8(%rdi,%xmm5,8), %ymm0",
        "vpgatherqd %xmm9, (%rdi,%ymm12,4), %xmm0", "vpgatherqq %xmm9, (%rdi,%xmm12,2), %xmm0"]),
]


def mask(bits: int) -> str:
    return f"movabs ${bits}, %rax; kmovq %rax, %k3;"


def elements(size: int, offsets: Iterable[int]) -> list[tuple[int, int]]:
    return [(offset, size) for offset in offsets]


# The pieces that each loads or stores, as their offsets from RDI and their sizes.
AVX512 = {
    # QEMU 7.2 reads too much for the first two, and takes index register 4 for none.
    "vcvtdq2pd (%rdi), %ymm0": elements(8, [0, 8]),
    "vfmadd231sd (%rdi), %xmm1, %xmm0": [(0, 8)],
    "vmovdqa wide(%rip), %xmm4; vpcmpeqb %xmm9, %xmm9, %xmm9; "
    "vpgatherqq %xmm9, (%rdi,%xmm4,8), %xmm0": elements(8, [0, 8]),
    "vmovdqu64 64(%rdi), %zmm17": elements(8, range(64, 128, 8)),
    "vmovups %ymm17, -32(%rdi)": elements(8, range(-32, 0, 8)),
    "vaddpd 120(%rdi){1to8}, %zmm1, %zmm0": [(120, 8)],
    "vaddss 124(%rdi), %xmm17, %xmm0": [(124, 4)],
    "vpmovzxbd 112(%rdi), %zmm0": elements(8, [112, 120]),
    "vpmovqb %zmm0, 120(%rdi)": [(120, 8)],
    f"{mask(0)} vmovdqu8 (%rdi), %zmm0{{%k3}}": [],
    f"{mask(1 << 63 | 6)} vmovdqu8 %zmm0, 64(%rdi){{%k3}}": elements(1, [65, 66, 127]),
    f"{mask(0xf0180)} vaddps (%rdi), %ymm1, %ymm0{{%k3}}": [(28, 4)],
    f"{mask(1)} vpermq (%rdi), %zmm1, %zmm0{{%k3}}": elements(8, range(0, 64, 8)),
    f"{mask(0x8101)} vpcompressd %zmm0, 60(%rdi){{%k3}}": elements(4, [60, 64, 68]),
    f"{mask(0x4a04)} vmovdqa32 indices(%rip), %zmm20; vpgatherdd 8(%rdi,%zmm20,4), %zmm0{{%k3}}":
        elements(4, [168, 72, 200, -56]),
    f"{mask(0x0b)} vmovdqa64 wide(%rip), %zmm9; vpscatterqq %zmm0, (%rdi,%zmm9,8){{%k3}}":
        elements(8, [0, 8, -160]),
}


def program_of(cases: Iterable[str]) -> Path:
    lines = [code.replace("%", "%%").replace("{", "%{").replace("}", "%}") for code in cases]
    text = PROGRAM.format(number=len(lines), offsets=OFFSETS, probe=PROBE, cases="\n".join(
        f'CASE({number}, "{code}")' for number, code in enumerate(lines)))
    return optimised(new_file("cases.c", text), "-static", "-no-pie", "-mno-red-zone",
                     "-DHARNESS_MARKERS_ONLY")


def values(scope: Json, events: list[str]) -> list[int]:
    return [scope["counters"][event]["value"] for event in events]


def modelled(backend: str, *words: Word, stdin: bytes = b"") -> Json:
    return measure("stat", "--backend", backend, "-e", ",".join(DATA + OTHERS), *words,
                   stdin=stdin).run


class Accesses(NativeTest):
    def test_each_kind_of_instruction_has_those_that_qemu_sees(self) -> None:
        cases = LIKE_QEMU + (LIKE_QEMU_WITH_AVX2 if "avx2" in FLAGS else [])
        program = program_of(cases)
        native, emulated = modelled("native", program), modelled("qemu", program)
        for number, code in enumerate(cases):
            with self.subTest(code):
                ours, theirs = (values(named(run["regions"], str(number)), DATA)
                                for run in (native, emulated))
                self.assertGreaterEqual(ours[1], 3 * OFFSETS)
                self.assertEqual(ours, theirs)

    def test_avx512(self) -> None:
        if not {"avx512bw", "avx512vl"} <= FLAGS:
            self.skipTest("this CPU has no AVX-512")
        run = modelled("native", "--cpu", "host", program_of(AVX512))
        for number, (code, pieces) in enumerate(AVX512.items()):
            accesses, misses = 0, 0
            for start in range(OFFSETS):
                lines = [(start + offset) // 64 for offset, _ in pieces]
                accesses += sum(line != last for line, last in zip(lines, [None, *lines])) + 3
                cached: set[int] = set()
                for offset, size in [*pieces, *elements(1, [-64, 64, 128])]:
                    touched = {(start + offset) // 64, (start + offset + size - 1) // 64}
                    misses += not touched <= cached
                    cached |= touched
            if "(%rip)" in code:
                accesses, misses = accesses + OFFSETS, misses + 1
            with self.subTest(code):
                loads, stores, *missed = values(named(run["regions"], str(number)), DATA)
                self.assertEqual((loads + stores, sum(missed)), (accesses, misses))

    def test_an_instruction_with_unknown_accesses_makes_a_bound(self) -> None:
        run = modelled("native", program_of(["mov %rbp, %rbx; enter $0, $1; mov %rbx, %rbp", ""]))
        self.assertEqual([run["bounds"].get(f"regions.{name}.{DATA[0]}") for name in "01"],
                         ["lower", None])
        self.assertIn("does not see the accesses", "".join(run["warnings"]))


def random_build(seed: int) -> Path:
    # Its own stack is at the same address under both engines.
    text = random_program(seed).replace("_start:\n", "_start: lea top(%rip), %rsp\n")
    source = new_file(f"modelled{seed}.s", f"{text}\n.data\n.zero 65536\ntop:\n")
    return optimised(source, "-nostdlib", "-static")


class Programs(NativeTest):
    def test_random_ones_have_qemus_accesses_and_misses(self) -> None:
        for seed in range(4):
            with self.subTest(seed=seed):
                words = ["--cache", "L1D=256/2/32,LL=none", random_build(seed)]
                native, emulated = (modelled(backend, *words, stdin=struct.pack("<QQ", 300, 0))
                                    for backend in ("native", "qemu"))
                self.assertEqual(values(native, DATA + OTHERS[:2]),
                                 values(emulated, DATA + OTHERS[:2]))

    def test_signals_lose_no_access_and_repeat_none(self) -> None:
        events = DATA[:2]
        for seed in range(3):
            program = random_build(seed)
            quiet = modelled("native", program, stdin=struct.pack("<QQ", 10_000, 0))
            hit = count("-e", ",".join(events), program, stdin=struct.pack("<QQ", 10_000, 250))
            handled = struct.unpack("<QQQ", hit.done.stdout)[0]
            self.assertGreater(handled, 0)
            self.assertEqual(values(hit.run, events),  # the handler has 4 loads and 2 stores
                             [before + handled * each
                              for before, each in zip(values(quiet, events), (4, 2))])

    def test_results_repeat(self) -> None:
        first, second = (values(modelled("native", "/usr/bin/expr", "6", "*", "7"), DATA + OTHERS)
                         for _ in range(2))
        self.assertEqual(first, second)

    def test_misses_are_charged_to_the_function_that_has_them(self) -> None:
        program = optimised("misses_by_function.c", "-g")
        profile, emulated = (measure("profile", "-d", "--backend", backend, program).run
                             for backend in ("native", "qemu"))
        for name, lines in [("reads", 3000), ("writes", 0)]:
            own, other = (dict(named(run["functions"], name)["self"])
                          for run in (profile, emulated))
            # The cycle model shares its walks with start-up, which differs between the engines.
            self.assertAlmostEqual(own.pop("cycles") / other.pop("cycles"), 1, delta=0.001)
            self.assertEqual(own, other)
            self.assertEqual(own["L1-dcache-load-misses"], lines)
        for name, expected in [("reads", [3000, 0]), ("writes", [0, 2000]), ("inlined", [1000, 0])]:
            with self.subTest(name):
                self.assertEqual(values(modelled("native", "--function", name, program), DATA[2:]),
                                 expected)


if __name__ == "__main__":
    main()
