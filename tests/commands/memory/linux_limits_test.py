"""Memory that Linux refuses, and memory that QEMU cannot give as Linux does."""

import unittest
from pathlib import Path

from tests.support.memory import MemoryResult, build, observe
from tests.support.paths import HARNESS
from tests.support.process import Word, run

TARGETS = ["aarch64", "armv7", "riscv64"]
MEBIBYTE = 1 << 20
SCARCE = f"--as={16 << 30}"


def program(target: str) -> Path:
    return build("limits.c", target, "-O1", "-static")


def limited(limit: str, command: str, *arguments: Word) -> MemoryResult:
    options = ["--no-static"] if command == "memory" else ["--backend", "qemu"]
    return MemoryResult.of(command, *options, "--timeout", "60", *arguments, status=None,
                           launcher=["prlimit", limit])


class Limits(unittest.TestCase):
    def test_a_refusal_makes_any_run_incomplete(self) -> None:
        for target in TARGETS:
            for call in "mmap", "sbrk":
                with self.subTest(target=target, call=call):
                    seen = limited(SCARCE, "stat", program(target), call)
                    self.assertEqual([seen.status, seen.run["complete"]], [0, False])
                    linux_would_grant = (target, call) == ("armv7", "sbrk")
                    self.assertIn(f"1 call of {call} {'that' if linux_would_grant else 'failed'}",
                                  seen.warnings)

    def test_a_break_that_only_qemu_refuses_is_blamed_on_it(self) -> None:
        run(program("x86_64"), "break")
        for target in TARGETS:
            with self.subTest(target=target):
                seen = limited("--core=0", "stat", program(target), "break")
                is_refused = seen.status != 0
                self.assertNotIn("ran out of memory", seen.warnings)
                self.assertEqual(["emulator is at fault" in seen.warnings, seen.run["complete"]],
                                 [is_refused, not is_refused])

    def test_the_native_backend_sees_a_refusal_too(self) -> None:
        for way, is_refused in ("mmap", True), ("impossible", False):
            done = run("prlimit", "--data=1500000000", HARNESS, "stat", "--backend", "native",
                       program("x86_64"), way)
            self.assertEqual("1 call of mmap failed" in done.stderr, is_refused)

    def test_a_failed_malloc(self) -> None:
        seen = limited(SCARCE, "memory", program("aarch64"), "malloc")
        self.assertEqual([seen.run["complete"], seen.bound("heap_peak")], [False, "lower"])

    def test_a_request_that_no_machine_could_grant_is_no_shortage(self) -> None:
        for target in TARGETS:
            with self.subTest(target=target):
                seen = observe(program(target), "impossible")
                self.assertEqual([seen.run["complete"], seen.bound("heap_peak")], [True, None])

    def test_a_program_may_settle_for_a_smaller_reservation(self) -> None:
        for target in TARGETS:
            self.assertTrue(limited(SCARCE, "stat", program(target), "settle").run["complete"])

    def test_a_huge_reservation_works_or_is_refused_at_once(self) -> None:
        for target in "aarch64", "riscv64":
            with self.subTest(target=target):
                seen = limited("--data=1500000000", "stat", program(target), "reserve", "40")
                if seen.status != 0:  # before QEMU 8
                    [line] = seen.err.splitlines()
                    self.assertEqual(seen.status, 125)
                    self.assertRegex(line, f"reserves {1 << 40:,} bytes.*use QEMU 8")
                seen = limited("--data=1500000000", "stat", program(target), "reserve", "33")
                self.assertEqual(seen.status, 0)

    def test_the_stack_is_as_large_as_its_limit(self) -> None:
        for target in TARGETS:
            with self.subTest(target=target):
                seen = limited("--stack=unlimited:", "memory", program(target), "deep")
                self.assertEqual([seen.status, seen.numbers["stack_peak"] // MEBIBYTE], [0, 20])
                seen = limited(f"--stack={MEBIBYTE}:", "memory", program(target), "megabyte")
                self.assertEqual(seen.status, 139)
                self.assertNotIn("emulator's", seen.warnings)

    def test_a_limit_that_the_program_raises(self) -> None:
        limit = f"--stack={8 * MEBIBYTE}:"
        for target in TARGETS:
            with self.subTest(target=target):
                self.assertEqual(limited(limit, "stat", program(target), "raise-exec").status, 0)
                self.assertRegex(limited(limit, "stat", program(target), "raise").warnings,
                                 "may be the emulator's.* 8,388,608 bytes.*ulimit -s")

    def test_a_wrapped_program_keeps_its_path(self) -> None:
        for target in TARGETS:
            with self.subTest(target=target):
                seen = observe(program(target), "path")
                self.assertEqual(seen.out.splitlines()[0], str(program(target).resolve()))
                self.assertEqual(seen.allocators()["print_own_path"]["bytes"], 100)


if __name__ == "__main__":
    unittest.main()
