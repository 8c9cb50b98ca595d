"""However they are built, the macros and the runtime give no warning and the same counts."""

import unittest
from pathlib import Path

from tests.runtime.linux.recorder import (CLANG, CLANGXX, GCC, GXX, PROGRAMS, compiled, linked,
                                          report_of)
from tests.support.paths import ROOT, RUNTIME, new_path
from tests.support.process import run

SCENARIOS = ("figures", "nesting", "recursion", "exits", "names")
# Calls and page faults.
IN_C = {
    "figures": (3, 20 + 10 + 61),
    "outer": (1, 3 + 4 * 5), "inner": (4, 4 * 5), "empty": (4, 0),
    "recursive": (6, 6 * 2),
    "return": (1, 1), "case": (1, 2), "goto": (1, 3),
    '"q" 100%s %0 {a|b} \\ @*+=; é日本\n': (1, 1),
}
IN_CXX = {
    "constructor": (1, 8), "destructor": (1, 9),
    "template": (3, 1 + 2 + 1), "inline": (2, 2 * 4), "two units": (2, 4 + 8),
    "lambda": (2, 3 + 4),
}


def text_of(path: Path) -> bytes:
    output = new_path("text")
    run("objcopy", "-O", "binary", "--only-section=.text*", path, output)
    return output.read_bytes()


class Compilers(unittest.TestCase):
    def check(self, compiler: str, *link: str) -> None:
        with self.subTest(compiler=compiler, link=link):
            report = report_of(linked(compiler, "scenarios.c", link=link), *SCENARIOS)
            self.assertEqual(report.figures("calls", "total"), IN_C)
            if "++" not in compiler:
                return
            report = report_of(linked(compiler, "language.cpp", "other_unit.cpp", link=link))
            figures = report.figures("calls", "total")
            self.assertEqual({name: figures[name] for name in IN_CXX}, IN_CXX)
            thrown = report.figures("calls", "min", "unclosed")
            self.assertEqual(thrown["thrown from"], (2, 5, None))
            self.assertEqual(thrown["thrown through"], (2, 2 + 5, None))

    def test_languages_and_levels(self) -> None:
        for compiler in (GCC, CLANG, GXX, CLANGXX):
            for level in ("-O0", "-O2"):
                self.check(f"{compiler} {level}")

    def test_link_time_optimisation(self) -> None:
        self.check(f"{GXX} -O1 -flto", "-flto-partition=max")

    def test_unused_sections_dropped_and_static(self) -> None:
        compiler = f"{GXX} -O0 -ffunction-sections -fdata-sections"
        self.check(compiler, "-Wl,--gc-sections")
        self.check(compiler, "-Wl,--gc-sections", "-static")

    def test_cross_compilers(self) -> None:
        for triple in ("aarch64-linux-gnu", "arm-linux-gnueabihf", "riscv64-linux-gnu"):
            with self.subTest(triple):
                program = linked(f"{triple}-{GCC} -O1", "scenarios.c", link=("-static",))
                report = report_of("qemu-" + triple.split("-")[0], program, *SCENARIOS)
                self.assertEqual(report.figures("calls"),
                                 {name: figures[:1] for name, figures in IN_C.items()})
                compiled(f"{triple}-{GXX} -O2", PROGRAMS / "barriers.cpp")

    def test_disabled_macros_leave_no_code(self) -> None:
        source = PROGRAMS / "disabled.c"
        for compiler in (f"{GCC} -O0", f"{CLANG} -O2", f"{GXX} -O2", f"{CLANGXX} -O0"):
            with self.subTest(compiler):
                disabled = compiled(f"{compiler} -DHARNESS_DISABLE", source)
                plain = text_of(compiled(f"{compiler} -DWITHOUT_MACROS", source))
                self.assertEqual(text_of(disabled), plain)
                self.assertGreater(len(text_of(compiled(compiler, source))), len(plain))
                self.assertNotIn("harness", run("readelf", "-SsW", disabled).stdout)
                runtime = compiled(f"{compiler} -DHARNESS_DISABLE", RUNTIME)
                self.assertEqual(text_of(runtime), b"")

    def test_barriers_hold_the_optimiser_off(self) -> None:
        constants = {digit * 7 for digit in "1234567"}

        def survivors(compiler: str, *flags: str) -> set[str]:
            code = run(*compiler.split(), *flags, "-O2", f"-I{ROOT}", "-S", "-o-",
                       PROGRAMS / "barriers.cpp").stdout
            return {constant for constant in constants if constant in code}

        for compiler in (f"x86_64-linux-gnu-{GXX}", f"{CLANGXX} --target=x86_64-linux-gnu"):
            with self.subTest(compiler):
                self.assertEqual(survivors(compiler), constants)
                self.assertEqual(survivors(compiler, "-DWITHOUT_BARRIERS"), set())


if __name__ == "__main__":
    unittest.main()
