"""harness::counted, as Google Benchmark's console and JSON reports show it."""

import json
import unittest
from pathlib import Path
from typing import Any

from tests.runtime.linux.recorder import CLANGXX, GXX, PROGRAMS, compiled, linked
from tests.support.paths import HARNESS, ROOT, new_path
from tests.support.process import run

PROGRAM = linked(f"{GXX} -O2 -fno-unroll-loops", "benchmarks.cpp", link=("-lbenchmark",))


class Results:
    def __init__(self, pattern: str, *runner: str, program: Path = PROGRAM,
                 events: str = "") -> None:
        output = new_path("out.json")
        outcome = run(*runner, program, f"--benchmark_filter={pattern}",
                      f"--benchmark_out={output}", HARNESS_EVENTS=events)
        report = json.loads(output.read_text())
        self.console = outcome.stderr + outcome.stdout
        self.context: dict[str, Any] = report["context"]
        self.rows: list[dict[str, Any]] = report["benchmarks"]


class OnItsOwn(unittest.TestCase):
    def test_counts_are_per_iteration_with_threads_and_pauses(self) -> None:
        results = Results("^faults_", events="page-faults")
        self.assertEqual([row["page-faults"] for row in results.rows], [5] * 6)
        self.assertEqual(results.console.count(" page-faults=5"), 6)
        self.assertEqual(results.context["harness.page-faults"], "measured")
        self.assertIn("harness.page-faults: measured\n", results.console)

    def test_more_events_than_a_group_holds(self) -> None:
        [row] = Results("faults_many").rows
        for event in ("minor-faults", "faults", "page-faults:u", "page-faults"):
            self.assertEqual(row[event], 5, event)
        for event in ("task-clock", "cpu-clock", "time"):
            self.assertGreater(row[event], 0, event)

    def test_the_defaults_leave_out_time(self) -> None:
        results = Results("faults_open_ended")
        self.assertNotIn("harness.time", results.context)
        self.assertNotIn("time", results.rows[0])
        self.assertEqual("instructions" in results.rows[0],
                         results.context["harness.instructions"].startswith("measured"))

    def test_the_context_explains_a_default_event_that_is_unavailable(self) -> None:
        results = Results("faults_open_ended", events="nonsense,page-faults")
        self.assertEqual({"nonsense", "label", "page-faults"} & set(results.rows[0]),
                         {"page-faults"})
        self.assertRegex(results.context["harness.nonsense"], "^unavailable: .*harness list")
        self.assertRegex(results.console, "harness.nonsense: unavailable: .*harness list")

    def test_the_row_explains_an_event_of_its_own_that_is_unavailable(self) -> None:
        results = Results("^own_")
        first, last = results.rows[0], results.rows[-1]
        self.assertRegex(first["label"], "^unheard-of unavailable: .*harness list")
        self.assertEqual(last["label"], "mine")
        for row in (first, last):
            self.assertNotIn("unheard-of", row)
            self.assertEqual(row["unheard-of.unavailable"], 1)
        self.assertEqual(results.console.count("harness: unheard-of unavailable: "), 1)

    def test_work_in_other_threads_makes_a_lower_bound(self) -> None:
        rows = Results("^(hands_off|faults_)", events="page-faults").rows
        self.assertEqual([row["name"] for row in rows if "page-faults.lower_bound" in row],
                         ["hands_off/iterations:5"])
        self.assertIn("lower bounds", rows[-1]["label"])

    def test_a_skipped_benchmark_has_no_counts(self) -> None:
        rows = Results("skipped", events="page-faults").rows
        self.assertEqual([(row["error_message"], "page-faults" in row) for row in rows],
                         [("before", False), ("inside", False)])

    def test_a_pause_stops_the_timer(self) -> None:
        self.assertLess(Results("sleeps").rows[0]["real_time"], 200e6)

    def test_disabled(self) -> None:
        program = linked(f"{CLANGXX} -O0 -DHARNESS_DISABLE", "benchmarks.cpp",
                         link=("-lbenchmark",), runtime=False)
        results = Results("faults_paused", program=program, events="page-faults")
        self.assertEqual(["page-faults" in row for row in results.rows], [False, False])
        self.assertNotIn("harness", results.context)

    def test_clang_has_no_warning(self) -> None:
        compiled(f"{CLANGXX} -O0", ROOT / "examples/gbench.cpp")
        compiled(f"{CLANGXX} -O0 -DHARNESS_GBENCH_NO_MACROS", PROGRAMS / "benchmarks.cpp")


class UnderStat(unittest.TestCase):
    def test_instructions_are_exact(self) -> None:
        results = Results("^idle_", HARNESS, "stat", "--backend", "qemu", "--")
        self.assertEqual(results.context["harness.instructions"], "exact")
        plain, threaded, longer, *paused = (row["instructions"] for row in results.rows)
        # The loop adds a decrement and a branch, and its entry and exit a few in 1,000 iterations.
        for count in (plain, threaded, longer - 200, *paused):
            self.assertAlmostEqual(count, 100 + 2, delta=0.01)
        self.assertEqual(len(paused), 2)


if __name__ == "__main__":
    unittest.main()
