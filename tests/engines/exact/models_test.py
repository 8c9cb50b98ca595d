"""Usage: stat_test.py HARNESS. The mix and the cycles of a kernel, as `harness stat` saves them."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
ELEMENTS = 8 * 2048  # that vector_add adds in all its rounds
COMPILERS = {"x86_64": ["x86_64-linux-gnu-gcc"], "aarch64": ["aarch64-linux-gnu-gcc"],
             "armv7": ["arm-linux-gnueabihf-gcc", "-mfpu=neon", "-ffast-math"],
             "riscv64": ["riscv64-linux-gnu-gcc"]}


class Models(unittest.TestCase):
    harness: str

    def measure(self, target: str, level: str) -> Any:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.run([*COMPILERS[target], level, f"-I{ROOT}", "-DHARNESS_MARKERS_ONLY",
                        ROOT / "bench" / "kernels" / "vector_add.c", "-o", folder / "kernel"],
                       check=True)
        subprocess.run([self.harness, "stat", "--backend", "qemu", "-d", "--save",
                        folder / "result", folder / "kernel"], check=True, capture_output=True)
        [run] = json.loads((folder / "result").read_text())["runs"]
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
        for target in COMPILERS:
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
    Models.harness = sys.argv.pop(1)
    unittest.main()
