"""The gate on real programs: what its files keep, and how it measures the new side."""

import csv
import io
import json
import unittest

from tests.commands.compare.compare_case import ECHO, EMPTY, CompareTest
from tests.support.paths import HARNESS
from tests.support.process import Done, run
from tests.support.results import Json
from tests.support.targets import HOST

# work() makes argv[1] iterations. Then the program ends as argv[2] says.
WORK = r"""
#include <stdlib.h>
#include <unistd.h>
__attribute__((noinline)) void work(int n) { for (volatile int i = 0; i < n; ++i) {} }
int main(int count, char** words) {
  work(atoi(words[1]));
  char how = count > 2 ? words[2][0] : 0;
  if (how == 'a') abort();
  if (how == 'h') pause();
  return how == 'f';
}
"""

# `run` is 1 in the first run with the file argv[1], then 2, and so on.
COUNTING = r"""
#include <stdio.h>
#include <unistd.h>
int main(int count, char** words) {
  FILE* file = fopen(words[count - 1], "a");
  fputc('x', file);
  long run = ftell(file);
  fclose(file);
  BODY;
}
"""

FORMATS = {"result": ["--save"], "x": ["-x,", "-o"], "semicolons": ["-x;", "-o"],
           "j": ["-j", "-o"], "csv": ["--format", "csv", "-o"]}
GROWTH = ("--limit", "instructions=+1%")


