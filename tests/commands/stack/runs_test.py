"""A worst case with no holes is never below the peak of a run."""

import unittest

from tests.commands.stack.worst_case import holes_of, with_frames, worst_from
from tests.support.memory import memory
from tests.support.targets import LINUX

TARGETS = [*LINUX, "cortex-a9", "cortex-a53", "cortex-m0", "cortex-m4", "cortex-m55"]


class Runs(unittest.TestCase):
    def test_a_run_down_the_deepest_chain_reaches_it(self) -> None:
        for target in TARGETS:
            with self.subTest(target=target):
                seen = memory(with_frames("sums.c", target, "-O2"))
                self.assertEqual(seen.numbers["stack_static_main"], seen.numbers["stack_main"])
                self.assertIsNone(seen.bound("stack_static_main"))

    def test_the_c_library_is_included(self) -> None:
        for target in TARGETS:
            with self.subTest(target=target):
                program = with_frames("uses_libc.c", target, "-O2", "-lm")
                # The report of a smashed stack has many holes, and ends the program.
                stated = ["--calls", "stack __stack_chk_fail=0"] if target in LINUX else []
                seen = memory(*stated, program, LD_BIND_NOW="1")
                self.assertEqual(holes_of(worst_from(seen)["main"]), [])
                self.assertGreater(seen.numbers["stack_main"], 256)
                self.assertGreaterEqual(seen.numbers["stack_static_main"],
                                        seen.numbers["stack_main"])

    def test_true_statements_give_a_bound_and_false_ones_are_told(self) -> None:
        stated = ["--calls=dispatch=on_key,on_tick", "--calls=forwards=on_key",
                  "--calls=recursion ping=4", "--calls=alloca grows=320",
                  "--calls=alloca varies=320"]
        for target in ["x86_64", "armv7", "cortex-m4"]:
            with self.subTest(target=target):
                program = with_frames("holes.c", target, "-O2")
                seen = memory(*stated, "--calls=recursion recurse=10", program)
                self.assertEqual(seen.numbers["stack_static_main"], seen.numbers["stack_main"])
                self.assertIsNone(seen.bound("stack_static_main"))
                seen = memory(*stated, "--calls=recursion recurse=9", program)
                self.assertEqual(seen.bound("stack_static_main"), "lower")
                self.assertIn("the run went deeper than the static worst case", seen.warnings)


if __name__ == "__main__":
    unittest.main()
