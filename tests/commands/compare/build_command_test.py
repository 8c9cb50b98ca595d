"""Projects that --build builds, with Make or a plain command."""

import unittest

from tests.commands.compare.project_case import NOPS, ProjectTest
from tests.support.paths import ROOT
from tests.support.targets import HOST

CROSS = "riscv64" if HOST == "aarch64" else "aarch64"

# It names its own tools, and no header.
MAKEFILE = """
CC = gcc
AR = ar
CFLAGS ?= -O2
out/bench: libwork.a
\tmkdir -p out && $(CC) -o $@ libwork.a
libwork.a: main.o
\t$(AR) rc $@ main.o
"""


class Commands(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("p/Makefile", MAKEFILE)
        self.write("p/main.c", '#include "count.h"\n' + NOPS)
        self.set_count(10)

    def test_each_target_is_built_apart_from_what_the_user_has_built(self) -> None:
        self.tool("make", f"CPPFLAGS=-I{ROOT} -DHARNESS_MARKERS_ONLY -DCOUNT=99", cwd="p")
        before = self.ages(self.folder / "p")
        self.assertEqual(self.nops("p", "--build", "make", "--run", "out/bench",
                                   "--target", f"{HOST},{CROSS},cortex-m4"), [10, 10, 10])
        self.assertEqual(self.nops("p", "--build", "make", "--opt", "O0"), [1010])
        self.assertEqual(self.ages(self.folder / "p"), before)
        self.assertIn("builds no program 'out/bench'",
                      self.failure("p", "--build", "make main.o", "--run", "out/bench"))

    def test_a_build_is_kept_until_anything_changes(self) -> None:
        self.assertEqual(self.nops("p", "--build", "make"), [10])
        first = self.ages(self.cache, "bench")
        [run] = self.measure("p", "--build", "make").runs.values()
        self.assertEqual((run["build"]["flags"], run["build"]["command"]), ("-O2", "make"))
        self.assertEqual(self.ages(self.cache, "bench"), first)
        self.set_count(11)
        self.assertEqual(self.nops("p", "--build", "make"), [11])

    def test_a_header_outside_the_tree_is_never_stale(self) -> None:
        command = f"$CC -O2 -include {self.folder}/outside/count.h main.c -o bench"
        for count in (20, 21):
            self.set_count(count, "outside")
            self.assertEqual(self.nops("p", "--build", command), [count])

    def test_a_program_finds_the_shared_library_that_was_built_with_it(self) -> None:
        self.write("p/start.c", "int work(void);\nint main(void) { return work(); }\n")
        command = ("mkdir lib && $CC -O2 -fPIC -shared -Dmain=work main.c -o lib/libwork.so && "
                   "$CC start.c lib/libwork.so -o bench")
        self.assertEqual(self.nops("p", "--build", command, "--target", f"{HOST},{CROSS}"),
                         [10, 10])

    def test_what_another_compiler_has_built_is_refused(self) -> None:
        self.write("p/empty.c", "int main(void) { return 0; }\n")
        self.assertIn("compiled nothing with $CC",
                      self.failure("p", "--build", "gcc empty.c -o bench", "--run", "bench"))
        self.assertIn(f"'bench' was not built for {CROSS}",
                      self.failure("p", "--build", "$CC -c main.c; gcc empty.c -o bench",
                                   "--run", "bench", "--target", CROSS))


if __name__ == "__main__":
    unittest.main()
