"""harness report --format trace."""

import json
import unittest
from collections import Counter
from decimal import Decimal
from pathlib import Path

from tests.commands.html.page_case import probed, save, timed
from tests.support.paths import new_path
from tests.support.process import harness
from tests.support.results import Json


def events_of(*results: Path) -> list[Json]:
    """Each has the name of its thread as "thread"."""
    trace = new_path("trace.json")
    harness("report", *results, "--format", "trace", "-o", trace)
    events = json.loads(trace.read_text(), parse_float=Decimal)["traceEvents"]
    threads = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    return [{**event, "thread": threads.get(event["tid"])} for event in events]


def of_phase(events: list[Json], phase: str) -> list[Json]:
    return [event for event in events if event["ph"] == phase]


class TraceTest(unittest.TestCase):
    def chains(self, events: list[Json]) -> Counter[tuple[str, str]]:
        """Nests the spans by their times alone, as a viewer does."""
        stacks: dict[int, list[tuple[str, Decimal]]] = {}
        chains: Counter[tuple[str, str]] = Counter()
        for span in of_phase(events, "X"):
            stack, end = stacks.setdefault(span["tid"], []), span["ts"] + span["dur"]
            while stack and stack[-1][1] <= span["ts"]:
                stack.pop()
            if stack:
                self.assertLessEqual(end, stack[-1][1])
            stack.append((span["name"], end))
            chains[span["thread"], ";".join(name for name, _ in stack)] += 1
        return chains

    def test_has_every_call_of_a_program_inside_its_caller(self) -> None:
        events = events_of(probed("--coverage", "--timeline", "5000"))
        self.assertEqual(self.chains(events), {
            ("thread 1", "main"): 1, ("thread 1", "main;work"): 1,
            ("thread 1", "main;work;bump"): 3000, ("thread 1, regions", "working"): 1,
            ("thread 2", "worker"): 1, ("thread 2", "worker;work"): 1,
            ("thread 2", "worker;work;bump"): 700})
        self.assertEqual(of_phase(events, "i"), [])

    def test_says_how_many_spans_were_lost(self) -> None:
        events = events_of(probed("--timeline", "100"))
        self.assertEqual(len(of_phase(events, "X")), 200)
        self.assertEqual(sorted(event["args"]["lost"] for event in of_phase(events, "i")),
                         [702 - 100, 3003 - 100])

    def test_regions_that_cross_are_kept_apart(self) -> None:
        spans = [[0, True, 0, 0, 50], [1, True, 0, 10, 20], [2, True, 0, 30, 90]]
        run = timed(["f"], ["a", "inside", "across"], {"name": "t", "spans": spans})
        self.assertEqual([chain for _, chain in self.chains(events_of(save(run)))],
                         ["a", "a;inside", "across"])

    def test_names_stay_text_and_times_keep_every_digit(self) -> None:
        name = 'operator""_x<\\>\n</script>é'
        run = timed([name], [name + "r"], {"name": name + "t", "spans": [
            [0, False, 0, 7, 2**60 + 7], [0, True, 0, 1234567, 1234568]]}, metric="cycles")
        run["profile"]["bodies"][0]["too_short"] = True
        events = events_of(save(run))
        self.assertEqual(
            [(e["name"], e["cat"], e["thread"], e["ts"] * 1000, e["dur"] * 1000, e.get("args"))
             for e in of_phase(events, "X")],
            [(name, "function", name + "t", 7, 2**60, {"self": "too short"}),
             (name + "r", "region", name + "t, regions", 1234567, 1, None)])
        self.assertEqual(events[0]["args"]["name"], "made (measured; each ns is one of cycles)")

    def test_each_run_is_a_process(self) -> None:
        run = timed(["f"], [], {"name": "t", "spans": [[0, False, 0, 0, 5]]})
        spans = of_phase(events_of(save(run), save(run)), "X")
        self.assertEqual([(span["pid"], span["tid"]) for span in spans], [(1, 1), (2, 2)])

    def test_refuses_a_profile_without_a_timeline(self) -> None:
        with self.assertRaisesRegex(AssertionError, "no timeline.*--timeline N"):
            events_of(save(timed(["f"], [])))


if __name__ == "__main__":
    unittest.main()