class VerdictsTest(CompareTest):
    def program(self, source: str, name: str = "p", *flags: str) -> str:
        self.tool("gcc", "-O1", "-static", *flags, self.write("p.c", source), "-o", name)
        return "./" + name

    def shell(self, line: str) -> Done:
        return run("bash", "-c", f'harness() {{ "$0" "$@"; }}; {line}', HARNESS, status=None,
                   cwd=self.folder)

    def stat(self, *arguments: str) -> None:
        self.harness("stat", *arguments, status=None)

    def read(self, name: str) -> Json:
        [run] = self.compare(name).runs.values()
        return run

    def test_every_format_keeps_how_the_run_ended_and_what_it_counted(self) -> None:
        program = self.program(WORK)
        usual = ["--backend", "qemu", "-e", "instructions,cache-misses"]
        cases: list[tuple[list[str], list[str], int, str]] = [
            ([], ["9000"], 0, "Gate passed"),
            ([], ["10000"], 1, "Gate failed"),
            ([], ["1", "abort"], 2, "killed by signal 6"),
            ([], ["1", "fail"], 2, "exited with status 1"),
            (["--timeout", "0.3"], ["1", "hang"], 2, "killed by signal 15"),
            (["--function", "work"], ["9000"], 2, "function 'work'"),
            (["--cpu", "Nehalem" if HOST == "x86_64" else "max"], ["9000"], 2, "CPU models"),
            (["--cache", "L1D=64K"], ["9000"], 2, "unlike models")]
        for name, to in FORMATS.items():
            self.stat(*usual, *to, "old", program, "9000")
            for options, arguments, status, words in cases:
                with self.subTest(name, words=words):
                    self.stat(*usual, *options, *to, "new", program, *arguments)
                    done = self.shell("harness compare old new --limit instructions=+1% "
                                      "--limit cache-misses=+50%")
                    self.assertEqual(done.returncode, status, done.stdout + done.stderr)
                    self.assertIn(words, done.stdout)

    def test_every_format_keeps_the_calls_of_a_function(self) -> None:
        program = self.program(WORK)
        for name, to in FORMATS.items():
            self.stat("-e", "branches", "--function", "work", *to, name, program, "1")
            self.compare(name, "--limit", "calls=1")
            self.compare(name, "--limit", "calls=0", status=1)

    def test_standard_error_keeps_the_same_and_stays_plain_in_a_pipe(self) -> None:
        self.program(WORK)
        for form in "-x,", "-j":
            stat = f"harness stat --backend qemu {form} -e instructions ./p"
            self.assertEqual(self.shell(f"{stat} 9").stderr.count("\n"), 1)
            self.shell(f"{stat} 9 2> old; {stat} 1 fail 2>&1 | cat > new")
            self.assertEqual(self.read("old")["backend"], "qemu")
            self.assertIn("exited with status 1", self.compare("old", "new", *GROWTH, status=2).out)
        self.assertEqual(json.loads((self.folder / "old").read_text())["event"], "instructions")

    def test_a_table_reads_back_with_every_quantity_and_as_a_spreadsheet_saves_it(self) -> None:
        source = self.write("r.c", """#include <harness/harness.h>
            int main(void) { HARNESS_BEGIN("=a,b"); HARNESS_END("=a,b"); }""")
        first = self.compare(source, "--opt", "O0,O2", "-r", "2", "--format", "csv").out

        def figures(text: str) -> list[tuple[str, ...]]:
            keys = "run status kind scope quantity value source bound stddev".split()
            return sorted(tuple(row[key] for key in keys)
                          for row in csv.DictReader(io.StringIO(text)))
        self.assertGreater(len(figures(first)), 100)
        heading, *rows = csv.reader(io.StringIO(first))
        sheet = io.StringIO()
        csv.writer(sheet, quoting=csv.QUOTE_ALL).writerows(
            row[::-1] for row in [["Costs"], heading, [""] * 3, *rows[::-1]])
        for text in first, sheet.getvalue():
            again = self.compare(self.write("t.csv", text), "--format", "csv").out
            self.assertEqual(figures(again), figures(first))
        self.assertIn("'#DIV/0!' for its value", self.compare(
            self.write("t.csv", first.replace(",calls,1,", ",calls,#DIV/0!,")), status=2).err)

    def test_the_new_side_is_counted_as_its_baseline_was(self) -> None:
        program = self.program(WORK)
        rigs = [["--backend", "qemu", "--clean-env", "-d", "--cache", "L1D=8K"]]
        if HOST == "x86_64":
            rigs += [["--backend", "native"], ["--cpu", "x86-64-v2"],
                     ["--cpu", "Nehalem", "-d", "--core", "skylake"]]
        for rig in rigs:
            with self.subTest(rig):
                self.stat(*rig, "--save", "old.json", program, "1000000")
                old, new = self.compare("old.json", program, *GROWTH, "-r", "0", "--no-memory",
                                        "--", "1000000").runs.values()
                for key in "name", "cpu", "environment":
                    self.assertEqual(new["engine"][key], old["engine"][key])
                if "-d" in rig:
                    for key in "core", "caches":
                        self.assertEqual(new["counters"]["cycles"]["parameters"][key],
                                         old["counters"]["cycles"]["parameters"][key])
                self.compare("old.json", program, *GROWTH, "-r", "0", "--no-memory", "--",
                             "1020000", status=1)

    def test_the_baselines_engine_is_not_taken_where_no_limit_needs_it(self) -> None:
        program = self.program(EMPTY)
        self.stat("--backend", "perf", "-e", "duration_time", "--save", "perf.json", program)
        self.compare("perf.json", program, "--limit", "time=+9s", "--limit", "instructions=1G")
        self.stat("-e", "instructions,rep-iterations", "--save", "exact.json", program)
        self.compare("exact.json", program, "--limit", "modelled-cycles=1G")
        self.compare("exact.json", program, "--limit", "modelled-cycles=+900%", status=2)

    def test_forgotten_input_and_variables_are_no_gain(self) -> None:
        quick = self.program(ECHO), "--no-models", "--no-memory", "-r", "0"
        for given, words in [(("--input", "p.c"), "0 bytes of standard input"),
                             (("--env", "WORD=secret"), "--env WORD;")]:
            self.compare(*quick, *given, "--format", "csv", "-o", "old.csv")
            self.assertNotIn("secret", (self.folder / "old.csv").read_text())
            self.assertIn(words, self.compare("old.csv", *quick, *GROWTH, status=2).out)
            self.compare("old.csv", *quick, *given, *GROWTH)
        self.shell("harness stat --save old.json ./p <<< words")
        self.assertIn("give both the same", self.compare("old.json", *quick, *GROWTH, status=2).out)

    def test_a_forgotten_target_is_refused(self) -> None:
        quick = self.write("e.c", EMPTY), "--no-models", "--no-memory", "-r", "0"
        self.compare(*quick, "--target", "riscv64", "--format", "csv", "-o", "old.csv")
        self.assertIn("'old.csv' was measured on riscv64",
                      self.compare("old.csv", *quick, *GROWTH, status=2).err)
        self.compare("old.csv", *quick, "--target", "riscv64", *GROWTH)

    def test_noise_gets_more_repeats_and_is_no_pass(self) -> None:
        if self.shell("harness stat --backend perf -e page-faults true").returncode != 0:
            self.skipTest("the kernel refuses perf_event")
        # Runs touch 0 or 400 pages by turns, and those of the new program some more. The interval
        # of the difference is 229 pages wide on each side with 8 runs, and 102 with 32.
        touch = "static volatile char m[999][4096]; for (int i = run % 2 * 400 + N; i--;) *m[i] = 1"
        old, slightly, clearly = (
            self.program(COUNTING, f"p{more}", f"-DBODY={touch}", f"-DN={more}")
            for more in (0, 50, 160))
        for new, status in (slightly, 2), (clearly, 1):
            done = self.compare(old, new, "--backend", "perf", "-e", "page-faults", "-r", "2",
                                "--no-memory", "--limit", "page-faults=+1%", "--", "runs",
                                status=status)
            self.assertEqual([run["repeats"] for run in done.runs.values()], [32, 32])

    def test_runs_of_one_build_that_print_different_output(self) -> None:
        program = self.program(COUNTING, "p", '-DBODY=puts(run == 1 ? "stale" : "fresh")')
        self.assertIn("'stale' (6 bytes) when it was counted, and 'fresh'",
                      self.compare(program, "--limit", "instructions=1G", "--", "a", status=2).out)
        program = self.program(COUNTING, "p", '-DBODY=printf("%ld", run)')
        self.assertIn("its own runs printed different output",
                      self.compare(program, "--limit", "instructions=1G", "--", "b").out)

    def test_a_first_run_that_is_unlike_the_others_is_no_pass(self) -> None:
        program = self.program(COUNTING, "p", "-DBODY=return run == 1")
        self.stat("--warmup", "1", "--save", "s.json", program, "a")
        self.assertIn("a warm-up run exited with status 1",
                      self.compare("s.json", "--limit", "instructions=1G", status=2).out)
        program = self.program(COUNTING, "p", "-DBODY=for (volatile int i = 999999 * !--run; i--;)")
        self.assertIn("far less work",
                      self.compare(program, "--limit", "heap_peak=1M", "--", "b", status=2).out)

    def test_a_coarse_time_in_the_output_is_no_other_work(self) -> None:
        program = self.program(COUNTING, "p", '-DBODY=printf("sum 7 in %d ms, %.1f MB/s", run < 3, '
                               '9.0 / (run < 3))')
        self.compare(program, "--limit", "instructions=1G", "--", "runs")

    def test_every_repeat_reads_what_a_pipe_holds(self) -> None:
        self.program(ECHO)
        numbers = "".join(f"{n}\n" for n in range(1, 40001))
        for backend in "auto", "qemu", "perf":
            done = self.shell(f"seq 40000 | harness stat --backend {backend} -r 2 --warmup 1 ./p")
            self.assertEqual(done.stdout, ("<>" + numbers) * 3, backend)
        self.assertEqual(self.shell("yes | harness stat -r 2 head -n 1").stdout, "y\ny\n")

    def test_a_pipe_that_the_program_does_not_read_is_left_alone(self) -> None:
        self.program(EMPTY)
        for command in "stat -r 3 -o out ./p", "compare ./p -r 1 -o out":
            done = self.shell(f"seq 3 | {{ harness {command} && cat; }}")
            self.assertEqual(done.stdout, "1\n2\n3\n", done.stderr)
            self.assertEqual(self.shell(f"mkfifo f; harness {command} <> f; echo $?").stdout, "0\n")

    def test_compare_does_not_measure_a_program_without_the_input_in_its_pipe(self) -> None:
        self.program(ECHO)
        gate = "harness compare ./p -r 0 --no-memory --limit instructions=1G --save s.json"
        done = self.shell(f"seq 3 | {gate}")
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("--input -", done.stderr)
        self.shell(f"seq 3 | {gate} --input -")
        self.assert_printed(self.read("s.json"), "<>1\n2\n3\n")


if __name__ == "__main__":
    unittest.main()
