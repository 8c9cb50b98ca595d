"""Counts equal those of single-stepping under ptrace."""

import functools
import os
import struct
from pathlib import Path

from tests.engines.native.native_case import NativeTest, count, main, measure, optimised, plainly
from tests.engines.native.random_program import (HANDLER_BRANCHES, HANDLER_INSTRUCTIONS,
                                                 random_program)
from tests.support.paths import new_file
from tests.support.process import Word

SEEDS = int(os.environ.get("HARNESS_TEST_SEEDS", "24"))
# The backend refuses rseq, so the stepped program must not use it either.
NO_RSEQ = {"GLIBC_TUNABLES": "glibc.pthread.rseq=0"}
# With no option the blocks are counted, with --mix they are logged, and with -d so are accesses.
WAYS: list[list[str]] = [[], ["--mix"], ["-d"]]


def step(*command: Word, stdin: bytes = b"") -> tuple[int, bytes, list[int]]:
    done = plainly([optimised("stepper-x86_64.c"), *command], stdin, **NO_RSEQ)
    return done.returncode, done.stdout, [int(word) for word in done.stderr.split()]


@functools.cache
def build_random(seed: int) -> Path:
    source = new_file(f"random{seed}.s", random_program(seed))
    linking = [["-static"], ["-static-pie"], ["-static", "-Wl,-N,--no-warn-rwx-segments"]]
    kind = 0 if seed % 4 == 0 else 2 if seed % 4 == 3 else 1
    return optimised(source, "-nostdlib", *linking[kind])


def task(rounds: int, period: int = 0) -> bytes:
    return struct.pack("<QQ", rounds, period)


class Stepping(NativeTest):
    def assert_as_stepped(self, *command: Word, stdin: bytes = b"") -> None:
        stepped = step(*command, stdin=stdin)
        for way in WAYS:
            ours = count("--cpu", "host", *way, *command, stdin=stdin, **NO_RSEQ)
            counts = [ours["instructions"], ours["branches"]]
            self.assertEqual((ours.status, ours.done.stdout, counts), stepped, way)
            self.assert_exact(ours)

    def test_a_static_program(self) -> None:
        self.assert_as_stepped(optimised("small.cpp", "-static", "-w"))

    def test_a_program_that_throws(self) -> None:
        # With an index of its unwind tables, which it would otherwise sort at the throw.
        self.assert_as_stepped(optimised("small.cpp", "-static-pie", "-w"), "throws")

    def test_a_dynamic_program_of_the_system(self) -> None:
        self.assert_as_stepped("/usr/bin/expr", "6", "*", "7")

    def test_on_one_core_where_a_thread_stops_for_all_its_code(self) -> None:
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, {min(cores)})
        self.assert_as_stepped(optimised("small.cpp", "-static", "-w"))

    def test_random_programs(self) -> None:
        for seed in range(SEEDS):
            with self.subTest(seed=seed):
                self.assert_as_stepped(build_random(seed), stdin=task(2))

    def test_memory_probes_change_nothing_in_a_hail_of_signals(self) -> None:
        for seed in range(SEEDS // 3):
            with self.subTest(seed=seed):
                program = build_random(seed)
                one, two = (step(program, stdin=task(rounds))[2][0] for rounds in (1, 2))
                rounds = 4_000_000 // (two - one)
                ours = measure("memory", "--no-static", "-o", os.devnull, program,
                               stdin=task(rounds, 250))
                handled, strays, _ = struct.unpack("<QQQ", ours.done.stdout)
                self.assertEqual(
                    [strays, ours.done.stdout[16:], ours.run["engine"]["work"]],
                    [0, plainly([program], task(rounds)).stdout[16:],
                     one + (rounds - 1) * (two - one) + handled * HANDLER_INSTRUCTIONS])

    def test_random_programs_in_a_hail_of_signals(self) -> None:
        signals = 0
        for seed in range(SEEDS // 2):
            program = build_random(seed)
            one, two = (step(program, stdin=task(rounds))[2] for rounds in (1, 2))
            for way in WAYS:
                with self.subTest(seed=seed, way=way):
                    length = 4_000_000 if way or seed % 4 == 3 else 40_000_000
                    rounds = length // (two[0] - one[0])
                    ours = count(*way, program, stdin=task(rounds, 250))
                    handled, strays, _ = struct.unpack("<QQQ", ours.done.stdout)
                    self.assertEqual(strays, 0)
                    self.assertEqual(ours.done.stdout[16:],
                                     plainly([program], task(rounds)).stdout[16:])
                    self.assertEqual(
                        [ours["instructions"], ours["branches"]],
                        [first + (rounds - 1) * (second - first) + handled * each
                         for first, second, each
                         in zip(one, two, (HANDLER_INSTRUCTIONS, HANDLER_BRANCHES))])
                    self.assertEqual(ours["rep-iterations"],
                                     rounds * count(program, stdin=task(1))["rep-iterations"])
                    self.assert_exact(ours)
                    signals += handled
        self.assertGreater(signals, 20 * SEEDS)


if __name__ == "__main__":
    main()
