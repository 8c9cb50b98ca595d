"""Memory that Linux refuses, and memory that QEMU cannot give as Linux does."""

import json
import subprocess
import unittest
from pathlib import Path

from following import HARNESS, Followed, build, new_folder, observe

TARGETS = ["aarch64", "armv7", "riscv64"]
MEBIBYTE = 1 << 20


def program(target: str) -> Path:
    return build("limits.c", target, "-O1", "-static")


def limited(limit: str, command: str, *arguments: str | Path) -> Followed:
    saved = new_folder() / "result.json"
    options = ["--no-static"] if command == "memory" else ["--backend", "qemu"]
    done = subprocess.run(["prlimit", limit, HARNESS, command, *options, "--timeout", "60",
                           "--save", saved, *arguments], capture_output=True, text=True,
                          check=False, timeout=100)
    run = json.loads(saved.read_text())["runs"][0] if saved.exists() else {}
    return Followed(done.returncode, done.stdout, done.stderr, run)


class Limits(unittest.TestCase):
    def test_a_refusal_makes_any_run_incomplete(self) -> None:
        for target in TARGETS:
            for call in "mmap", "sbrk":
                with self.subTest(target=target, call=call):
                    seen = limited("--core=0", "stat", program(target), call)
                    self.assertEqual([seen.status, seen.run["complete"]], [0, False])
                    self.assertIn(f"1 call of {call} failed", seen.warnings)

    def test_the_native_backend_sees_a_refusal_too(self) -> None:
        done = subprocess.run([HARNESS, "stat", "--backend", "native", program("x86_64"), "mmap"],
                              capture_output=True, text=True, check=True)
        self.assertIn("1 call of mmap failed", done.stderr)

    def test_a_program_may_settle_for_a_smaller_reservation(self) -> None:
        for target in TARGETS:
            self.assertTrue(limited("--core=0", "stat", program(target), "settle").run["complete"])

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
