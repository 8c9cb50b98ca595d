"""Unmodified Google Benchmark programs, in stat, profile and compare."""

import json
import shutil
import unittest
from pathlib import Path

from tests.commands.compare.compare_case import CompareTest, instructions
from tests.support.compiler import build
from tests.support.paths import ROOT
from tests.support.results import Json, Result, named
from tests.support.targets import HOST, LINUX

SOURCE = ROOT / "tests/programs/suite.cpp"
STAND_IN = ROOT / "tests/programs/suite_stand_in.cpp"
OLD = build(SOURCE, HOST, "-O2", "-lbenchmark", name="old")
NEW = build(SOURCE, HOST, "-O2", "-DEXTRA=1", "-lbenchmark", name="new")
FEW = "--benchmark_filter=-many|slow"
QUICK = ("--no-models", "-r", "0")

# Calls, iterations, the no-ops of an iteration, and the most that its loop and pauses add to them.
KNOWN = {
    "ranged/iterations:1000": (1, 1000, 100, 3),
    "repeated/iterations:1000/repeats:3": (3, 3000, 100, 3),
    "threads/iterations:1000/threads:3": (3, 3000, 100, 3),
    "set up/iterations:1000/threads:2": (2, 2000, 100, 3),
    "keeps_running/iterations:1000": (1, 1000, 200, 8),
    "batches/iterations:1000": (1, 1200, 100, 1),
    "pauses/iterations:100": (1, 100, 1000, 20),
    "Fixture/method/x:1/y:2/iterations:1000": (1, 1000, 300, 3),
    "generic<400>/iterations:1000": (1, 1000, 400, 3),
}


def per_item(region: Json, event: str = "instructions") -> float:
    return float(region["counters"][event]["value"] / region["items"])


def figures(run: Json) -> dict[str, tuple[int, int]]:
    return {region["name"]: (region["items"], instructions(region)) for region in run["regions"]}


class Regions(CompareTest):
    def assert_known(self, run: Json) -> None:
        for name, (calls, items, nops, loop) in KNOWN.items():
            region = named(run["regions"], name)
            self.assertEqual((region["calls"], region["items"]), (calls, items), name)
            self.assertAlmostEqual(instructions(region) / items, nops + loop / 2, None, name,
                                   loop / 2)

    def test_every_engine_counts_the_timed_part_alone(self) -> None:
        counts = []
        for backend in ["qemu", "qemu-log", *(["native"] if HOST == "x86_64" else [])]:
            with self.subTest(backend):
                run = Result.of("stat", "--backend", backend, "-e", "instructions",
                                "--iterations", "1000", OLD, FEW).run
                self.assert_known(run)
                counts.append(figures(run))
        self.assertEqual(counts, counts[:1] * len(counts))

    def test_models_and_profiles_have_the_same_regions(self) -> None:
        modelled = Result.of("stat", "--backend", "qemu", "-e", "instructions,cycles",
                             "--iterations", "1000", OLD, FEW).run
        self.assert_known(modelled)
        cycles = named(modelled["regions"], "pauses/iterations:100")["counters"]["cycles"]
        self.assertEqual(cycles["source"], "modelled")
        self.assertLess(cycles["value"], 100 * 20000 / 8)  # what the pauses would take at least
        profiled = Result.of("profile", "--iterations", "1000", OLD, FEW)
        self.assert_known(profiled.run)
        self.assertNotIn(str(self.temporary), profiled.path.read_text())

    def test_names_and_iterations_are_those_of_the_librarys_own_report(self) -> None:
        report = self.folder / "report.json"
        run = Result.of("stat", "--backend", "qemu", "-e", "instructions", "--iterations", "7",
                        "--iterations", "many/3=20", OLD, "--benchmark_filter=-slow|namesake",
                        f"--benchmark_out={report}").run
        reported: dict[str, int] = {}
        for row in json.loads(report.read_text())["benchmarks"]:
            if row["run_type"] == "iteration":
                reported[row["name"]] = reported.get(row["name"], 0) + row["iterations"]
        self.assertEqual({name: items for name, (items, _) in figures(run).items()}, reported)
        self.assertEqual([reported[name] for name in ("many/2", "many/3", "fails/iterations:1000")],
                         [7, 20, 7])

    def test_benchmarks_of_one_name_are_numbered_as_they_were_registered(self) -> None:
        for order in "false", "true", "true":
            run = Result.of("stat", "--backend", "qemu", "-e", "instructions", "--iterations",
                            "100", OLD, "--benchmark_filter=namesake", "--benchmark_repetitions=2",
                            f"--benchmark_enable_random_interleaving={order}").run
            self.assertEqual(len(run["regions"]), 3)
            for name, nops in ("namesake", 5000), ("namesake#2", 600), ("namesake#3", 70):
                self.assertAlmostEqual(per_item(named(run["regions"], name)), nops + 2, delta=2)

    def test_the_library_chooses_the_iterations_unless_they_are_fixed(self) -> None:
        run = Result.of("stat", "--backend", "qemu", "-e", "instructions", OLD,
                        "--benchmark_filter=^by", "--benchmark_min_time=0.01").run
        [region] = run["regions"]
        self.assertGreater(region["calls"], 1)
        self.assertAlmostEqual(per_item(region), 102, delta=1)

    def test_the_real_cpu_leaves_out_the_pauses_too(self) -> None:
        run = Result.of("stat", "--backend", "perf", "-e", "duration_time", "--iterations", "2000",
                        OLD, "--benchmark_filter=paused by").run
        [region] = run["regions"]
        self.assertEqual(region["items"], 2000)
        self.assertEqual(region["counters"]["duration_time"]["source"], "measured")
        self.assertLess(region["counters"]["duration_time"]["value"],
                        run["counters"]["duration_time"]["value"])

    def test_the_events_of_counted_are_saved(self) -> None:
        program = build(ROOT / "tests/runtime/linux/programs/benchmarks.cpp", HOST, "-O2",
                        ROOT / "harness/harness.cpp", "-lbenchmark")
        run = Result.of("stat", "--backend", "perf", "-e", "page-faults,duration_time", program,
                        "--benchmark_filter=faults_(many|paused)").run
        if run["counters"]["page-faults"]["value"] is None:
            self.skipTest("the kernel refuses perf_event")
        # Each iteration touches five new pages, and more in its pause.
        for region in run["regions"]:
            self.assertAlmostEqual(per_item(region, "page-faults"), 5, delta=0.1)
        many = named(run["regions"], "faults_many/iterations:200/threads:2")
        self.assertEqual(per_item(many, "minor-faults"), 5)


