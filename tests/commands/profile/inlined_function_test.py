"""Where DWARF cannot tell what an inlined function ran, no limit passes on its figures."""

import unittest
from pathlib import Path

from tests.support.paths import new_file, new_path, write_file
from tests.support.process import Word, harness, run
from tests.support.profiles import build, profile
from tests.support.results import Json, Result

WORK = """
volatile int state, one = 1, zero, turns = 1000;
__attribute__((noinline)) int work(int n) { for (volatile int i = 0; i < n; i++) {} return n; }
"""
EQUAL_ENDINGS = WORK + """
static inline void ack(int n) { one = 1; state = 1; work(n); state = 0; }
static inline void nak(int n) { zero = 0; state = 2; work(n); state = 0; }
__attribute__((noinline)) void reply(int ok, int n) { if (ok) ack(n); else nak(n); }
int main(void) { reply(one, turns); reply(zero, turns); return 0; }
"""
EQUAL_BODIES = WORK + """
static inline int ack(int n) { return work(n + 7) + 3; }
static inline int nak(int n) { return work(n + 7) + 3; }
__attribute__((noinline)) int reply(int ok, int n) { if (ok) return ack(n); else return nak(n); }
int main(void) { reply(one, turns); reply(zero, turns); return 0; }
"""
UNLIKE_BODIES = WORK + """
static inline void ack(int n) { state = 1; work(n); state = 4; state = 5; }
static inline void nak(int n) { for (int i = 0; i < n; i++) state = i; }
__attribute__((noinline)) void reply(int ok, int n) { if (ok) ack(n); nak(n); }
int main(void) { reply(one, turns); reply(zero, turns); return 0; }
"""
VECTORISED = """
static inline int square(int x) { return x * x + 1; }
int values[1000];
int main(void) { for (int i = 0; i < 1000; i++) values[i] = square(values[i]); return 0; }
"""
FIR = """
namespace dsp {
template <class T> inline void fir(T n) { for (volatile T i = 0; i < n; i = i + 1) {} }
}
"""
POINTER = "void (*volatile pointer)(int) = dsp::fir<int>;\n"


def compiled(*command: Word) -> Path:
    result = new_path("program")
    run(*command, "-o", result)
    return result


def measured(program: Path, function: str) -> tuple[Path, Json, str]:
    """The result file, its run and the report."""
    result = Result.of("stat", "--function", function, program)
    return result.path, result.run, result.err


class InlinedFunction(unittest.TestCase):
    def assert_approximate(self, program: Path, function: str, cause: str) -> None:
        path, run, report = measured(program, function)
        self.assertEqual(run["bounds"]["counters.instructions"], "approximate")
        self.assertRegex(report, f"note: instructions.*{cause}")
        harness("compare", path, "--limit", "instructions=1000000", status=2)

    def test_copies_with_a_merged_ending_are_approximate(self) -> None:
        source = new_file("merged.c", EQUAL_ENDINGS)
        programs = {target: build(source, target, "-Os", "-g")
                    for target in ("x86_64", "aarch64", "riscv64")}
        programs["clang"] = compiled("clang", "-Os", "-g", source)
        for name, program in programs.items():
            for function in ("ack", "nak"):
                with self.subTest(name, function=function):
                    self.assert_approximate(program, function, "merged")

    def test_so_are_copies_that_were_merged_whole(self) -> None:
        program = build(new_file("merged.c", EQUAL_BODIES), "x86_64", "-O2", "-g")
        for function in ("ack", "nak"):
            self.assert_approximate(program, function, "merged")

    def test_copies_that_follow_one_another_stay_exact(self) -> None:
        source = new_file("apart.c", UNLIKE_BODIES)
        for target in ("x86_64", "aarch64", "armv7", "riscv64"):
            program = build(source, target, "-Os", "-g")
            for function in ("ack", "nak"):
                with self.subTest(target, function=function):
                    path, _, _ = measured(program, function)
                    harness("compare", path, "--limit", "instructions=1000000")

    def test_inlined_calls_are_approximate_in_every_format(self) -> None:
        program = build(new_file("squares.c", VECTORISED), "x86_64", "-O3", "-g")
        saved, _, report = measured(program, "square")
        self.assertRegex(report, r"calls +approximate")
        files = [saved, new_file("table.csv", harness("compare", saved, "--format", "csv").stdout)]
        for option in ("-x,", "-j"):
            files.append(new_path("rows"))
            harness("stat", "--function", "square", "-r", "2", option, "-o", files[-1], program)
        for index, file in enumerate(files):
            with self.subTest(index):
                harness("compare", file, "--limit", "calls=500", status=2)
                harness("compare", file, "--limit", "instructions=100000")

    def test_line_tables_alone_do_not_tell_whose_a_copy_is(self) -> None:
        main = "int main() { pointer(10); dsp::fir(1000); }\n"
        program = compiled("clang++", "-O2", "-gline-tables-only",
                           new_file("main.cpp", FIR + POINTER + main))
        for function in ("dsp::fir", "fir"):
            self.assert_approximate(program, function, "namespace")
        seen = profile(program)
        harness("compare", seen.path, "--limit", "instructions@main=1000000")
        partial = harness("compare", seen.path, "--limit",
                          "instructions@void dsp::fir<int>(int)=1000", status=2)
        self.assertIn("bound", partial.stdout + partial.stderr)

    def test_a_source_without_dwarf_is_named(self) -> None:
        folder = new_file("fir.hpp", FIR).parent
        include = '#include "fir.hpp"\n'
        other = write_file(folder / "other.cpp", include + "void other() { dsp::fir(1000); }\n")
        main = write_file(folder / "main.cpp", include + POINTER +
                          "void other();\nint main() { pointer(10); other(); }\n")
        for compiler in ("g++", "clang++"):
            plain = compiled(compiler, "-O2", "-c", other)
            _, _, report = measured(compiled(compiler, "-O2", "-g", main, plain), "dsp::fir")
            self.assertIn("no DWARF for 'other.cpp'", report)
            _, _, report = measured(compiled(compiler, "-O2", "-g", main, other), "dsp::fir")
            self.assertNotIn("DWARF", report)


if __name__ == "__main__":
    unittest.main()
