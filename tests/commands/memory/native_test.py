"""The native backend's stacks and heaps, against QEMU's and against known sizes."""

import json
import unittest
from collections.abc import Sequence
from pathlib import Path

from tests.support.memory import PROGRAMS, MemoryResult, build, emulated, frames_of, memory, observe
from tests.support.paths import new_path
from tests.support.process import Word
from tests.support.results import Json, Result, result_document

MEBIBYTE = 1 << 20
TURNS = 200000
STATIC = "-static"
# Lazy binding saves as many registers as the CPU model has, and a static C library allocates a
# block for the vDSO, which QEMU may lack.
BOUND = ["--env", "LD_BIND_NOW=1"]


def hostile(level: str = "-O2") -> Path:
    return build("hostile.c", "x86_64", level)


def limited(limit: str, *arguments: Word) -> MemoryResult:
    return MemoryResult.of("memory", "--no-static", build("limits.c", "x86_64", "-O1", STATIC),
                           *arguments, status=None, launcher=["prlimit", limit])


def figures(seen: MemoryResult) -> Json:
    """All but the first stack's start-up, which depends on the CPU model."""
    numbers = {name: (value, seen.bound(name)) for name, value in seen.numbers.items()
               if name != "stack_peak"}
    stacks = sorted(frames_of(stack) for stack in seen.detail["stacks"]
                    if (stack["process"], stack["thread"], stack["order"]) != (1, 1, 1))
    heaps = [heap["functions"] for heap in seen.detail["heaps"]]
    return {**numbers, "main": frames_of(seen.detail["in_main"]), "stacks": stacks,
            "heaps": heaps, "complete": seen.run["complete"]}


class BothEngines(unittest.TestCase):
    def agree(self, program: Path, *scenarios: str, apart: tuple[str, ...] = ()) -> None:
        for scenario in scenarios:
            with self.subTest(scenario):
                native = observe(*BOUND, program, scenario)
                self.assertEqual(native.run["backend"], "native")
                qemu = figures(emulated(*BOUND, program, scenario))
                self.assertEqual(list(figures(native)), list(qemu))
                for name, value in figures(native).items():
                    if name not in apart:
                        self.assertEqual(value, qemu[name], name)

    def test_frames(self) -> None:
        for level in "-O0", "-O2":
            self.agree(build("frames.c", "x86_64", level), "nested", "mutual", "alloca",
                       "longjmp")
            self.agree(hostile(level), "leaf", "digits")

    def test_threads_stacks_and_children(self) -> None:
        self.agree(build("linux.cpp", "x86_64", "-O2"), "context", "fork", "throw",
                   "containers")
        self.agree(hostile(), "fork", "switch")

    def test_mappings_and_other_allocators(self) -> None:
        self.agree(build("hidden.cpp", "x86_64", "-O1"), "mmap", "sbrk", "stacks", "shmat",
                   "files")
        # QEMU has no clone3, so threads start in another way.
        self.agree(build("hidden.cpp", "x86_64", "-O1"), "both", "libraries",
                   apart=("stack_main", "main", "stacks", "heaps"))
        self.agree(build("hidden.cpp", "x86_64", "-O1", "-DOWN_NEW"), "new")

    def test_stacks_that_leave_their_blocks(self) -> None:
        self.agree(build("running_out.c", "x86_64", "-O1", "-no-pie"), "array", "block", "reused",
                   "fits")


