"""The sanitizers find nothing. Their own page faults are counted, so only calls are checked."""

import unittest

from tests.runtime.linux.recorder import CLANG, GCC, GXX, linked, report_of, reports_of
from tests.support.process import run
from tests.support.targets import HOST

# With the widest address randomisation, these compilers' sanitizers fail to map their memory.
FIXED_ADDRESSES = ("setarch", HOST, "-R")
MEMORY = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"


class Sanitizers(unittest.TestCase):
    def check(self, compiler: str) -> None:
        command = (*FIXED_ADDRESSES, linked(compiler, "scenarios.c"))
        scenarios = ("figures", "recursion", "names", "threads", "errno", "mismatches")
        report = report_of(*command, *scenarios, events="page-faults,time,nonsense")
        self.assertEqual(report.figures("calls", "threads")["work"], (50, 5))
        self.assertIn("work: 50 calls, 5 threads", run(*command, *scenarios).stderr)
        self.assertEqual(len(reports_of(*command, "forks")), 2)

    def test_threads_with_gcc(self) -> None:
        self.check(f"{GCC} -O1 -fsanitize=thread")

    def test_threads_with_clang(self) -> None:
        self.check(f"{CLANG} -O1 -fsanitize=thread")

    def test_memory(self) -> None:
        self.check(f"{GXX} {MEMORY}")
        outcome = run(*FIXED_ADDRESSES, linked(f"{GXX} {MEMORY}", "counters.cpp"), "time,x,,%2c")
        self.assertEqual(outcome.stderr, "")


if __name__ == "__main__":
    unittest.main()