class Gate(CompareTest):
    def test_one_more_instruction_in_one_of_a_hundred_benchmarks_fails(self) -> None:
        done = self.compare(OLD, NEW, "--limit", "instructions=+1%", status=1)
        verdict = done.out[done.out.index("Gate failed"):]
        self.assertIn("1 of 118 checks", verdict)
        self.assertIn("many/57", verdict)
        self.assertIn("changed_callee", verdict)
        old, new = map(figures, done.runs.values())
        self.assertEqual(new["many/57"][1] - old["many/57"][1], old["many/57"][0])
        self.assertEqual([name for name in old if old[name] != new[name]], ["many/57"])
        # A million instructions hold 10,000 iterations of 25, and the first is not among them.
        self.assertEqual((old["many/57"][0], old["ranged/iterations:1000"][0]), (10000, 1000))
        self.assertLess(old["lazy"][1] / old["lazy"][0], 60)

    def test_a_program_never_fails_against_itself(self) -> None:
        first, second = (self.compare(OLD, OLD, *QUICK, "--limit", "instructions=+0%")
                         for _ in range(2))
        counts = [figures(run) for done in (first, second) for run in done.runs.values()]
        self.assertEqual(counts, counts[:1] * 4)

    def test_the_new_side_takes_the_iterations_of_a_saved_baseline(self) -> None:
        self.compare(OLD, *QUICK, "--iterations", "30", "--", "--benchmark_filter=many")
        (self.folder / "saved.json").rename(self.folder / "base.json")
        done = self.compare("base.json", NEW, *QUICK, "--limit", "instructions=+1%", "--",
                            "--benchmark_filter=many", status=1)
        self.assertEqual({items for run in done.runs.values()
                          for items, _ in figures(run).values()}, {30})
        self.assertIn("changed_callee", done.out)

    def test_so_it_does_if_the_baseline_is_a_table_or_went_by_the_clock(self) -> None:
        words = ("--benchmark_filter=^by", "--benchmark_min_time=0.001")
        self.harness("compare", OLD, *QUICK, "--iterations", "30", "-o", "base.csv", "--", *words)
        clocked = Result.of("stat", "--backend", "qemu", "-e", "instructions", OLD, *words)
        for baseline, items in ("base.csv", 30), (clocked.path, clocked.run["regions"][0]["items"]):
            done = self.compare(baseline, OLD, *QUICK, "--limit", "instructions=+1%", "--", *words)
            self.assertEqual(list(done.runs.values())[-1]["regions"][0]["items"], items)

    def test_a_suite_that_another_program_starts_is_not_judged_by_its_total(self) -> None:
        script = self.folder / self.write("run", f'#!/bin/sh\nexec "{OLD}" "$@"\n')
        script.chmod(0o755)
        for command in [script], ["env", "A=1", OLD]:
            saved = Result.of("stat", "--backend", "perf", "-e", "duration_time", *command,
                              "--benchmark_filter=ranged").path
            done = self.compare(saved, "--limit", "time=100s", status=2)
            self.assertIn("uses Google Benchmark", done.out)
        saved = Result.of("stat", "--backend", "perf", "-e", "duration_time", "cksum", OLD).path
        self.compare(saved, "--limit", "time=100s")

    def test_a_benchmark_with_an_error_is_never_a_pass(self) -> None:
        for when, message in (("before", "too early"), ("-", "half-way"), ("after", "wrong result"),
                              ("exit", "ended with status 3")):
            with self.subTest(when):
                done = self.compare(OLD, OLD, *QUICK, "--env", f"FAIL={when}", "--limit",
                                    "instructions=+1%", "--", "--benchmark_filter=fails|lazy",
                                    status=2)
                self.assertIn(message, done.out)

    def test_a_filter_that_matches_nothing_is_no_pass(self) -> None:
        done = self.compare(OLD, NEW, *QUICK, "--limit", "instructions=+1%", "--",
                            "--benchmark_filter=nothing", status=2)
        self.assertRegex(done.out, "cannot judge: .*any benchmark; check .* filter")

    def test_misplaced_options_are_refused_before_anything_runs(self) -> None:
        self.assertIn("after --", self.compare(OLD, "--benchmark_filter=sum", status=2).err)
        self.assertIn("-o is given twice",
                      self.compare(OLD, "-o", "a.md", "-o", "a.html", status=2).err)

    def test_iterations_need_a_suite(self) -> None:
        done = self.harness("stat", "--iterations", "5", "true", status=125)
        self.assertIn("for a Google Benchmark program", done.stderr)
        for text in "0", "=5", "many", "a=1e3":
            self.assertIn("--iterations", self.harness("stat", "--iterations", text, OLD,
                                                       status=None).stderr)