class Stacks(unittest.TestCase):
    def peaks(self, scenario: str) -> dict[tuple[int, int], int]:
        seen = observe(build("linux.cpp", "x86_64", "-O2"), scenario)
        self.assertIsNone(seen.bound("stack_peak"))
        return {(stack["thread"], stack["order"]): stack["peak"] for stack in seen.detail["stacks"]}

    def test_each_thread_has_its_own_peak(self) -> None:
        peaks = self.peaks("threads")
        self.assertEqual([peaks[2, 1] // 1000, peaks[3, 1] - peaks[2, 1]], [20, 30000])

    def test_an_alloca_that_is_never_touched_is_exact(self) -> None:
        self.assertIn(self.peaks("running")[2, 1] - 100000, range(500))

    def test_the_kernels_frame_counts_on_the_handlers_stack(self) -> None:
        [together] = self.peaks("signal").values()
        apart = self.peaks("altstack")
        self.assertLess(apart[1, 1], 20000)
        self.assertIn(apart[1, 2] - 30000, range(800, 16000))  # it holds the FPU's 512 bytes
        self.assertIn(together - apart[1, 2], range(128, 1000))

    def test_the_stack_is_as_large_as_its_limit(self) -> None:
        for limit, scenario in ("unlimited", "deep"), (8 * MEBIBYTE, "raise"):
            seen = limited(f"--stack={limit}:", scenario)
            self.assertEqual([seen.status, seen.numbers["stack_peak"] // MEBIBYTE, seen.warnings],
                             [0, 20, ""])
        seen = limited(f"--stack={MEBIBYTE}:", "megabyte")
        self.assertEqual([seen.status, seen.bound("stack_peak")], [139, "lower"])
        self.assertIn("ran out of stack", seen.warnings)


class Heaps(unittest.TestCase):
    def test_no_call_is_lost_or_doubled_by_a_signal(self) -> None:
        for scenario, rounds in ("align", 1), ("timer", 5):
            seen = observe(hostile(), scenario)
            row = seen.allocators()["align"]
            self.assertEqual([row["allocations"], row["unfreed"], seen.bound("heap_peak")],
                             [rounds * TURNS, rounds * 100, None])

    def test_the_events_of_threads_have_one_order(self) -> None:
        seen = observe(hostile(), "pass")
        row = seen.allocators()["take"]
        self.assertEqual([row["allocations"], row["at_peak"], row["unfreed"], seen.warnings],
                         [TURNS // 100, 50000, 0, ""])

    def test_it_needs_no_qemu_and_no_copy_of_a_file(self) -> None:
        static = build("blocks.c", "x86_64", "-O2", STATIC)
        dynamic = build("blocks.c", "x86_64", "-O2", "-pie")
        commands: list[list[Word]] = [["--env", "LC_ALL=C", "env", static, "heap"],
                                      ["--env", "LD_PRELOAD=libm.so.6", dynamic, "heap"]]
        for command in commands:
            seen = memory("--no-static", *command, HARNESS_QEMU_X86_64="/nonexistent")
            self.assertEqual([seen.allocators()["grow"]["at_peak"], seen.bound("heap_peak")],
                             [3000, None])

    def test_a_refusal_makes_the_run_incomplete(self) -> None:
        for scenario, words in ("malloc", "allocation failed"), ("sbrk", "1 call of sbrk failed"):
            seen = limited("--data=1500000000", scenario)
            self.assertEqual([seen.run["complete"], seen.bound("heap_peak")], [False, "lower"])
            self.assertIn(words, seen.warnings)

    def test_what_is_not_followed_to_its_end_is_a_lower_bound(self) -> None:
        foreign = build("blocks.c", "aarch64", "-O2", STATIC)
        killed = observe(hostile(), "killed", status=137)
        detached = observe(hostile(), "gs")
        for seen in killed, detached:
            self.assertEqual([seen.allocators()["take"]["bytes"], seen.bound("stack_peak"),
                              seen.bound("heap_peak")], [3000, "lower", "lower"])
        self.assertGreater(killed.numbers["stack_main"], 40000)
        self.assertEqual(observe("/bin/sh", "-c", '"$0" heap', foreign).bound("heap_peak"), "lower")


class Baselines(unittest.TestCase):
    def test_memory_is_followed_by_the_engine_that_followed_the_baselines(self) -> None:
        def compare(*options: Word, before: Sequence[Path] = ()) -> Result:
            return Result.of("compare", *before, PROGRAMS / "blocks.c", *options, "--opt", "O2",
                             "--no-models", "-r", "0", "--", "heap")

        def save(run: Result) -> Path:
            path = new_path("baseline.json")
            path.write_text(json.dumps(result_document(run.run)))
            return path

        native, qemu, mixed = compare(), compare("--backend", "qemu"), compare()
        # As from a harness whose native backend only counted.
        del mixed.run["engine"]["memory_backend"]
        mixed.run["memory"] = qemu.run["memory"]
        limits = ["--limit", "stack_peak=+0", "--limit", "heap_peak=+0"]
        for baseline in native, qemu, mixed:
            now = compare(*limits, before=[save(baseline)]).runs[-1]
            self.assertEqual([now["memory"], now["engine"].get("memory_backend")],
                             [baseline.run["memory"], "native" if baseline is native else None])
        saved = Result.of("compare", save(mixed), save(native), *limits, status=2)
        self.assertIn("unlike engines for memory", saved.out + saved.err)


if __name__ == "__main__":
    unittest.main()
