"""Functions, counts and calls of code that was written to have them."""

import random
import unittest

from tests.support.paths import new_path
from tests.support.process import run_binary
from tests.unit.analysis.code.listing import (AARCH64, ARM, BARE, HERE, LISTER, RISCV, TRIPLETS,
                                              X86, assembled, by_name, functions_of, made_by,
                                              reach_of, size_rows, stripped_copy)

GRAPH = HERE / "call_graph.c"
REACHED = {"root", "by_tail_call", "leaf", "through_pointer", "recursive", "with_switch",
           "in_one_case"}
ALONE = "-nostdlib -static -Wl,-e,root"
COMPILERS = [*(f"{triple}-gcc" for triple in TRIPLETS), f"{ARM}-gcc -marm",
             f"{X86}-gcc -fno-pie -fcf-protection", f"{RISCV}-gcc -mno-relax -fno-pie",
             *(f"{BARE}-gcc -mcpu={core}" for core in ("cortex-m0", "cortex-m4", "arm7tdmi")),
             f"{BARE}-gcc -mcpu=cortex-m4 -mlong-calls",
             *(f"clang --target={triple} -fuse-ld=lld" for triple in (X86, AARCH64, ARM)),
             *(f"clang --target={BARE} -mcpu={core} -fno-exceptions"
               for core in ("cortex-m0", "cortex-m4"))]

THUMB = """
    .syntax unified; .thumb
    .word 0x20001000, root, handler
    .global root; .type root, %function
root:
    ldr r0, =0x47704770
    vldr d0, 4f
    cmp r1, #2
    bhi 3f
    tbb [pc, r1]
0:  .byte (1f - 0b) / 2, (2f - 0b) / 2, (3f - 0b) / 2, 0
1:  it eq
    addeq r0, #1
2:  bl callee
3:  bx lr
    .balign 4
4:  .word 0xbf00bf00, 0xf000f000
    .ltorg
    .size root, . - root
    .type callee, %function
callee:
    nop
    bx lr
    .size callee, . - callee
    nop; nop
    .type handler, %function
handler:
    b handler
    .size handler, . - handler
    .type text, %object
text:
    .ascii "constants that a linker script put after the code."
    .size text, . - text
"""


