"""The benchmark driver refuses figures that would not mean what they say."""

import json
import unittest

from side_by_side import tools, workloads
from side_by_side.bench import Bench
from side_by_side.process import BenchError
from side_by_side.workspace import Workspace
from tests.support.case import ScriptTest


class BenchDriver(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        self.bench = Bench(self.folder / "harness", Workspace(self.folder), 2, "wall")

    def wrapper(self, name: str, body: str) -> tools.Tool:
        script = self.write(name, f'#!/bin/sh\n{body}\nexec "$@"\n')
        return tools.Tool(name, lambda report: [str(script)])

    def test_tools_take_turns(self) -> None:
        pair = [self.wrapper(name, f'echo {name} >>"${{0%/*}}/order"') for name in "ab"]
        self.bench.best(pair, workloads.debian("true"))
        self.assertEqual((self.folder / "order").read_text().split(), ["a", "b", "a", "b"])

    def test_a_tool_that_changes_the_output_is_refused(self) -> None:
        with self.assertRaisesRegex(BenchError, "differs between 'plain' and 'noisy'"):
            self.bench.best([tools.plain(), self.wrapper("noisy", "echo noise")],
                            workloads.debian("true"))

    def test_a_failed_run_is_refused(self) -> None:
        with self.assertRaisesRegex(BenchError, "status 3: broken"):
            self.bench.best([self.wrapper("failing", "echo broken >&2; exit 3")],
                            workloads.debian("true"))

    def test_an_incomplete_count_is_refused(self) -> None:
        run = {"complete": False, "counters": {"instructions": {"value": 7}}, "warnings": ["lost"]}
        with self.assertRaisesRegex(BenchError, "lost"):
            tools.read_harness_counts(self.write("report", json.dumps({"runs": [run]})))

    def test_cachegrind_counts_a_compiled_program(self) -> None:
        counts = [self.bench.run(tools.cachegrind(),
                                 workloads.own(self.bench.workspace, "queens", 10, rounds)).counts
                  for rounds in (10, 20)]
        self.assertAlmostEqual(counts[1]["instructions"] / counts[0]["instructions"], 2, delta=0.1)


if __name__ == "__main__":
    unittest.main()
