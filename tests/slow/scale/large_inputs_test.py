"""The benchmark's large inputs give the answers of arithmetic. Nothing here is timed."""

import tempfile
import unittest
from pathlib import Path

from side_by_side.process import BenchError
from side_by_side.scale import functions, instructions, regions, threads
from side_by_side.scale.trial import Trial
from tests.support.paths import HARNESS
from tests.support.targets import HOST


@unittest.skipUnless(HOST == "x86_64", "the inputs are x86-64 assembly")
class LargeInputs(unittest.TestCase):
    """Each `measure` raises BenchError at a wrong answer."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.trial = Trial(Path(HARNESS), Path(folder.name, "trial"))

    def test_one_function_that_is_dropped_is_caught(self) -> None:
        with self.assertRaisesRegex(BenchError, "None for the calls of b, not 2"):
            self.trial.expect("the calls", {"a": 1}, {"a": 1, "b": 2})

    def test_functions(self) -> None:
        functions.measure(self.trial, 2_000)

    def test_regions(self) -> None:
        regions.measure(self.trial, 20)

    def test_more_than_256_threads_each_have_their_own_figures(self) -> None:
        threads.measure(self.trial, 260, turns=10)

    def test_more_instructions_than_32_bits_hold(self) -> None:
        instructions.measure(self.trial, 5 * 10**9)


if __name__ == "__main__":
    unittest.main()
