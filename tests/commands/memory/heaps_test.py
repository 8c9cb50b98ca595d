"""Heaps and pools, against allocations of known size and against Massif."""

import re
import unittest

from tests.support.memory import build, emulated, observe
from tests.support.paths import new_path
from tests.support.process import Word, run
from tests.support.targets import LINUX

POOL = ["--alloc", "pool_take(_, size)", "--free", "pool_give(_, pointer)", "--free",
        "pool_reset()"]
BUILDS = [*((target, flag) for target in LINUX for flag in ["-static", "-pie"]),
          *((target, "-O2") for target in ["cortex-m0", "cortex-m4", "cortex-a9", "cortex-a53"])]


def massif_peak(*command: Word) -> int:
    report = new_path("massif.out")
    run("valgrind", "--tool=massif", "--peak-inaccuracy=0", "--quiet",
        f"--massif-out-file={report}", *command)
    return max(map(int, re.findall(r"^mem_heap_B=(\d+)", report.read_text(), re.MULTILINE)))


class Heaps(unittest.TestCase):
    def test_known_allocations_on_every_kind_of_program(self) -> None:
        for target, flag in BUILDS:
            with self.subTest(target=target, flag=flag):
                program = build("blocks.c", target, "-O2", flag)
                # A static glibc keeps a few blocks of its own.
                idle = observe(program).numbers
                seen = observe(program, "heap")
                growth = [seen.numbers[name] - idle[name]
                          for name in ["heap_peak", "heap_allocations", "heap_unfreed"]]
                self.assertEqual(growth, [10 * 100 + 3000, 10 + 3 + 2, 33 + 200])
                self.assertIsNone(seen.bound("heap_peak"))
                rows = {name: [row[key] for key in ["at_peak", "allocations", "bytes", "unfreed",
                                                    "unfreed_blocks"]]
                        for name, row in seen.allocators().items()}
                self.assertEqual(rows["hoard"], [1000, 10, 1000, 0, 0])
                self.assertEqual(rows["grow"], [3000, 3, 77 + 3000 + 500, 0, 0])
                self.assertEqual(rows["leak"], [0, 2, 233, 233, 2])
                self.assertEqual(seen.run["build"]["path"], str(program))
                self.assertEqual(seen.allocators()["leak"]["chain"][0]["module"], str(program))

    def test_a_pool_is_counted_apart(self) -> None:
        for target, flag in BUILDS:
            with self.subTest(target=target, flag=flag):
                seen = observe(*POOL, build("blocks.c", target, "-O2", flag), "pool")
                self.assertEqual([seen.numbers[f"pool_{name}"]
                                  for name in ["peak", "allocations", "unfreed"]], [1024, 4, 8])
                self.assertEqual(list(seen.allocators("pool")), ["use_pool"])

    def test_blocks_of_one_size(self) -> None:
        program = build("blocks.c", "armv7", "-O2", "-static")
        self.assertEqual(observe("--alloc", "pool_take=16", program, "pool").numbers["pool_peak"],
                         3 * 16)  # the fourth block is at the address of the first

    def test_a_pool_that_is_never_called_is_not_zero(self) -> None:
        seen = observe(*POOL, build("blocks.c", "armv7", "-O2", "-static"))
        self.assertIsNone(seen.numbers["pool_peak"])
        self.assertIn("noinline", seen.run["notes"]["memory.pool_peak"])

    def test_the_wrappers_take_no_part_in_the_stack(self) -> None:
        for target in LINUX:
            with self.subTest(target=target):
                program = build("frames.c", target, "-O2", "-static")
                plain = observe(program, "nested").detail["in_main"]
                wrapped = observe("--alloc", "outer=1", "--free", "inner()", program, "nested")
                if target == "aarch64":  # the wrapper parts the size of a large frame from its use
                    self.assertEqual(wrapped.bound("stack_main"), "lower")
                    wrapped = observe("--alloc", "outer=1", program, "nested")
                self.assertEqual([(frame["function"], frame["bytes"])
                                  for frame in wrapped.detail["in_main"]["chain"]],
                                 [(frame["function"], frame["bytes"]) for frame in plain["chain"]])

    def test_threads_lose_no_allocation(self) -> None:
        for target in LINUX:
            with self.subTest(target=target):
                seen = observe(build("linux.cpp", target, "-O2"), "churn")
                [row] = [row for name, row in seen.allocators().items() if "churn" in name]
                self.assertEqual([row["allocations"], row["unfreed"]], [4 * 5000, 0])
                self.assertIsNone(seen.bound("heap_peak"))

    def test_the_peak_equals_massifs(self) -> None:
        query = ("with recursive n(i) as (select 1 union all select i + 1 from n where i < 3000) "
                 "select length(group_concat(i)) from n")
        commands: list[list[Word]] = [
            [build("linux.cpp", "x86_64", "-O2"), "containers"],
            ["sqlite3", "-init", "/dev/null", ":memory:", query]]
        for command in commands:
            with self.subTest(program=command[0]):
                self.assertEqual(observe(*command).numbers["heap_peak"], massif_peak(*command))

    def test_containers_are_blamed_on_their_user(self) -> None:
        seen = observe(build("linux.cpp", "aarch64", "-O0"), "containers")
        [row] = [row for name, row in seen.allocators().items() if "fill_containers" in name]
        self.assertGreater(row["at_peak"], 1000 * 101)

    def test_a_separator_in_tmpdir_is_named_as_the_cause(self) -> None:
        folder = new_path("a:b")
        folder.mkdir()
        dynamic, static = (emulated(build("blocks.c", "x86_64", "-O2", linking), "heap",
                                    TMPDIR=str(folder)) for linking in ("-pie", "-static"))
        self.assertIsNone(dynamic.numbers["heap_peak"])
        self.assertRegex(dynamic.out, "TMPDIR has a ':'.*; set TMPDIR to another folder")
        self.assertGreaterEqual(static.numbers["heap_peak"], 4000)

    def test_what_cannot_be_followed_is_not_zero(self) -> None:
        stripped = observe(build("blocks.c", "aarch64", "-O2", "-static", "-s"), "heap")
        self.assertIsNone(stripped.numbers["heap_peak"])
        self.assertIn("stripped", stripped.out)
        preloaded = emulated("--env", "LD_PRELOAD=libm.so.6",
                             build("blocks.c", "x86_64", "-O2", "-pie"), "heap")
        self.assertIsNone(preloaded.numbers["heap_peak"])
        static = build("blocks.c", "x86_64", "-O2", "-static")
        through_shell = emulated("sh", "-c", '"$0" heap', static)
        self.assertEqual(through_shell.bound("heap_peak"), "lower")
        self.assertIn("is not followed", through_shell.warnings)

    def test_a_failed_allocation_is_told(self) -> None:
        seen = observe(build("blocks.c", "cortex-m4", "-O2", "-O2"), "greedy")
        self.assertEqual(seen.numbers["heap_peak"], 0)
        self.assertIn("1 allocation failed", seen.warnings)
        self.assertEqual([seen.run["complete"], seen.bound("heap_peak")], [False, "lower"])


if __name__ == "__main__":
    unittest.main()