class Counts(unittest.TestCase):
    def test_pools_tables_and_padding_are_no_instructions(self) -> None:
        image = assembled(f"{BARE}-gcc -mcpu=cortex-m7 -mfloat-abi=hard {ALONE}", THUMB)
        for path in (image, stripped_copy(BARE, image)):
            with self.subTest(stripped=path != image):
                root, callee, handler = functions_of(path)
                self.assertEqual([row[3] for row in sorted(size_rows(path), key=lambda r: r[1])],
                                 [9, 2, 1])
                self.assertEqual((root.instruction_bytes, root.data_bytes), (24, 4 + 8 + 4))
                self.assertEqual((callee.padding_instructions, callee.padding_bytes), (2, 4))
                self.assertEqual(root.switches, [[root.start + at for at in (18, 22, 26)]])
                self.assertEqual(handler.end - handler.start, 2)

    def test_aliases_overlaps_and_labels(self) -> None:
        text = """
            .global root, __inner, __sub, add; .weak outer
        root: xor %eax, %eax
        again: dec %eax; jnz again; call helper; ret
        helper: ret
            .balign 16
            .type __inner, @function; .type outer, @function
        __inner: outer: nop; ret
            .size __inner, 2; .size outer, 2
            .type __sub, @function; .type add, @function
        __sub: neg %esi
        add: lea (%rdi,%rsi), %eax; ret
            .size __sub, . - __sub; .size add, . - add"""
        for flags in (ALONE, "-c"):
            with self.subTest(flags):
                functions = by_name(assembled(f"{X86}-gcc {flags}", text))
                self.assertEqual({name: one.instructions for name, one in functions.items()},
                                 {"root": 5, "helper": 1, "outer": 2, "__sub": 1, "add": 2})
                self.assertEqual(functions["__sub"].calls, ["fall function add"])
                self.assertEqual(functions["helper"].padding_bytes, 16 - 13)

    def test_each_form_of_x86_instruction_is_one(self) -> None:
        forms = ["movabs $1 << 40, %rax", "movabs 1 << 40, %al", "addr32 mov 0x80000000, %eax",
                 "movw $1, 4(%rsp)", "testb $1, (%rax)", "testw $1, 1000(%rax,%rbx)", "notl (%r13)",
                 "enter $8, $0", "ret $8", "lock cmpxchg16b (%rdi)", "rep movsb", "pop (%rax)",
                 "mov 8(,%rax,8), %rax", "mov %cr0, %rax", "pshufb %xmm0, %xmm1", "vzeroupper",
                 "palignr $1, (%rip), %xmm1", "vpshufd $1, %ymm0, %ymm1", "xbegin .", "endbr64",
                 "vpternlogd $1, 64(%rax), %zmm1, %zmm2", "vaddph %zmm0, %zmm1, %zmm2",
                 "fldt (%rax)",
                 "vpcmov %xmm0, %xmm1, %xmm2, %xmm3", "bextr $1, %eax, %ebx", "pfadd %mm0, %mm1",
                 "aadd %eax, (%rbx)", "cmpbexadd %eax, %ebx, (%rcx)", "tilezero %tmm0"]
        text = "\n".join(f".type f{index}, @function; f{index}: {form}; "
                         f".size f{index}, . - f{index}"
                         for index, form in enumerate([*forms, ".byte 0x06, 0xc3, 0xe8"]))
        *valid, broken = functions_of(assembled(f"{X86}-gcc -c", text))
        self.assertEqual([(one.instructions, one.undecodable_bytes) for one in valid],
                         [(1, 0)] * len(forms))
        self.assertEqual((broken.instructions, broken.undecodable_bytes), (1, 2))

    def test_fixed_lengths_need_no_decoder(self) -> None:
        for triple, lines in ((AARCH64, "ldr x0, =0x123456789; .inst 0xdac01820; nop; ret; .ltorg"),
                              (RISCV, ".insn 0x0000000b; c.nop; nop; ret; .word 0x13, 0x13")):
            with self.subTest(triple):
                text = f".type f, %function; f: {lines}; .size f, . - f"
                function, = functions_of(assembled(f"{triple}-gcc -c", text))
                self.assertEqual((function.instructions, function.data_bytes), (4, 8))


