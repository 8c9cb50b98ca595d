"""Programs that choose their amount of work by the clock."""

import unittest
from pathlib import Path

from tests.commands.compare.compare_case import EMPTY, CompareTest, instructions
from tests.support.compiler import build, compile_object
from tests.support.paths import HARNESS, new_file, programs_beside
from tests.support.process import Word
from tests.support.results import Result, named
from tests.support.targets import HOST

PROGRAMS = programs_beside(__file__)
BENCHMARKING = "-DCATCH_CONFIG_ENABLE_BENCHMARKING"
ENGINES = ("native", "qemu") if HOST == "x86_64" else ("qemu",)
MAIN = new_file("main.cpp", EMPTY)


def catch2(*flags: str) -> Path:
    main = compile_object(f"g++ {BENCHMARKING}", PROGRAMS / "catch2_main.cpp")
    return build(PROGRAMS / "catch2_suite.cpp", HOST, "-O1", BENCHMARKING, *flags, main)


def clocked() -> Path:
    return build(MAIN, HOST, PROGRAMS / "clocked.cpp", "-s")


def framework_of(*command: Word) -> str | None:
    run = Result.of("stat", "-e", "instructions", *command).run
    framework: str | None = run["engine"].get("framework")
    assert framework is None or run["may_vary"]
    return framework


class Frameworks(CompareTest):
    def test_catch2_is_one_only_with_benchmarks(self) -> None:
        self.assertEqual(framework_of(catch2("-DEXTRA=0", "-s"), "--list-tags", "none"), "Catch2")
        self.assertIsNone(framework_of(catch2()))

    def test_in_a_library(self) -> None:
        library = build(PROGRAMS / "clocked.cpp", HOST, "-shared", "-fPIC", "-s", name="lib.so")
        self.assertEqual(framework_of(build(MAIN, HOST, "-Wl,--no-as-needed", library)),
                         "nanobench")

    def test_behind_a_script(self) -> None:
        program = clocked()
        for engine in ENGINES:
            self.assertEqual(framework_of("--backend", engine, "sh", "-c",
                                          f"cd {program.parent}; ./{program.name}; true"),
                             "nanobench")
            self.assertIsNone(framework_of("--backend", engine, "sh", "-c", f"test -x {program}"))

    def test_harness_is_none(self) -> None:
        self.assertIsNone(framework_of(HARNESS, "--version"))

    def test_its_total_passes_no_gate_in_any_format(self) -> None:
        for name, *options in (("a.json", "--save"), ("a.csv", "-o"), ("x.txt", "-x,", "-o"),
                               ("j.txt", "-j", "-o")):
            with self.subTest(name):
                self.harness("stat", "-e", "instructions", *options, name, clocked())
                done = self.compare(name, name, "--limit", "instructions=+1%", status=2)
                self.assertIn("nanobench", done.out + done.err)

    def test_each_benchmark_of_catch2_is_gated(self) -> None:
        old, new = (catch2("-DCOUNTED", "-DHARNESS_MARKERS_ONLY", f"-DEXTRA={extra}")
                    for extra in (0, 1))
        options = ("--no-models", "-r", "0", "--limit", "instructions@*=+0%")
        self.compare(old, old, *options)
        before, after = (run["regions"] for run in
                         self.compare(old, new, *options, status=1).runs.values())
        for name, work, growth in (("loops/short", 21, 100), ("loops/long", 201, 0)):
            region = named(before, name)
            self.assertEqual((region["calls"], region["items"]), (1, 100))
            # The loop of iterations has a few instructions of its own.
            self.assertIn(instructions(region) // 100 - work, range(6))
            self.assertEqual(instructions(named(after, name)) - instructions(region), growth)


if __name__ == "__main__":
    unittest.main()
