"""Each kind of first instruction is moved, or its function refused, near and beyond a huge .bss.

A case is a function of one integer in cases/, and its name says if it must be refused. Helpers are
wrapped too, but only cases call them. The expected results are those of the program as linked.
"""

import re
import unittest

from tests.support.process import run
from tests.unit.instrument.rewriter_case import (AARCH64, ARM, HERE, RISCV, X86, Isa, RewritingTest,
                                                 functions_of, wrap)

REASONS = {
    "short": "too short to hold a branch",
    "loop": "loops to its first instruction",
    "branch_in": "leads into its first",
    "branch_from_outside": "leads into its first",
    "second_entry": "other code starts within",
    "instruction": "cannot be moved",
    "no_register": "no register free",
}
MACROS = """
.macro helper name
  .rept 6
  nop
  .endr
  .balign 4
  .globl \\name
  .hidden \\name
  .type \\name, %function
\\name:
.endm
.macro case name
  helper \\name
.endm
.section .note.GNU-stack, "", %progbits
.text
"""


def caller_of(cases: list[str], bss: int) -> str:
    declared = "".join(f"long {name}(long);\n" for name in cases)
    calls = "".join(f'printf("{name} %ld %ld\\n", {name}(0), {name}(5));\n' for name in cases)
    return f"#include <stdio.h>\n{declared}char bss[{bss}];\nint main(void) {{\n{calls}}}\n"


class Relocation(RewritingTest):
    def check(self, isa: Isa, far: bool, *flags: str) -> None:
        source = self.folder / "cases.s"
        source.write_text(MACROS + (HERE / "cases" / f"{isa.name}.s").read_text())
        code = self.folder / "cases.o"
        run(isa.tool("gcc"), "-c", source, *flags, "-o", code)
        names = list(functions_of(code))
        helpers = re.findall(r"^helper (\w+)|^ +\.type (\w+)", source.read_text(), re.M)
        cases = [name for name in names if not any(name in pair for pair in helpers)]
        caller = self.folder / "caller.c"
        caller.write_text(caller_of(cases, 200_000_000 if far else 1))
        program = self.link("cases", isa.tool("gcc"), caller, code)

        copy = wrap(program, names)
        prefixes = ("refused_", "far_refused_") if far else ("refused_",)
        refused = {name for name in names if name.startswith(prefixes)}
        self.assertEqual(set(copy.refused), refused, copy.refused)
        self.assertEqual(set(copy.wrapped), set(names) - refused)
        for name, reason in copy.refused.items():
            self.assertIn(REASONS[name.split("refused_")[1]], reason)
        status, text = isa.run(program)
        self.assertEqual((status, len(text.splitlines())), (0, len(cases)))
        self.assertEqual(isa.run(copy.path), (0, text))

    def check_near_and_far(self, isa: Isa, *flags: str) -> None:
        for far in (False, True):
            with self.subTest(far=far):
                self.check(isa, far, *flags)

    def test_x86(self) -> None:
        self.check_near_and_far(X86)

    def test_aarch64(self) -> None:
        self.check_near_and_far(AARCH64)

    def test_arm(self) -> None:
        self.check_near_and_far(ARM, "-Wa,--defsym,THUMB=0")

    def test_thumb(self) -> None:
        self.check_near_and_far(ARM, "-Wa,--defsym,THUMB=1")

    def test_riscv(self) -> None:
        self.check_near_and_far(RISCV)


if __name__ == "__main__":
    unittest.main()
