"""Every version must read the files of tests/fixtures whole. They never change: add new ones."""

import hashlib
import unittest
from typing import Any

from tests.commands.input.input_case import InputTest
from tests.support.paths import FIXTURES
from tests.support.results import named, read_runs

DIGESTS = {
    "probes-1.json": "93dd48f400d7715098dc5711e34994da05f4ebb010724b3cad708d3e807e7960",
    "result-1-sections.json": "79ed525555f56fbe6227333fc860df8ecd585569e7e5859212bc9eaac52a6448",
    "result-1.json": "b003c0dba210ebc3b278a98008296bf90a3897d2e968472a1a80c485c3234480",
    "wire-1-calls.log": "76bde0518b548b29164092fc8cd10d708bbd3492b327630720f19149665f0360",
    "wire-1-firmware.log": "fc5d323713d8257ec7c3d83de8f8367b83d653c72b90279b62a93815441bb5b7",
    "wire-1-memory.log": "368be32796d1500fc28b018c059b7678bd61fb3d5979f4b0986352c079d01772",
    "wire-1.log": "f7fcecf299ba8486fcd94d0d9007c6ea30e404a4ffe63390f5c96b47ce474293",
}

# From a program whose main allocates 100 bytes and has a region `work` around each of 3 calls of
# work(), which calls leaf(), of 5 instructions on line 7, 4 times.
SECTIONS = FIXTURES / "result-1-sections.json"


class ReleasedFormats(InputTest):
    def assert_holds(self, found: Any, expected: Any, place: str = "") -> None:
        """A later version may add keys."""
        if isinstance(expected, dict):
            for key, value in expected.items():
                self.assertIn(key, found, place)
                self.assert_holds(found[key], value, f"{place}.{key}")
        elif isinstance(expected, list):
            self.assertEqual(len(found), len(expected), place)
            for index, value in enumerate(expected):
                self.assert_holds(found[index], value, f"{place}[{index}]")
        else:
            self.assertEqual(found, expected, place)

    def test_the_files_are_unchanged(self) -> None:
        self.assertEqual({name: hashlib.sha256((FIXTURES / name).read_bytes()).hexdigest()
                          for name in DIGESTS}, DIGESTS)

    def test_every_value_of_a_result_is_kept(self) -> None:
        for path in (FIXTURES / "result-1.json", SECTIONS):
            self.assert_holds(self.runs("compare", path), read_runs(path))

    def test_the_sections_of_a_result(self) -> None:
        regions, profile, timeline, size, memory = self.runs("compare", SECTIONS)
        self.assertEqual(named(regions["regions"], "work")["calls"], 3)
        self.assertEqual(sum(regions["mix"].values()), regions["counters"]["instructions"]["value"])
        self.assert_holds(named(profile["functions"], "leaf"),
                          {"calls": 3 * 4, "self": {"instructions": 3 * 4 * 5}})
        self.assertEqual(len(timeline["profile"]["timeline"]["tracks"][0]["spans"]), 8)
        self.assert_holds(size["size"], {"text": 4880, "data": 2117, "bss": 1116664})  # GNU size
        self.assertEqual(memory["memory_detail"]["heaps"][0]["functions"][0]["bytes"], 100)

    def test_a_result_can_be_shown(self) -> None:
        self.assertIn("leaf", self.attempt("report", SECTIONS, "--all").stdout)
        self.assertIn("leaf", self.attempt("report", SECTIONS, "--format", "html").stdout)

    def test_regions_of_two_processes(self) -> None:
        [run] = self.runs("collect", FIXTURES / "wire-1.log")
        cycles = {"value": 400 + 50, "raw_value": 480 + 70, "min": 50, "max": 130}
        self.assert_holds(run["regions"], [{"name": "a b+é", "calls": 4 + 1, "items": 8 + 2,
                                            "counters": {"cycles": cycles}}])

    def test_regions_of_firmware(self) -> None:
        [run] = self.runs("collect", FIXTURES / "wire-1-firmware.log")
        self.assert_holds(run, {"complete": True, "machine": {"cpu": "Cortex-A9 r3p0"}, "regions": [
            {"name": "filter", "calls": 4, "counters": {"cycles": {"value": 4000}}},
            {"name": "control", "calls": 2, "counters": {"instructions": {"value": 260}}}]})

    def test_stacks_and_a_heap(self) -> None:
        [run] = self.runs("collect", FIXTURES / "wire-1-memory.log")
        self.assert_holds(run["memory"], {"stack_peak": 712, "task.radio.stack_peak": 512,
                                          "heap_peak": 1400, "heap_allocations": 9})
        self.assertEqual(run["regions"][0]["counters"]["stack_peak"]["value"], 640)

    def test_calls_and_their_probe_table(self) -> None:
        image = self.assemble(
            "a.elf", f'.section .harness.probes\n.incbin "{FIXTURES / "probes-1.json"}"')
        [run] = self.runs("collect", FIXTURES / "wire-1-calls.log", "--elf", image)
        # Times are in sixteenths of a tick of 2 ns; 3 calls of leaf were only counted.
        self.assert_holds(run["functions"], [
            {"name": "leaf", "calls": 4 + 3, "self": {"ns": 1600 // 8}},
            {"name": "main", "self": {"ns": 4800 // 8}, "inclusive": {"ns": 6400 // 8}}])
        self.assertEqual(run["profile"]["bodies"][1]["code"], [[4100, 4, 1]])  # 1 of its 2 blocks
        self.assert_holds(run["profile"]["timeline"]["tracks"], [{"lost": 2, "spans": [
            [1, False, 0, 0, 800], [0, True, 1, 200, 600], [0, False, 2, 300, 350]]}])


if __name__ == "__main__":
    unittest.main()
