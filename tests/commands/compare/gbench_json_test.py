"""Google Benchmark's JSON: reports that the library writes, and those of --format gbench."""

import json
import unittest
from pathlib import Path
from typing import Any

from tests.commands.compare.table_case import (TableTest, exact, measured, modelled, run,
                                               unavailable)
from tests.support.compiler import build, compile_object
from tests.support.paths import RUNTIME
from tests.support.process import run as execute
from tests.support.results import Json
from tests.support.targets import HOST

SOURCE = Path(__file__).resolve().parent / "programs/reported.cpp"
SLOWING = "slowing/iterations:10/repeats:3/manual_time"
TOUCH = "touch/iterations:1000"


def row(name: str = "sum", **more: Any) -> Json:
    return {"name": name, "run_name": name, "run_type": "iteration", "iterations": 1000,
            "real_time": 30.0, "cpu_time": 20.0, "time_unit": "ns"} | more


class JsonTest(TableTest):
    def regions(self, name: str, status: int = 0) -> tuple[Json, dict[str, Json]]:
        self.compare(name, "--save", "again.json", status=status)
        [read] = json.loads((self.folder / "again.json").read_text())["runs"]
        return read, {region["name"]: region for region in read["regions"]}


class FromTheLibrary(JsonTest):
    def suite(self, name: str, pattern: str, *options: str, **variables: str) -> str:
        program = build(SOURCE, HOST, "-O1", compile_object("gcc -g", RUNTIME), "-lbenchmark")
        done = execute(program, f"--benchmark_filter={pattern}", "--benchmark_format=json",
                       *options, status=None, **variables)
        return self.write(name, "starting {\n" + done.stdout)

    def test_repetitions_are_samples_of_totals(self) -> None:
        read, regions = self.regions(self.suite("a.json", "slowing|linear"))
        self.assertEqual(list(regions), [SLOWING, "linear/1/iterations:4/manual_time",
                                         "linear/2/iterations:4/manual_time"])
        self.assertEqual((read["counters"], read["engine"]["framework"]), ({}, "Google Benchmark"))
        time = regions[SLOWING]["counters"]["time"]
        self.assertEqual((time["samples"], time["per_item"], time["stddev"], time["source"]),
                         ([30e6, 40e6, 50e6], 4e6, 10e6, "measured"))
        self.assertEqual(regions[SLOWING]["items"], 10)

    def test_aggregates_alone_give_the_same_cost_and_interval(self) -> None:
        name = self.suite("a.json", "slowing", "--benchmark_report_aggregates_only")
        [time] = [each for each in self.rows(name) if each["quantity"] == "time"]
        self.assertAlmostEqual(float(time["value"]), 4e6)
        self.assertAlmostEqual(float(time["ci95"]) / 1e6, 4.3027 / 3 ** 0.5, places=3)

    def test_the_counters_of_a_counted_loop_are_judged(self) -> None:
        old, new = self.suite("old.json", "touch"), self.suite("new.json", "touch", PAGES="3")
        _, regions = self.regions(old)
        for name, items in (TOUCH, 1000), (TOUCH + "/threads:2", 2000):
            faults = regions[name]["counters"]["page-faults"]
            self.assertEqual((regions[name]["items"], faults["source"]), (items, "measured"))
            self.assertAlmostEqual(faults["per_item"], 2, places=1)
        self.compare(old, new, "--limit", "page-faults=+55%")
        self.compare(old, new, "--limit", "page-faults=+45%", status=1)

    def test_other_counters_are_left_out_unless_they_are_declared(self) -> None:
        read, regions = self.regions(self.suite("a.json", "odd"))
        self.assertEqual(list(regions), ["odd/iterations:10", "odd/iterations:10#2"])
        self.assertEqual(regions["odd/iterations:10"]["threads"], 1)
        self.assertNotIn("probes", regions["odd/iterations:10"]["counters"])
        self.assertIn("left out: 'least', 'probes', 'ratio';", read["warnings"][0])
        _, regions = self.regions(self.suite(
            "b.json", "odd", "--benchmark_context=harness.probes=exact,harness.ratio=exact"))
        counters = regions["odd/iterations:10"]["counters"]
        self.assertEqual((counters["probes"]["value"], counters["probes"]["source"]), (30, "exact"))
        self.assertEqual(counters["ratio"]["source"], "unavailable")

    def test_an_error_or_a_crash_is_never_a_pass(self) -> None:
        for pattern, words in ("failing", "'failing' (no input)"), ("crashing", "is cut short"):
            with self.subTest(pattern):
                name = self.suite("a.json", f"slowing|{pattern}")
                self.assertIn(SLOWING, self.regions(name, status=2)[1])
                done = self.compare(name, name, "--limit", f"time@{SLOWING}=1s",
                                    "--allow-incomplete", status=2)
                self.assertIn(words, done.stdout)


