"""The tests' own support: its cache gives no stale program, and its matrices lose no pair."""

import itertools
import os
import shutil
import unittest
from unittest import mock

from tests.support.case import FolderTest
from tests.support.compiler import build
from tests.support.matrix import each_value, pairwise
from tests.support.paths import KERNEL_SOURCES
from tests.support.process import output, run
from tests.support.targets import HOST


class Process(unittest.TestCase):
    def test_a_wrong_status_fails_with_the_output(self) -> None:
        with self.assertRaisesRegex(AssertionError, "status 3, not 0:\nsaid"):
            run("sh", "-c", "echo $WORD; exit 3", WORD="said")


@unittest.skipUnless(shutil.which("ccache"), "needs ccache")
class Cache(FolderTest):
    def test_an_object_is_reused_until_a_header_or_a_flag_changes(self) -> None:
        self.enterContext(mock.patch.dict(os.environ, CCACHE_DIR=str(self.folder / "cache")))
        outcomes = []
        for size, level in (10, "-O0"), (10, "-O0"), (20, "-O0"), (20, "-O1"):
            header = self.folder / self.write("size.h", f"#define SIZE {size}\n")
            build.cache_clear()
            program = build(KERNEL_SOURCES / "sort.c", HOST, level, "-DHARNESS_DISABLE",
                            f"-include{header}")
            statistics = dict(map(str.split, output("ccache", "--print-stats").splitlines()))
            outcomes.append((output(program), int(statistics["cache_miss"])))
        self.assertEqual(outcomes, [("sort 10: ok\n", 1), ("sort 10: ok\n", 1),
                                    ("sort 20: ok\n", 2), ("sort 20: ok\n", 3)])


class Matrix(unittest.TestCase):
    AXES = ["abcdefgh", "ijk", "xyz"]

    @mock.patch.dict(os.environ, HARNESS_TEST_FULL="")
    def test_every_two_values_meet_in_few_cases(self) -> None:
        cases = pairwise(*self.AXES)
        met = {pair for case in cases for pair in itertools.combinations(case, 2)}
        self.assertEqual(len(met), 8 * 3 + 8 * 3 + 3 * 3)
        self.assertEqual(len(cases), 8 * 3)

    @mock.patch.dict(os.environ, HARNESS_TEST_FULL="")
    def test_every_value_occurs_in_as_many_cases_as_the_longest_axis_has(self) -> None:
        cases = each_value(*self.AXES)
        self.assertEqual((set().union(*cases), len(cases)), (set("".join(self.AXES)), 8))

    @mock.patch.dict(os.environ, HARNESS_TEST_FULL="1")
    def test_the_whole_product_can_be_asked_for(self) -> None:
        self.assertEqual(pairwise(*self.AXES), list(itertools.product(*self.AXES)))


if __name__ == "__main__":
    unittest.main()
