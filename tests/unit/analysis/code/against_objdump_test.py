"""Static counts of real libraries against objdump's, and stripped copies against originals."""

import re
import unittest
from pathlib import Path

from tests.support.process import output
from tests.unit.analysis.code.listing import (ARM, BARE, HERE, TRIPLETS, X86, Disassembly,
                                              functions_of, made_by, size_rows, stripped_copy)

SOURCE = HERE / "library_user.c"
PADDING = re.compile(r"(data16 |cs )*nop|xchg +%ax,%ax|int3|udf\t#0|unimp|\.2byte\t0x0$|"
                     r"add +%al,\(%rax\)|movs\tr0, r0|andeq\tr0, r0, r0|mov\tr8, r8|bmi\.n")


class AgainstObjdump(unittest.TestCase):
    def static_program(self, triple: str) -> Path:
        return made_by(f"{triple}-gcc -O2 -static", SOURCE, "-lm")

    def gcc_image(self, flags: str) -> Path:
        return made_by(f"{BARE}-gcc --specs=nosys.specs {flags}", SOURCE, "-lm")

    def clang_image(self, core: str, flags: str) -> Path:
        def file(name: str) -> str:
            return output(f"{BARE}-gcc", f"-mcpu={core}", f"-print-file-name={name}").strip()

        # Clang 14's bare-metal driver cannot pass bitcode to a linker.
        code = made_by(f"clang --target={BARE} -mcpu={core} -mfloat-abi=soft {flags}"
                       " -fshort-enums -isystem /usr/include/newlib -c", SOURCE)
        libraries = ("libm.a", "libc.a", "libnosys.a", "libgcc.a", "crti.o", "crtn.o")
        return made_by("ld.lld -e main --defsym=end=0x20000000", code, *map(file, libraries))

    def check(self, triple: str, path: Path, least: int) -> None:
        """Each function has objdump's count, and only padding is left over."""
        listing = Disassembly(triple, path)
        rows = size_rows(path)
        self.assertGreater(len(rows), least)
        left = set(listing.addresses)
        for name, start, end, instructions in rows:
            self.assertEqual(instructions, len(listing.between(start, end)), name)
            left.difference_update(listing.between(start, end))
        self.assertEqual([hex(at) for at in left if not PADDING.match(listing.text[at])], [])

    def check_stripped(self, triple: str, path: Path, share: float) -> None:
        """The total is within 0.1%, and `share` of the functions are found with their count."""
        known = functions_of(path)
        guessed = functions_of(stripped_copy(triple, path))
        total = sum(function.instructions for function in known)
        self.assertAlmostEqual(sum(function.instructions for function in guessed), total,
                               delta=total / 1000)
        self.assertEqual({function.kind for function in guessed} - {"stub"}, {"guessed"})
        found = {(function.start, function.instructions) for function in guessed}
        same = sum((function.start, function.instructions) in found for function in known)
        self.assertGreaterEqual(same, share * len(known))

    def test_static_libc(self) -> None:
        for triple in TRIPLETS:
            with self.subTest(triple):
                self.check(triple, self.static_program(triple), 800)

    def test_shared_libc(self) -> None:
        # Without mapping symbols objdump reads ARM's pools as code, so it is no reference there.
        for triple in set(TRIPLETS) - {ARM}:
            with self.subTest(triple):
                libc = output(f"{triple}-gcc", "-print-file-name=libc.so.6").strip()
                self.check(triple, Path(libc), 3000)

    def test_shared_arm_libc_has_the_counts_of_the_static_one(self) -> None:
        """Of the functions that have one size in both, and so very likely the same code."""
        libc = Path(output(f"{ARM}-gcc", "-print-file-name=libc.so.6").strip())
        shared = {(name, end - start): count for name, start, end, count in size_rows(libc)}
        pairs = [(shared[name, end - start], count)
                 for name, start, end, count in size_rows(self.static_program(ARM))
                 if (name, end - start) in shared]
        self.assertGreater(len(pairs), 150)
        self.assertGreater(sum(one == other for one, other in pairs), 0.9 * len(pairs))

    def test_newlib_from_gcc(self) -> None:
        for flags in ("-mcpu=cortex-m0 -Os", "-mcpu=cortex-m4 -O2 -flto", "-mcpu=cortex-a9 -O2",
                      "-mcpu=cortex-m55 -mfloat-abi=hard -O3"):
            with self.subTest(flags):
                self.check(BARE, self.gcc_image(flags), 200)

    def test_newlib_from_clang(self) -> None:
        for core, flags in (("cortex-m0", "-O2"), ("cortex-m4", "-Oz -flto")):
            with self.subTest(core):
                self.check(BARE, self.clang_image(core, flags), 200)

    def test_archive(self) -> None:
        archive = Path(output(f"{BARE}-gcc", "-mcpu=cortex-m4", "-print-file-name=libm.a").strip())
        text = output(f"{BARE}-objdump", "-dwz", "--no-show-raw-insn", archive)
        listed = re.findall(r"^ *[0-9a-f]+:\t[^.\s]", text, re.MULTILINE)
        self.assertEqual(sum(function.instructions + function.padding_instructions
                             for function in functions_of(archive)), len(listed))

    def test_stripped_programs(self) -> None:
        for triple in TRIPLETS:
            with self.subTest(triple):
                # RISC-V's C library has hardly any unwind entries.
                share = 0.8 if "riscv" in triple else 0.95
                self.check_stripped(triple, self.static_program(triple), share)

    def test_stripped_images(self) -> None:
        for flags in ("-mcpu=cortex-m0 -Os", "-mcpu=cortex-m4 -O2 -flto", "-mcpu=cortex-a9 -O2"):
            with self.subTest(flags):
                self.check_stripped(BARE, self.gcc_image(flags), 0.85)

    def test_printf_has_no_jump_that_passes_for_a_tail_call(self) -> None:
        """glibc's formats by computed goto, with tables whose address is kept on the stack."""
        for triple in TRIPLETS:
            with self.subTest(triple):
                named = {each.name: each for each in functions_of(self.static_program(triple))}
                printf = named.get("__printf_buffer") or named["__vfprintf_internal"]  # before 2.37
                self.assertNotIn("tail pointer -", printf.calls)
                self.assertTrue(printf.switches and all(printf.switches))

    def test_cold_pieces_of_libc_have_their_parents(self) -> None:
        pieces = [function for function in functions_of(self.static_program(X86))
                  if function.name.endswith(".cold")]
        self.assertGreater(len(pieces), 10)
        self.assertNotIn("-", {piece.parent for piece in pieces})


if __name__ == "__main__":
    unittest.main()