class Linking(CompareTest):
    def region_of(self, program: Path | str, *arguments: str) -> Json:
        [region] = Result.of("stat", "--backend", "qemu", "-e", "instructions", "--iterations",
                             "100", self.folder / program, *arguments).run["regions"]
        return dict(region)

    def test_a_static_library_on_every_target(self) -> None:
        cases = [(target, "-static") for target in LINUX]
        for target, flag in [*cases, (HOST, "-pie"), ("armv7", "-marm")]:
            with self.subTest(f"{target} {flag}"):
                region = self.region_of(build(STAND_IN, target, "-O2", flag))
                self.assertEqual((region["name"], region["items"]),
                                 ("stand-in/a name too long for a short string", 100))
                self.assertAlmostEqual(per_item(region), 300 + 16, delta=12)

    def test_a_pause_that_was_inlined_gives_no_number(self) -> None:
        region = self.region_of(build(STAND_IN, HOST, "-O2", "-pie"), "inlines")
        self.assertIsNone(region["counters"]["instructions"]["value"])
        self.assertIn("pauses", region["counters"]["instructions"]["reason"])

    def test_a_skipped_benchmark_is_left_out(self) -> None:
        done = Result.of("stat", "--backend", "qemu", build(STAND_IN, HOST, "-O2", "-pie"), "skips")
        self.assertNotIn("regions", done.run)
        self.assertIn("was skipped: 'not today'", done.warnings)

    def test_a_stripped_suite_cannot_be_judged(self) -> None:
        program = build(STAND_IN, HOST, "-O2", "-s")
        done = self.compare(program, program, "--limit", "instructions=+1%", status=2)
        self.assertIn("measure it before it is stripped", done.out)

    def test_a_stripped_program_with_the_shared_library_in_its_rpath(self) -> None:
        library = Path(self.tool("g++", "-print-file-name=libbenchmark.so").strip())
        soname = self.tool("objdump", "-p", library).split("SONAME")[1].split()[0]
        (self.folder / "lib").mkdir()
        shutil.copy(library, self.folder / "lib" / soname)
        shutil.copy(build(SOURCE, HOST, "-O2", "-lbenchmark", "-s",
                          "-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib"), self.folder / "suite")
        self.assertAlmostEqual(per_item(self.region_of("suite", "--benchmark_filter=ranged")), 102,
                               delta=1)


if __name__ == "__main__":
    unittest.main()
