"""Memory that malloc does not give out, and memory that the libraries keep for themselves."""

import re
import unittest

from tests.support.memory import build, observe
from tests.support.process import run

BUILDS = [("aarch64", "-static"), ("armv7", "-pie"), ("riscv64", "-static")]


class HiddenHeaps(unittest.TestCase):
    def test_what_a_program_maps_is_counted_and_bounds_its_heap(self) -> None:
        for target, linking in BUILDS:
            with self.subTest(target=target):
                program = build("hidden.cpp", target, "-O1", linking)
                idle = observe(program)
                self.assertEqual([idle.bound("heap_peak"), idle.warnings], [None, ""])
                for scenario, growth in (("mmap", 11 << 20), ("sbrk", 5000), ("stacks", 7 << 20),
                                         ("shmat", 6 << 20), ("files", 15 << 20)):
                    seen = observe(program, scenario)
                    self.assertEqual(seen.numbers["mapped_peak"] - idle.numbers["mapped_peak"],
                                     growth)
                    self.assertEqual([seen.bound("heap_peak"), seen.bound("mapped_peak")],
                                     ["lower", None])
                    self.assertIn("limit mapped_peak", seen.run["notes"]["memory.heap_peak"])

    def test_the_stacks_of_threads_are_left_out(self) -> None:
        for target, linking in BUILDS:
            with self.subTest(target=target):
                program = build("hidden.cpp", target, "-O1", linking)
                seen = observe(program, "threads")
                self.assertEqual([seen.numbers["mapped_peak"] >> 20, seen.bound("heap_peak")],
                                 [0, None])
                self.assertEqual(observe(program, "both").numbers["mapped_peak"] >> 20, 7)

    def test_an_operator_new_without_malloc_bounds_the_heap(self) -> None:
        usual = observe(build("hidden.cpp", "armv7", "-O1", "-pie"), "new")
        self.assertEqual([usual.numbers["heap_unfreed"], usual.bound("heap_peak")], [1000, None])
        own = build("hidden.cpp", "armv7", "-O1", "-DOWN_NEW")
        self.assertEqual(observe(own, "new").bound("heap_peak"), "lower")
        self.assertIn("'operator new' gave out", observe(own, "new").warnings)
        self.assertIsNone(observe(own).bound("heap_peak"))

    def test_what_libraries_keep_is_no_leak(self) -> None:
        for target, linking in BUILDS:
            with self.subTest(target=target):
                seen = observe(build("hidden.cpp", target, "-O1", linking), "libraries")
                self.assertEqual([seen.numbers["heap_unfreed"], seen.bound("heap_unfreed")],
                                 [33 + 5, None])

    def test_valgrind_agrees_with_and_without_its_freeing(self) -> None:
        program = build("hidden.cpp", "x86_64", "-O1", "-pie")
        seen = observe(program, "libraries").numbers
        for frees, expected in (("yes", seen["heap_unfreed"]),
                                ("no", seen["heap_unfreed"] + seen["heap_kept"])):
            report = run("valgrind", f"--run-libc-freeres={frees}", f"--run-cxx-freeres={frees}",
                         program, "libraries").stderr
            self.assertEqual(re.findall(r"in use at exit: ([\d,]+)", report), [f"{expected:,}"])


if __name__ == "__main__":
    unittest.main()
