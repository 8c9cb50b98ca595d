"""Every kernel with probes and without, on Linux and as firmware."""

import itertools
import unittest

from tests.commands.instrument.probed_case import LEVELS, PROCESSES, ProbedTest, build_pair
from tests.support.matrix import pairwise
from tests.support.paths import KERNEL_SOURCES
from tests.support.targets import BOARDS

KERNELS = sorted(KERNEL_SOURCES.glob("*.c"))


class Kernels(ProbedTest):
    def test_each_kernel_is_unchanged_and_counted(self) -> None:
        for kernel, (target, mode), level in pairwise(KERNELS, PROCESSES[:3], LEVELS):
            with self.subTest(kernel=kernel.name, target=target, level=level):
                pair = build_pair(kernel, target, mode, level)
                self.assertIn(": ok", self.assert_as_exact(pair).out)

    def test_each_kernel_as_firmware(self) -> None:
        # Each kernel meets each level, and the boards take turns.
        boards = itertools.cycle(BOARDS)
        for kernel, level in itertools.product(KERNELS, LEVELS):
            board = next(boards)
            with self.subTest(kernel=kernel.name, board=board, level=level):
                self.assertIn(": ok", self.assert_as_exact(build_pair(kernel, board, level)).out)


if __name__ == "__main__":
    unittest.main()
