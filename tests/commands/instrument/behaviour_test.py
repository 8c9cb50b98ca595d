"""Probes change nothing that a program can see, and keep count through whatever it does."""

import itertools
import unittest

from tests.commands.instrument.probed_case import (KNOWN_CALLS, LEVELS, PROCESSES, PROGRAMS, Pair,
                                                   build_pair, profile)
from tests.support import profiles
from tests.support.matrix import each_value
from tests.support.process import harness, run
from tests.support.targets import BOARDS, tool

REGISTERS = "55 45 3 2\n5 8 2 3 9\n14 57 77\n-1 0 1 1 0\n"


def life(target: str, mode: str, *options: str) -> Pair:
    return build_pair(PROGRAMS / "life.c", target, mode, "-O2", "-fno-ipa-cp", "-fno-ipa-sra",
                      options=options)


class Behaviour(unittest.TestCase):
    def test_registers_and_flags_are_kept(self) -> None:
        cases = [*each_value(PROCESSES, LEVELS),
                 *(((board, "-g"), "-O2") for board in BOARDS)]
        for (target, mode), level in cases:
            with self.subTest(target=target, mode=mode, level=level):
                options = ("--coverage", "--include", "@user", "--include", "*below")
                seen = profile(build_pair(PROGRAMS / "registers.c", target, mode, level,
                                          options=options).probed)
                self.assertEqual(seen.out, REGISTERS)
                self.assertEqual(seen.calls("wholes", "variadic", "next", "below"), [1, 1, 3, 2])

    def test_signals_that_interrupt_probes(self) -> None:
        for target, mode in PROCESSES:
            with self.subTest(target=target, mode=mode):
                seen = profile(life(target, mode).probed, "signals")
                self.assertEqual(seen.calls("leaf", "on_alarm"), list(map(int, seen.out.split())))

    def test_a_handler_that_never_returns(self) -> None:
        for target, mode in PROCESSES:
            with self.subTest(target=target, mode=mode):
                seen = profile(life(target, mode).probed, "escape")
                self.assertEqual(seen.calls("escapes"), [5])
                self.assertEqual(seen.callers("leaf"), {"leaves_handlers": 5})

    def test_a_child_counts_only_its_own_calls(self) -> None:
        for target, mode in PROCESSES:
            with self.subTest(target=target, mode=mode):
                seen = profile(life(target, mode).probed, "fork")
                self.assertEqual((seen.out, seen.calls("leaf", "forks")), ("3\n", [124, 1]))

    def test_four_threads_are_exact_even_with_room_for_two(self) -> None:
        for (target, mode), options in itertools.product(PROCESSES, [(), ("--threads", "2")]):
            with self.subTest(target=target, mode=mode, options=options):
                seen = profile(life(target, mode, *options).probed, "threads")
                self.assertEqual(seen.calls("leaves", "leaf"), [4, 200_000])
                names = [thread["name"] for thread in seen.run["profile"]["threads"]]
                self.assertEqual(names[:2], ["thread 1", "thread 2"])

    def test_calls_after_exit_count_and_the_status_is_kept(self) -> None:
        for target, mode in PROCESSES:
            with self.subTest(target=target, mode=mode):
                seen = profile(life(target, mode).probed, "exit", status=5)
                self.assertEqual(seen.calls("at_end", "leaf"), [1, 7])

    def test_calls_beyond_the_depth_are_counted(self) -> None:
        seen = profile(life(*PROCESSES[0], "--depth", "10").probed, "deep")
        self.assertEqual(seen.calls("descend"), [100])
        self.assertIn("91 calls went beyond the depth", seen.warnings)

    def test_calls_into_shared_and_static_libraries(self) -> None:
        options = ("--include", "@user", "--include", "qsort")
        for (target, mode), kind in itertools.product(PROCESSES, ["-pie", "-static"]):
            with self.subTest(target=target, mode=mode, kind=kind):
                pair = build_pair(KNOWN_CALLS, target, mode, "-O2", kind,
                                  options=options)
                seen = profile(pair.probed)
                self.assertEqual(seen.callers("qsort"), {"sorts": 1})
                if kind == "-pie":  # in the archive, it ends with a jump to qsort_r
                    self.assertEqual(seen.callers("order"), {"qsort": 1})

    def test_a_whole_static_program_with_its_c_library(self) -> None:
        for target, mode in PROCESSES:
            with self.subTest(target=target, mode=mode):
                pair = build_pair(PROGRAMS / "throwing.cpp", target, mode, "-O2", "-static",
                                  options=("--include", "*"))
                seen = profile(pair.probed)
                self.assertEqual(seen.out, "300 unwound, 50 caught, turn 99\n" * 4)
                self.assertEqual(seen.calls("__cxa_throw"), [200])

    def test_a_computed_goto_is_read_as_a_switch_or_left_alone(self) -> None:
        for (target, mode), level in each_value(PROCESSES, ["-O2", "-O0"]):
            with self.subTest(target=target, mode=mode, level=level):
                pair = build_pair(PROGRAMS / "labels.c", target, mode, level)
                seen = profile(pair.probed)
                self.assertEqual(seen.out, "11\n")
                if "skipped run" not in pair.summary:
                    self.assertEqual(seen.callers("run"), {"main": 1})

    def test_tail_calls_of_fork_and_exec(self) -> None:
        seen = profile(life(*PROCESSES[0]).probed, "jumps")
        self.assertEqual(seen.calls("leaf", "spawns", "becomes"), [6, 1, 1])

    def test_a_thread_that_has_ended_takes_no_more_time(self) -> None:
        seen = profile(life(*PROCESSES[0]).probed, "idle")
        self.assertEqual(seen.calls("quits"), [2])
        self.assertLess(seen["quits"]["self"]["ns"], seen["has_idle_slot"]["self"]["ns"] / 4)
        self.assertRegex(seen.warnings, "last seen in these.*quits")

    def test_a_stripped_copy_runs_and_reports(self) -> None:
        for (target, mode), kind in itertools.product(PROCESSES[:3], ["-pie", "-static"]):
            with self.subTest(target=target, kind=kind):
                image = build_pair(KNOWN_CALLS, target, mode, "-O2", kind).probed
                copy, log = image.with_suffix(".stripped"), image.with_suffix(".log")
                run(tool(target, "strip"), image, "-o", copy)
                harness("stat", "--backend", "qemu", "--env", f"HARNESS_OUTPUT={log}", copy)
                self.assertIn("thrice", harness("collect", log, "--elf", image).stdout)
                self.assertIn("stripped", harness("collect", log, "--elf", copy, status=2).stderr)

    def test_interrupts_in_firmware(self) -> None:
        for board in BOARDS:
            with self.subTest(board=board):
                pair = build_pair(profiles.PROGRAMS / "interrupted-bare.c", board, "-O2")
                self.assertEqual(profile(pair.probed, "timer").calls("leaf", "tick"), [100_000, 25])


if __name__ == "__main__":
    unittest.main()