class Calls(unittest.TestCase):
    def test_reach(self) -> None:
        for compiler in COMPILERS:
            for level in ("-O0", "-O2", "-Os"):
                with self.subTest(compiler=compiler, level=level):
                    libraries = [] if compiler.startswith("clang") else ["-lgcc"]
                    path = made_by(f"{compiler} {level} {ALONE} -fno-unwind-tables", GRAPH,
                                   *libraries)
                    functions, holes = reach_of(path, "root")
                    self.assertEqual({name for name in functions if not name.endswith(".cold")
                                      and not name.startswith("__gnu_thumb1_case")}, REACHED)
                    self.assertEqual(holes, ["pointer -"])
                    switches = by_name(path)["with_switch"].switches
                    # For AArch64, GCC and newer Clangs make a table only of more cases.
                    if switches or AARCH64 not in compiler:
                        self.assertEqual([len(targets) for targets in switches], [7])

    def test_objects(self) -> None:
        for compiler in (*(f"{triple}-gcc" for triple in TRIPLETS), f"{X86}-gcc -fno-plt"):
            for flags in ("", "-ffunction-sections"):
                with self.subTest(compiler=compiler, flags=flags):
                    path = made_by(f"{compiler} -O2 -c -DOUTSIDE {flags}", GRAPH)
                    functions, holes = reach_of(path, "root")
                    self.assertEqual(functions - {"with_switch.cold"}, REACHED)
                    self.assertEqual(holes, ["import puts", "pointer -"])

    def test_shared_libraries(self) -> None:
        for compiler in (*(f"{triple}-gcc" for triple in TRIPLETS), f"{X86}-gcc -Wl,-z,ibtplt",
                         f"{X86}-gcc -fno-plt", f"{AARCH64}-gcc -fno-plt",
                         *(f"clang --target={triple} -fuse-ld=lld" for triple in (X86, ARM))):
            library = made_by(f"{compiler} -O2 -shared -fPIC -nostdlib -DOUTSIDE", GRAPH)
            triple = next(triple for triple in TRIPLETS if triple in compiler)
            for path in (library, stripped_copy(triple, library)):
                with self.subTest(compiler=compiler, stripped=path != library):
                    functions, holes = reach_of(path, "root")
                    self.assertEqual("puts@plt" in functions, "-fno-plt" not in compiler)
                    self.assertEqual({name for name in functions if not name.startswith("sub_")
                                      and not name.endswith(("@plt", ".cold"))}, REACHED)
                    self.assertEqual(holes, ["import puts", "pointer -"])

    def test_ifunc(self) -> None:
        source = new_path("ifunc.c")
        source.write_text("""
            volatile int sink;
            static int fast(void) { return 1; }
            static int slow(void) { return 2; }
            static void* pick(void) { return sink ? fast : slow; }
            int any(void) __attribute__((ifunc("pick")));
            int root(void) { return any() + 1; }""")
        for triple in (X86, AARCH64, ARM):
            with self.subTest(triple):
                self.assertEqual(reach_of(made_by(f"{triple}-gcc -O2 {ALONE}", source), "root"),
                                 ({"root", "any@plt", "fast", "slow"}, ["ifunc any"]))

    def test_veneers(self) -> None:
        text = """.global root, far; .type root, %function; .type far, %function
            root: bl far; 1: b 1b; .size root, . - root
            .section .far, "ax"; far: b far; .size far, . - far"""
        for compiler in (f"{AARCH64}-gcc", f"{BARE}-gcc -mcpu=cortex-a9",
                         f"{BARE}-gcc -mcpu=cortex-m0", f"{BARE}-gcc -mcpu=cortex-m4",
                         f"clang --target={AARCH64} -fuse-ld=lld",
                         f"clang --target={BARE} -mcpu=cortex-m0",
                         f"clang --target={BARE} -mcpu=cortex-m4"):
            with self.subTest(compiler):
                path = assembled(f"{compiler} {ALONE} -Wl,-Ttext=0x10000"
                                 " -Wl,--section-start=.far=0x30000000", text)
                veneer, = (one.name for one in functions_of(path) if one.kind == "veneer")
                self.assertEqual(reach_of(path, "root"), ({"root", veneer, "far"}, []))

    def test_damaged_files_are_read_or_refused(self) -> None:
        generator = random.Random(1)
        damaged = new_path("damaged")
        for triple in TRIPLETS:
            library = made_by(f"{triple}-gcc -O2 -shared -fPIC -nostdlib -DOUTSIDE", GRAPH)
            for path in (library, stripped_copy(triple, library),
                         made_by(f"{triple}-gcc -O2 -c -DOUTSIDE", GRAPH)):
                original = path.read_bytes()
                places = [index for index, byte in enumerate(original) if byte != 0]
                for _ in range(40):
                    copy = bytearray(original)
                    for place in generator.sample(places, 12):
                        copy[min(place + generator.randrange(4), len(copy) - 1)] = (
                            generator.choice([0, 0xff, generator.randrange(256)]))
                    damaged.write_bytes(copy)
                    done = run_binary(LISTER, damaged, status=None, timeout=20)
                    self.assertIn(done.returncode, (0, 2), done.stderr)


if __name__ == "__main__":
    unittest.main()
