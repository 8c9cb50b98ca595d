"""Saved results as inputs."""

import json
import unittest
from typing import Any

from tests.commands.compare.table_case import TableTest, exact, mix, modelled, run, unavailable
from tests.support.paths import FIXTURES
from tests.support.results import result_document

EVERYTHING = {
    "label": "a \"b\" é", "target": "armv7", "backend": "qemu", "command": ["./a", "b"],
    "pids": [7],
    "exit_status": 139, "signal": 11, "complete": True, "may_vary": True, "repeats": 2,
    "function": "step",
    "counters": {
        "instructions": exact(2**53, note="a note"),
        "cycles": modelled(7, core="cortex-a9", ways=4, in_order=False),
        "branches": {"value": 1.5, "source": "scaled", "native_event": "r21", "raw_value": 1,
                     "enabled_ns": 3, "running_ns": 2, "stddev": 0.5, "samples": [1, 2]},
        "cache-misses": unavailable("no cache") | {"remedy": "buy one"}},
    "whole_program": {"instructions": exact(9)},
    "times": {"elapsed": {"value": 5, "source": "measured", "unit": "ns"}},
    "regions": [{"name": "a.b", "calls": 4, "outermost_calls": 2, "threads": 3, "items": 5,
                 "counters": {"instructions": exact(10, min=4, max=6, mean=5, per_item=2)},
                 "mix": mix(load=10)}],
    "phases": [{"name": "main", "counters": {"instructions": exact(3)}, "mix": mix(vector=3)}],
    "functions": [{"id": 0, "name": "step", "module": "a", "calls": 2,
                   "inclusive": {"instructions": 8}}],
    "mix": mix(store=2**63), "size": {"flash": 24},
    "memory": {"stack_static": 16, "heap_peak": None},
    "output": {"bytes": 2, "checksum": "ab", "start": "x\n"},
    "machine": {"cpus": 2}, "engine": {"seed": -1}, "build": {"pie": False},
    "sources": {"mix": "exact", "functions.instructions": "exact", "size.flash": "exact",
                "memory.stack_static": "modelled", "memory.heap_peak": "unavailable"},
    "bounds": {"counters.instructions": "upper", "whole_program.instructions": "lower",
               "regions.a.b.instructions": "approximate", "phases.main.instructions": "lower",
               "functions.instructions": "upper", "memory.stack_static": "lower"},
    "warnings": ["one", "two"]}


class ReadingTest(TableTest):
    def test_every_key_is_saved_again_as_it_was(self) -> None:
        self.assertEqual(self.saved_again(self.save("a.json", EVERYTHING)),
                         result_document(EVERYTHING))

    def test_version_1_stays_readable(self) -> None:
        path = FIXTURES / "result-1.json"
        self.assertEqual(self.saved_again(path), json.loads(path.read_text()))

    def test_any_encoding_and_line_end(self) -> None:
        text = json.dumps(result_document(run(5, "é")), indent=1, ensure_ascii=False)
        text = text.replace("\n", "\r\n")
        for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "latin-1"):
            with self.subTest(encoding):
                self.assertEqual(self.saved_again(self.write("a.json", text.encode(encoding))),
                                 result_document(run(5, "é")))

    def test_unknown_keys_are_skipped(self) -> None:
        later = run(5, later=[{}], counters={"instructions": exact(5, later={"a": 1})},
                    engine={"later": [1]}, size={"sections": []})
        self.assertEqual(self.saved_again(self.save("a.json", later)), result_document(run(5)))

    def test_standard_input(self) -> None:
        text = json.dumps(result_document(run(12345)))
        self.assertIn("12,345", self.compare("-", stdin=text).stdout)

    def test_a_wire_log_has_the_regions_that_it_names(self) -> None:
        log = (FIXTURES / "wire-1-firmware.log").read_text()
        names = {row["scope"] for row in self.rows(FIXTURES / "wire-1-firmware.log")
                 if row["kind"] == "region"}
        self.assertTrue(names)
        self.assertEqual([name for name in names if name not in log], [])

    def test_a_wrong_value_is_refused_with_its_place(self) -> None:
        cases: list[tuple[dict[str, Any], str]] = [
            ({"counters": {"cycles": {"value": "1", "source": "exact"}}},
             "runs[0].counters.cycles.value is not a number"),
            ({"counters": {"cycles": exact(-1)}}, "cycles.value is negative"),
            ({"counters": {"cycles": {"value": 1}}}, "cycles.source is missing"),
            ({"counters": {"cycles": {"value": 1, "source": "guessed"}}}, "is 'guessed'"),
            ({"counters": {"cycles": {"value": None, "source": "exact"}}}, "has no value"),
            ({"counters": {"cycles": {"value": 0, "source": "unavailable"}}}, "has a value"),
            ({"counters": {"cycles": 5}}, "cycles is not an object"),
            ({"regions": {}}, "runs[0].regions is not a list"),
            ({"regions": [{"name": "a", "calls": 1.5}]}, "regions[0].calls is not a whole number"),
            ({"regions": [{"name": "a", "calls": 1}] * 2}, "regions[1] repeats the name 'a'"),
            ({"complete": "no"}, "complete is neither true nor false"),
            ({"bounds": {"counters.instructions": "rough"}}, "is 'rough'"),
            ({"mix": {"load": 1}}, "mix.store is missing")]
        for change, words in cases:
            with self.subTest(words):
                self.assert_refused(self.save("a.json", run() | change), words=words)

    def test_a_file_that_is_no_result_is_refused(self) -> None:
        whole = json.dumps(result_document(run()))
        for text, words in [(json.dumps(result_document() | {"version": 2}),
                             "version 2 of harness-result"),
                            (json.dumps(result_document()), "holds no runs"),
                            (whole[:-9], "is cut short"),
                            ('{"benchmarks": []}', "not a result of harness"), (" \n", "is empty"),
                            ("a,b\n1,2\n", "holds no result")]:
            with self.subTest(words):
                self.assert_refused(self.write("a.json", text), words=words)


if __name__ == "__main__":
    unittest.main()
