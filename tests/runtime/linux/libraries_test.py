"""A program and its shared libraries, each with a copy of the runtime, make one report."""

import shutil
import unittest
from pathlib import Path

from tests.runtime.linux.recorder import CLANGXX, GCC, linked, report_of
from tests.support.paths import new_path
from tests.support.process import run

COMPILER = f"{GCC} -O1 -fPIC"
FIRST = linked(COMPILER, "library.c", link=("-shared",))
SECOND = Path(shutil.copy(FIRST, new_path("second")))
CALLS = (FIRST, SECOND, FIRST, SECOND)


class Libraries(unittest.TestCase):
    def check(self, program: Path, *regions: str) -> None:
        self.assertEqual(report_of(program, *CALLS).figures("calls", "total"),
                         dict.fromkeys(regions, (4, 4 * 6)))
        self.assertEqual(run(program, *CALLS).stderr.count("regions of"), 1)

    def test_linked(self) -> None:
        link = ("-Wl,--no-as-needed", str(FIRST), str(SECOND))
        self.check(linked(COMPILER, "loader.c", link=link), "program", "library")

    def test_loaded_and_unloaded(self) -> None:
        self.check(linked(COMPILER, "loader.c"), "program", "library")

    def test_loaded_and_unloaded_by_a_program_without_the_runtime(self) -> None:
        self.check(linked(f"{COMPILER} -DHARNESS_DISABLE", "loader.c", runtime=False), "library")

    def test_a_program_from_another_compiler_that_exports_its_symbols(self) -> None:
        self.check(linked(f"{CLANGXX} -O0", "loader.c", link=("-rdynamic",)), "program", "library")

    def test_a_program_that_relies_on_the_runtime_of_a_library(self) -> None:
        self.check(linked(COMPILER, "loader.c", link=(str(FIRST),), runtime=False),
                   "program", "library")


if __name__ == "__main__":
    unittest.main()
