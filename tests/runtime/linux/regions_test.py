"""What regions and harness::Counters count, and what the table says of it."""

import unittest

from tests.runtime.linux.recorder import GCC, GXX, linked, report_of, reports_of
from tests.support.process import run
from tests.support.results import Result

PROGRAM = linked(f"{GCC} -O1", "scenarios.c")
NESTING = {"outer": (1, 3 + 4 * 5), "inner": (4, 4 * 5), "empty": (4, 0)}


def table(*scenarios: str, events: str = "page-faults") -> list[str]:
    """Its lines, with single spaces."""
    outcome = run(PROGRAM, *scenarios, HARNESS_EVENTS=events)
    return [" ".join(line.split()) for line in outcome.stderr.splitlines() if line]


class Regions(unittest.TestCase):
    def test_figures(self) -> None:
        report = report_of(PROGRAM, "figures")
        self.assertEqual(report.figures("total", "raw", "min", "max", "items"),
                         {"figures": (91, 91, 10, 61, 1200)})
        self.assertEqual(table("figures")[1:], ["total min mean max per item",
                                                "figures: 3 calls, 1,200 items",
                                                "91 10 30.33 61 0.08 measured page-faults"])

    def test_a_recursive_call_is_counted_once(self) -> None:
        self.assertEqual(table("recursion")[2:], ["recursive: 6 calls (2 outermost)",
                                                  "12 2 6 10 measured page-faults"])

    def test_the_table_spells_out_control_characters(self) -> None:
        self.assertIn('"q" 100%s %0 {a|b} \\ @*+=; é日本\\x0a: 1 call', table("names"))

    def test_a_program_that_enters_no_region_says_nothing(self) -> None:
        self.assertEqual(table(), [])

    def test_threads_are_merged_whether_or_not_they_have_exited(self) -> None:
        figures = report_of(PROGRAM, "threads").figures("calls", "threads", "total", "min", "max")
        self.assertEqual(figures["work"], (50, 5, 10 * (4 * 3 + 7), 3, 7))

    def test_fork_doubles_nothing(self) -> None:
        child, parent = reports_of(PROGRAM, "forks")
        self.assertEqual(child.figures("calls", "strays", "unclosed"), {"both": (1, None, None)})
        self.assertEqual(parent.figures("calls"), {"figures": (3,), "across": (1,), "both": (1,)})
        # After a fork, the first write to each page is a fault too.
        self.assertIn(child.regions["both"]["total"], range(3000, 3030))
        self.assertIn(parent.regions["both"]["total"], range(1000, 1030))
        self.assertIn(parent.regions["across"]["total"], range(1000, 1060))

    def test_mismatches_are_reported_and_spoil_no_other_region(self) -> None:
        report = report_of(PROGRAM, "mismatches")
        self.assertEqual(report.figures("calls", "total"), NESTING | {
            "sound": (1, 3 + 4),
            "stray": (0, None), "overtaken": (0, None), "left open": (0, None)})
        self.assertEqual(table("mismatches")[-3:], [
            "warning: region 'stray' was ended but not begun (1 call not counted)",
            "warning: region 'overtaken' was begun but not ended (1 call not counted)",
            "warning: region 'left open' was begun but not ended (1 call not counted)"])

    def test_a_full_table_is_reported_and_spoils_no_other_region(self) -> None:
        small = linked(f"{GCC} -O0 -DHARNESS_MAX_REGIONS=2", "scenarios.c")
        report = report_of(small, "nesting", "figures")
        self.assertEqual(report.figures("calls", "total"),
                         {name: NESTING[name] for name in ("outer", "inner")})
        self.assertEqual(report.end, {"dropped": str(4 + 3), "first": "empty", "exit": "0"})
        self.assertIn("'empty' found the region table full", run(small, "nesting").stderr)

    def test_an_unknown_event_has_a_reason_and_no_number(self) -> None:
        report = report_of(PROGRAM, "nesting", events="nonsense,page-faults")
        self.assertEqual(report.figures("calls", "total"), NESTING)
        self.assertEqual(report.events["nonsense"]["source"], "unavailable")
        [line] = [line for line in table("nesting", events="nonsense") if "nonsense" in line]
        self.assertRegex(line, "^unavailable: nonsense: .*harness list")

    def test_by_default_there_is_time_and_either_instructions_or_a_way_to_them(self) -> None:
        text = "\n".join(table("figures", events=""))
        self.assertIn("measured time (ns)", text)
        self.assertRegex(text, "measured instructions|unavailable: instructions.*harness stat")

    def test_errno_is_kept(self) -> None:
        self.assertEqual(run(PROGRAM, "errno", HARNESS_EVENTS="cycles,r0,time").stdout, "kept\n")


class WorkInOtherThreads(unittest.TestCase):
    @staticmethod
    def bounds(case: str) -> dict[str, str]:
        result = Result.of("stat", "--backend", "probe", "-e", "task-clock,duration_time",
                           linked("gcc -O1", "hand_off.c"), case)
        return dict(result.run.get("bounds", {}))

    def test_a_pool_counts_against_a_region_only_if_it_works_meanwhile(self) -> None:
        self.assertEqual(self.bounds("pool"), {"regions.last call.task-clock": "lower"})

    def test_threads_that_enter_a_region_count_for_themselves(self) -> None:
        self.assertEqual(self.bounds("threads"), {"regions.around.task-clock": "lower"})

    def test_a_child_that_is_waited_for(self) -> None:
        self.assertEqual(self.bounds("process"), {"regions.around.task-clock": "lower"})

    def test_the_table_says_so(self) -> None:
        text = run(linked("gcc -O1", "hand_off.c"), "threads", HARNESS_EVENTS="task-clock").stderr
        self.assertRegex(text, r"around: 1 call\n.* lower bound +task-clock")
        self.assertIn("warning: region 'around' is a lower bound: other threads", text)


class Counters(unittest.TestCase):
    def test_readings(self) -> None:
        program = linked(f"{GXX} -O0", "counters.cpp")
        outcome = run(program, "time,nonsense,page-faults")
        self.assertEqual(outcome.stderr, "")
        before, time, nonsense, *rest = outcome.stdout.splitlines()
        self.assertEqual(before, "before|page-faults|unavailable||0|nothing has been counted yet")
        self.assertRegex(time, r"^sum\|time\|measured\|ns\|[1-9]")
        self.assertRegex(nonsense, r"^sum\|nonsense\|unavailable\|.*common names")
        self.assertEqual(rest, ["sum|page-faults|measured||17|",
                                "absent|branches|unavailable||0|it was not asked for",
                                "beyond||unavailable||0|it was not asked for",
                                "reset|page-faults|measured||3|"])

    def test_disabled_counters_say_so(self) -> None:
        program = linked(f"{GXX} -O0 -DHARNESS_DISABLE", "counters.cpp", runtime=False)
        self.assertIn("reset|page-faults|unavailable||0|harness is not compiled in",
                      run(program, "page-faults").stdout)


if __name__ == "__main__":
    unittest.main()