class MadeUp(JsonTest):
    def report(self, name: str, *rows: Json, **context: Any) -> str:
        return self.write(name, json.dumps({"context": context, "benchmarks": rows}))

    def test_two_files_gate_by_the_cost_of_an_iteration(self) -> None:
        def counts(name: str, each: float, iterations: int) -> str:
            return self.report(name, row(instructions=each, iterations=iterations),
                               **{"harness.instructions": "exact"})
        old = counts("old.json", 100, 1000)
        self.compare(old, counts("a.json", 150, 500), "--limit", "instructions=+1%", status=1)
        self.compare(old, counts("b.json", 100, 7000), "--limit", "instructions=+1%")

    def test_noise_asks_for_the_librarys_own_repetitions(self) -> None:
        old, new = (self.report(name, *(row(real_time=time) for time in (10.0, 30.0, 50.0)))
                    for name in ("old.json", "new.json"))
        self.assertIn("raise --benchmark_repetitions,",
                      self.compare(old, new, "--limit", "time=+5%", status=2).stdout)

    def test_sources_and_bounds(self) -> None:
        _, regions = self.regions(self.report(
            "a.json", row(**{"cycles": 5, "cycles.scaled": 1, "instructions": 2.5,
                             "instructions.lower_bound": 1, "LLC-loads.unavailable": 1,
                             "r1a8": 2, "read": 3}),
            row("plain"), harness="counters are per iteration, and measured unless said otherwise",
            **{"harness.instructions": "measured", "harness.branches": "unavailable: none; buy"}))
        counters = regions["sum"]["counters"]
        self.assertEqual({name: (each["value"], each["source"]) for name, each in counters.items()},
                         {"time": (30000, "measured"), "cpu_time": (20000, "measured"),
                          "cycles": (5000, "scaled"), "instructions": (2500, "measured"),
                          "r1a8": (2000, "measured"),
                          "LLC-loads": (None, "unavailable"), "branches": (None, "unavailable")})
        self.assertEqual((counters["branches"]["reason"], counters["branches"]["remedy"]),
                         ("none", "buy"))
        self.assertIn("a bound", self.compare("a.json", "--limit", "instructions@sum=1M",
                                              status=2).stdout)
        self.assertIn("does not report it", self.compare("a.json", "--limit", "cycles=1M",
                                                         status=2).stdout)

    def test_times_under_an_engine_are_unavailable(self) -> None:
        _, regions = self.regions(self.report(
            "a.json", row(instructions=3),
            harness="counters are per iteration, and exact unless said otherwise"))
        counters = regions["sum"]["counters"]
        self.assertEqual([counters[key]["source"] for key in ("time", "cpu_time", "instructions")],
                         ["unavailable", "unavailable", "exact"])

    def test_only_libpfms_spelling_is_taken_for_an_event(self) -> None:
        _, regions = self.regions(self.report("a.json", row(
            **{"CYCLES": 7.5, "perf::BRANCH-MISSES": 1, "instructions": 9, "time_unit": "us"})))
        self.assertEqual({name: each["value"] for name, each in regions["sum"]["counters"].items()},
                         {"time": 30e6, "cpu_time": 20e6, "cycles": 7500, "branch-misses": 1000})

    def test_a_skip_passes_only_if_the_baseline_skipped_it_too(self) -> None:
        ran = self.report("ran.json", row(), row("wide"))
        skipped = self.report("skipped.json", row(), row("wide", skipped=True, iterations=0))
        self.assertIn("skipped: 'wide'", self.compare(skipped, skipped, "--limit=time=+1%").stdout)
        self.assertIn("vanished", self.compare(ran, skipped, "--limit=time=+1%", status=2).stdout)

    def test_a_benchmark_that_has_vanished_keeps_the_figure_of_its_baseline(self) -> None:
        names = [f"kept{index}" for index in range(8)]
        old = self.report("old.json", *map(row, names), row("gone", real_time=123))
        new = self.report("new.json", *map(row, names))
        self.assertRegex(self.compare(old, new).stdout, r"gone +123 ns\S* +vanished")

    def test_times_of_two_kinds_of_cpu_are_not_judged(self) -> None:
        old, new = (self.report(f"{size}.json", row(), caches=[{"size": size}])
                    for size in (32768, 65536))
        self.assertIn("unlike CPU", self.compare(old, new, "--limit=time=+1%", status=2).stdout)

    def test_bad_input(self) -> None:
        for bad, words in [(row(""), "no name"), (row(iterations="many"), "no iterations of 'sum'"),
                           (row(time_unit="h"), "time_unit 'h'")]:
            self.assert_refused(self.report("a.json", bad), words=words)
        self.assert_refused(self.report("a.json", row(), json_schema_version=2), words="later")
        self.assert_refused(self.report("a.json", row(x=1), **{"harness.x": "guessed"}),
                            words="unknown source 'guessed'")
        wide = {f"c{index}": 1 for index in range(1001)}
        self.assert_refused(
            self.report("a.json", row(**wide), **{f"harness.{key}": "exact" for key in wide}),
            words="more than 1,000 counters")


