"""Observed peaks of the stack, against GCC's own figures for frames of known size."""

import unittest
from collections.abc import Iterator
from pathlib import Path

from tests.support.memory import build, compiler_frames, emulated, frames_of, observe
from tests.support.targets import BOARDS, LINUX

ONE_OF_EACH_KIND = [*LINUX, "cortex-m0", "cortex-m4", "cortex-a9", "cortex-a53"]
AMOUNT = 20000


def frames_program(target: str, level: str = "-O2") -> Path:
    # GCC's figures leave the red zone out.
    flags = ["-mno-red-zone"] if target == "x86_64" else []
    if target in LINUX:
        flags.append("-static")
    if target == "cortex-m0":
        flags.append("-Wl,--defsym=__stack_size=64K")
    return build("frames.c", target, level, *flags)


class Frames(unittest.TestCase):
    def programs(self) -> Iterator[tuple[Path, dict[str, int]]]:
        for target in ONE_OF_EACH_KIND:
            with self.subTest(target=target):
                program = frames_program(target)
                yield program, compiler_frames(program)

    def test_frames_that_are_never_written_count_to_the_byte(self) -> None:
        for target in [*LINUX, *BOARDS]:
            for level in ["-O0", "-O2"] if target in ONE_OF_EACH_KIND else ["-O2"]:
                with self.subTest(target=target, level=level):
                    program = frames_program(target, level)
                    sizes = compiler_frames(program)
                    chain = [(name, sizes[name]) for name in ["main", "outer", "inner"]]
                    seen = observe(program, "nested")
                    self.assertEqual(frames_of(seen.detail["in_main"]), chain)
                    self.assertEqual(seen.numbers["stack_main"], sum(size for _, size in chain))
                    [stack] = seen.detail["stacks"]
                    self.assertEqual(frames_of(stack)[-3:], chain)
                    self.assertEqual(seen.numbers["stack_peak"],
                                     sum(size for _, size in frames_of(stack)))
                    self.assertEqual(seen.run["sources"]["memory.stack_peak"], "exact")
                    self.assertIsNone(seen.bound("stack_peak"))

    def test_a_long_recursion_keeps_its_count_and_its_bytes(self) -> None:
        for program, sizes in self.programs():
            for scenario, function in [("recursive", "recurse"), ("mutual", "ping")]:
                seen = observe(program, scenario)
                self.assertEqual(seen.numbers["stack_main"], sizes["main"] + 300 * sizes[function])
                chain = seen.detail["in_main"]["chain"]
                self.assertEqual(sum(frame.get("calls", 1) for frame in chain), 301)

    def test_alloca_is_seen_from_the_next_call(self) -> None:
        for program, sizes in self.programs():
            seen = observe(program, "alloca")
            frames = dict(frames_of(seen.detail["in_main"]))
            self.assertEqual(frames["recurse"], 2 * sizes["recurse"])
            self.assertIn(frames["grows_and_calls"] - AMOUNT, range(8, 100))
            self.assertIsNone(seen.bound("stack_peak"))

    def test_alloca_in_a_leaf_is_found_or_leaves_a_lower_bound(self) -> None:
        for target in ONE_OF_EACH_KIND:
            for scenario in ["written", "unseen"]:
                with self.subTest(target=target, scenario=scenario):
                    seen = observe(frames_program(target), scenario)
                    if seen.bound("stack_peak") == "lower":
                        self.assertIn("grows_", seen.detail["stacks"][0]["unresolved"]["function"])
                        self.assertIn("at least", seen.out)
                    is_watched = scenario == "written" and target in LINUX
                    if seen.bound("stack_peak") is None or is_watched:
                        self.assertIn(seen.numbers["stack_main"] - AMOUNT, range(300))

    def test_longjmp_leaves_no_frame_behind(self) -> None:
        for program, _ in self.programs():
            chain = frames_of(observe(program, "longjmp").detail["in_main"])
            self.assertEqual([name for name, _ in chain], ["main", "outer", "inner"])

    def test_the_red_zone_counts_where_it_is_used(self) -> None:
        program = build("red_zone-x86_64.S", "x86_64", "-nostdlib", "-static")
        for follow in observe, emulated:
            self.assertEqual(follow(program).numbers["stack_peak"], 8 + 100)

    def test_an_overflow_is_reported_with_its_culprit(self) -> None:
        seen = observe(frames_program("aarch64"), "endless", status=139)
        self.assertIn("ran out of stack", seen.warnings)
        self.assertEqual(seen.bound("stack_peak"), "lower")
        self.assertEqual(frames_of(seen.detail["stacks"][0])[-1][0], "recurse")


class Processes(unittest.TestCase):
    def peaks(self, target: str, scenario: str) -> dict[tuple[int, int, int], int]:
        seen = emulated(build("linux.cpp", target, "-O2"), scenario)
        for stack in seen.detail["stacks"]:  # the loader has an alloca that no access shows
            self.assertIn("/ld-", stack.get("unresolved", {"module": "/ld-"})["module"], seen.out)
        self.assertIsNone(seen.bound("stack_main"), seen.out)
        self.assertEqual(seen.numbers["stack_peak"], seen.detail["stacks"][0]["peak"])
        return {(stack["process"], stack["thread"], stack["order"]): stack["peak"]
                for stack in seen.detail["stacks"]}

    def assert_holds(self, peak: int, size: int, most_beside: int = 1000) -> None:
        self.assertIn(peak - size, range(-128, most_beside))  # x86 leaves 128 to the red zone

    def test_each_thread_has_its_own_peak(self) -> None:
        for target in LINUX:
            with self.subTest(target=target):
                peaks = self.peaks(target, "threads")
                self.assertEqual(len(peaks), 3)
                smaller, larger = sorted([peaks[1, 2, 1], peaks[1, 3, 1]])
                self.assert_holds(smaller, 20000)
                self.assert_holds(larger, 50000)

    def test_a_handler_adds_to_the_stack_that_it_runs_on(self) -> None:
        for target in LINUX:
            with self.subTest(target=target):
                [peak] = self.peaks(target, "signal").values()
                self.assert_holds(peak, 30200, 8000)  # with the kernel's frame
                for scenario in ["altstack", "context"]:
                    peaks = self.peaks(target, scenario)
                    self.assertEqual(len(peaks), 2)
                    self.assertLess(peaks[1, 1, 1], 20000)
                    self.assert_holds(peaks[1, 1, 2], 30000)

    def test_a_thread_that_is_left_in_an_unseen_frame_makes_a_lower_bound(self) -> None:
        seen = emulated(build("linux.cpp", "x86_64", "-O2"), "running")
        self.assertEqual(seen.bound("stack_peak"), "lower")
        [thread] = [stack for stack in seen.detail["stacks"] if stack["thread"] == 2]
        self.assertIn("grow_and_spin", thread["unresolved"]["function"])
        self.assertIsNone(seen.bound("stack_main"))

    def test_a_child_is_followed_apart(self) -> None:
        peaks = self.peaks("armv7", "fork")
        self.assertLess(peaks[1, 1, 1], 20000)
        self.assert_holds(peaks[2, 1, 1], 40000)

    def test_an_exception_leaves_no_frame_behind(self) -> None:
        for target in LINUX:
            with self.subTest(target=target):
                seen = observe(build("linux.cpp", target, "-O2"), "throw")
                [main, held] = frames_of(seen.detail["in_main"])
                self.assertIn(main[0], ["main", "main.cold"])
                self.assert_holds(held[1], 60000)


if __name__ == "__main__":
    unittest.main()
