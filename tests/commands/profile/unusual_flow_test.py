"""Threads, exceptions, signals, interrupts, other processes and libraries."""

import unittest
from collections.abc import Iterator

from tests.support.process import harness
from tests.support.profiles import ENGINES, Profile, ProfileTest, build, profile
from tests.support.targets import BOARDS, LINUX


class Processes(ProfileTest):
    def each(self, scenario: str) -> Iterator[Profile]:
        for target, backend in ENGINES:
            with self.subTest(target=target, backend=backend):
                yield self.checked("--backend", backend, build("process.cpp", target, "-O2"),
                                   scenario)

    def test_four_threads_lose_no_call(self) -> None:
        for seen in self.each("threads"):
            self.assertEqual(seen.calls("work", "leaf"), [4, 1000 + 2000 + 3000 + 4000])
            threads = seen.run["profile"]["threads"]
            self.assertEqual(sorted(sum(row[4]
                                        for row in thread["calls"] if row[1] == seen["leaf"]["id"])
                                    for thread in threads), [0, 1000, 2000, 3000, 4000])
            rows = harness("report", seen.path, "--thread", "3", "--format", "csv").stdout
            self.assertRegex(rows, r"\nleaf,[^,]*,[^,]*,\d+,[1-4]000,")

    def test_threads_beyond_256_share_their_records(self) -> None:
        seen = self.checked(build("process.cpp", "x86_64", "-O2"), "many")
        self.assertEqual(seen.calls("work", "leaf"), [300, 300 * 1000])
        self.assertLess(len(seen.run["profile"]["threads"]), 270)

    def test_an_exception_ends_the_calls_that_it_leaves(self) -> None:
        for seen in self.each("throw"):
            self.assertEqual(seen.calls("catches", "is_left", "throws"), [3, 3, 3])
            self.assertEqual(seen.callers("cleans_up"), {"is_left": 3})
            self.assertEqual(seen.callers("afterwards"), {"catches": 3})
            self.assertLess(seen.inclusive("throws"), seen.inclusive("is_left"))
            self.assertLess(seen.inclusive("is_left"), seen.inclusive("catches"))

    def test_a_handler_is_no_part_of_what_it_interrupts(self) -> None:
        for seen in self.each("timer"):
            [handled] = seen.calls("on_signal")
            self.assertGreaterEqual(handled, 20)
            self.assertEqual(seen.callers("on_signal"), {None: handled})
            self.assertEqual(seen.callers("in_handler"), {"on_signal": handled})
            self.assertEqual(list(seen.callers("leaf")), ["is_interrupted"])
            self.assertEqual(seen.inclusive("is_interrupted"), seen.own("is_interrupted")
                             + seen.inclusive("leaf"))

    def test_a_handler_that_is_called_through_a_pointer_is_no_exact_figure(self) -> None:
        for target, backend in ENGINES:
            with self.subTest(target=target, backend=backend):
                seen = profile("--backend", backend, build("process.cpp", target, "-O2"), "pointer")
                self.assertTrue(seen.callers("on_signal") == {"main": 1}
                                or "inclusive costs are approximate" in seen.warnings)

    def test_longjmp_out_of_a_handler(self) -> None:
        for seen in self.each("raise"):
            self.assertEqual(seen.callers("on_signal"), {None: 3})
            self.assertEqual(seen.callers("afterwards"), {"raises": 3})
            self.assertEqual(seen.callers("raises"), {"main": 3})

    def test_fork_and_exec_count_nothing_twice(self) -> None:
        for seen in self.each("fork"):
            self.assertEqual(seen.calls("main", "forks", "work", "leaf"), [2, 1, 1, 300 + 1])
            self.assertEqual(seen.callers("work"), {"forks": 1})
            self.assertGreater(seen.inclusive("forks"), seen.inclusive("work"))

    def test_a_library_that_is_loaded_twice_is_one(self) -> None:
        for target in LINUX:
            with self.subTest(target=target):
                library = build("library.c", target, "-O2", "-shared", "-fPIC")
                seen = self.checked(build("process.cpp", target, "-O2"), "load", library)
                self.assertEqual(seen.callers("library_entry"), {"loads": 2})
                self.assertEqual(seen.callers("library_helper"), {"library_entry": 10})
                self.assertEqual(seen.callers("getppid@plt"), {"library_helper": 10})
                self.assertEqual(seen.callers("getppid"), {"library_helper": 10})
                self.assertTrue(seen.run["profile"]["bodies"][seen["library_helper"]["id"]]["user"])

    def test_a_switch_of_stacks_keeps_calls_and_marks_inclusive_costs(self) -> None:
        seen = profile(build("process.cpp", "aarch64", "-O2"), "context")
        self.assert_sums(seen)
        self.assertEqual(seen.calls("leaf"), [5])
        self.assertEqual(seen.run["bounds"]["functions.instructions"], "approximate")

    def test_threads_that_switch_stacks_keep_their_own_calls(self) -> None:
        seen = profile(build("process.cpp", "x86_64", "-O2"), "fibers")
        self.assertEqual([sum(row[4] for row in thread["calls"] if row[1] == seen["leaf"]["id"])
                          for thread in seen.run["profile"]["threads"]], [0, 10000, 10000])

    def test_a_profile_survives_a_kill(self) -> None:
        seen = self.checked(build("process.cpp", "riscv64", "-O2"), "killed", status=128 + 9)
        self.assertEqual(seen.calls("main", "leaf"), [1, 500])
        self.assertGreater(seen.inclusive("main"), seen.inclusive("work"))


class Firmware(ProfileTest):
    def test_interrupts_change_nothing_of_what_they_interrupt(self) -> None:
        for target in BOARDS:
            with self.subTest(target=target):
                program = build("interrupted-bare.c", target, "-O2")
                quiet, busy = self.checked(program), self.checked(program, "ticking")
                self.assertEqual(busy.calls("tick", "works", "leaf"), [25, 1, 100000])
                self.assertEqual(busy.inclusive("works"), quiet.inclusive("works"))
                self.assertEqual(busy.callers("leaf"), {"works": 100000})

    def test_a_run_that_is_stopped_has_its_open_calls(self) -> None:
        seen = self.checked("--stop-at", "sorts", build("calls.c", "cortex-m4", "-O2"))
        self.assertEqual(seen.calls("catches", "order"), [7, 0])
        self.assertGreater(seen.inclusive("main"), seen.inclusive("catches"))


if __name__ == "__main__":
    unittest.main()
