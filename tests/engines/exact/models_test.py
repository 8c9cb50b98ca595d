"""The mix and the cycles of a kernel, as `harness stat` saves them."""

import unittest
from typing import Any

from tests.support.compiler import build
from tests.support.paths import KERNEL_SOURCES
from tests.support.results import Json, Result
from tests.support.targets import LINUX

ELEMENTS = 8 * 2048  # that vector_add adds in all its rounds
FLAGS = {"armv7": ["-mfpu=neon", "-ffast-math"]}


class Models(unittest.TestCase):
    def measure(self, target: str, level: str) -> Json:
        kernel = build(KERNEL_SOURCES / "vector_add.c", target, *FLAGS.get(target, []), level,
                       "-DHARNESS_MARKERS_ONLY")
        [run] = Result.of("stat", "--backend", "qemu", "-d", kernel).runs
        self.check_sums(run)
        return run

    def check_sums(self, run: Any) -> None:
        def count(part: Any, event: str) -> Any:
            return part["counters"][event]["value"]

        for part in (run, *run["phases"], *run["regions"]):
            self.assertEqual(sum(part["mix"].values()), count(part, "instructions"))
            self.assertEqual(part["mix"]["branch"], count(part, "branches"))
            self.assertTrue(0 < count(part, "cycles") <= count(run, "cycles"))
        # Each is rounded.
        self.assertAlmostEqual(sum(count(phase, "cycles") for phase in run["phases"]),
                               count(run, "cycles"), delta=2)

    def test_scalar_code_has_one_float_addition_for_each_element(self) -> None:
        for target in LINUX:
            with self.subTest(target):
                mix = self.measure(target, "-O1")["regions"][0]["mix"]
                self.assertEqual((mix["float"], mix["vector"]), (ELEMENTS, 0))

    def test_vector_code_shows_as_such(self) -> None:
        # For each four elements: two loads, an addition and a store. x86 adds from memory.
        for target, each in (("x86_64", 3), ("aarch64", 4), ("armv7", 4)):
            with self.subTest(target):
                mix = self.measure(target, "-O3")["regions"][0]["mix"]
                self.assertEqual((mix["float"], mix["vector"]), (0, ELEMENTS // 4 * each))


if __name__ == "__main__":
    unittest.main()
