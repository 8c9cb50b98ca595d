"""A run that outgrew its memory is incomplete, so that no limit passes on it."""

import unittest
from pathlib import Path

from tests.support.memory import PROGRAMS, build, observe
from tests.support.paths import new_path
from tests.support.process import harness, run
from tests.support.results import read_runs


def program(target: str, *flags: str) -> Path:
    return build("running_out.c", target, "-O1", *flags)


def without_symbols(image: Path, *names: str) -> Path:
    """As from a linker script that reserves nothing."""
    copy = new_path("image")
    run("arm-none-eabi-objcopy", "--wildcard", *(f"-N{name}" for name in names),
        "--rename-section=.stack=.one", "--rename-section=.heap=.two", image, copy)
    return copy


class RunningOut(unittest.TestCase):
    def test_stat_saves_that_firmware_was_refused_memory(self) -> None:
        saved = new_path("result.json")
        for target in "cortex-m0", "cortex-a9", "cortex-a53":
            for scenario, call in ("malloc", "sbrk"), ("sbrk", "sbrk"), ("rtos", "pvPortMalloc"):
                with self.subTest(target=target, scenario=scenario):
                    done = harness("stat", "--save", saved, program(target), scenario, status=None)
                    self.assertIn(f"1 call of {call} failed", done.stderr)
                    gate = harness("compare", saved, "--limit", "instructions=1000000000",
                                   status=None)
                    self.assertEqual([done.returncode, gate.returncode], [0, 2])

    def test_a_refusal_that_malloc_does_without_is_no_failure(self) -> None:
        # newlib asks again, to round the heap up to a page.
        saved = new_path("result.json")
        harness("stat", "--save", saved, program("cortex-m4", "-Wl,--defsym=__heap_size=256"),
                "little")
        self.assertTrue(read_runs(saved)[0]["complete"])

    def test_compare_passes_no_limit(self) -> None:
        for scenario, status in ("little", 0), ("malloc", 2), ("stack", 2):
            with self.subTest(scenario):
                done = harness("compare", PROGRAMS / "running_out.c", "--target", "cortex-m4",
                               "--no-models", "--flags", "-Wl,--defsym=__stack_size=1024",
                               "--limit", "instructions=1000000000", "--", scenario, status=None)
                self.assertEqual(done.returncode, status, done.stdout + done.stderr)

    def test_a_stack_that_leaves_its_array_or_block(self) -> None:
        for image in program("cortex-m4"), program("armv7", "-static"):
            for scenario in "array", "block", "reused":
                with self.subTest(image=image, scenario=scenario):
                    seen = observe(image, scenario)
                    self.assertFalse(seen.run["complete"])
                    self.assertRegex(seen.warnings, "ran out of stack at .* it had 1,024 bytes")
            self.assertTrue(observe(image, "fits").run["complete"])

    def test_the_heap_of_freertos_is_followed_unasked(self) -> None:
        seen = observe(program("cortex-m4"), "task")
        self.assertEqual([seen.numbers["pool_peak"], seen.bound("heap_peak")], [512, "lower"])
        self.assertIn("it had 512 bytes", seen.warnings)

    def test_malloc_beside_freertos_stays_exact(self) -> None:
        seen = observe(program("cortex-m4"), "both")
        self.assertEqual([seen.numbers["heap_peak"], seen.numbers["pool_peak"],
                          seen.bound("heap_peak")], [100, 512, None])

    def test_the_minimums_of_stm32_may_be_outgrown(self) -> None:
        def image(*flags: str) -> Path:
            bare = without_symbols(program("cortex-m4", *flags), "__stack_*", "__heap_*")
            run("arm-none-eabi-objcopy", "--rename-section=.one=._user_heap_stack",
                "--add-symbol=_Min_Stack_Size=1024", "--add-symbol=_Min_Heap_Size=64", bare)
            return bare

        for scenario, symbol in ("little", "_Min_Heap_Size"), ("stack", "_Min_Stack_Size"):
            with self.subTest(scenario):
                seen = observe(image(), scenario)
                self.assertTrue(seen.run["complete"])
                self.assertIn(f"({symbol}); raise that to", seen.warnings)
        seen = observe(image("-Wl,--defsym=__stack_size=1536"), "stack")
        self.assertFalse(seen.run["complete"])

    def test_a_stack_with_nothing_reserved(self) -> None:
        image = without_symbols(program("cortex-m4", "-Wl,--defsym=__stack_size=1024"),
                                "__stack_*", "__heap_*")
        seen = observe(image, "stack")
        self.assertNotIn("stack_reserved", seen.numbers)
        self.assertFalse(seen.run["complete"])
        self.assertTrue(observe(image).run["complete"])

    def test_a_request_that_no_machine_could_grant_is_no_shortage(self) -> None:
        for target in "cortex-m4", "cortex-a53":
            with self.subTest(target=target):
                self.assertTrue(observe(program(target), "impossible").run["complete"])


if __name__ == "__main__":
    unittest.main()