class Written(JsonTest):
    def setUp(self) -> None:
        super().setUp()

        def counted(label: str, **counters: Json) -> Json:
            region = {"name": "sum", "calls": 2, "items": 8,
                      "counters": {"instructions": exact(100, per_item=12.5)} | counters}
            return run(label=label, target=label, regions=[region])
        self.save("saved.json",
                  counted("x86_64", time=measured(32, 40, 48, unit="ns", stddev=8),
                          cycles=measured(80)) | {"repeats": 3},
                  counted("aarch64", cycles=modelled(40), branches=unavailable("none"))
                  | {"bounds": {"regions.sum.instructions": "lower"}},
                  run(7, label="plain"))
        self.compare("saved.json", "--format", "gbench", "-o", "out.json")

    def test_each_row_has_what_dashboards_need_and_says_what_its_time_is(self) -> None:
        report = json.loads((self.folder / "out.json").read_text())
        self.assertEqual(
            [(each["name"], each["iterations"], each["real_time"], each["cpu_time"],
              each["time_unit"]) for each in report["benchmarks"]],
            [("x86_64/sum", 8, 5, 5, "ns"), ("x86_64/sum [instructions]", 8, 12.5, 12.5, "ns"),
             ("aarch64/sum [instructions]", 8, 12.5, 12.5, "ns"),
             ("plain [instructions]", 1, 7, 7, "ns")])
        context = report["context"]
        self.assertEqual((context["caches"], context["harness.instructions"],
                          context["harness.cycles"]), ([], "exact", "measured"))
        self.assertEqual(report["benchmarks"][2]["cycles.modelled"], 1)

    def test_it_reads_back_with_its_sources(self) -> None:
        def figures(name: str) -> set[tuple[str, ...]]:
            columns = "run target scope quantity value unit source bound ci95".split()
            return {tuple(each[column] for column in columns) for each in self.rows(name)
                    if each["scope"] == "sum" or each["run"] == "plain"}
        self.assertEqual(figures("out.json"), figures("saved.json"))

    def test_a_file_that_lacks_a_row_is_incomplete(self) -> None:
        report = json.loads((self.folder / "out.json").read_text())
        del report["benchmarks"][0]
        self.write("less.json", json.dumps(report))
        self.assertIn("rows were removed", self.compare("less.json", status=2).stdout)


if __name__ == "__main__":
    unittest.main()
