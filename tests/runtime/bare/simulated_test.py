"""The contract of the probes, on the simulated registers of programs/simulated.c."""

import re
import unittest
from functools import cache
from pathlib import Path

from tests.support.compiler import compile_and_link, compile_object
from tests.support.firmware import Report
from tests.support.paths import ROOT, RUNTIME, new_path, programs_beside
from tests.support.process import transcript

PROGRAMS = programs_beside(__file__)
OK, UNAVAILABLE, TOO_MANY, REGION_OPEN, NO_SINK, CUT_SHORT, UNPRIVILEGED = range(7)
PROBES = {"a9": "armv7/probe.h", "a7": "armv7/probe.h", "a15": "armv7/probe.h",
          "r5": "armv7/probe.h", "m55": "cortex_m/pmu.h", "m7": "cortex_m/dwt.h",
          "m4": "cortex_m/dwt.h", "m0": "cortex_m/systick.h", "a17": "armv7/probe.h"}
# The calls and the steps of the scenario "known".
KNOWN = {"empty": (1, 0), "leaf": (3, 60), "outer": (1, 4007), "inner": (100, 4000),
         "recursive": (4, 20)}
CAUSES = (ROOT / "harness/result/wire/probe_causes.cpp").read_text()


@cache
def program(probe: str, has_handler: bool) -> Path:
    compiler = "gcc -O1 -DHARNESS_BARE_METAL -fsanitize=undefined -fno-sanitize-recover=all"
    flags = (f' -I{PROGRAMS} -DHARNESS_PROBE_HEADER="backends/probes/{probe}"'
             ' -DHARNESS_MAX_REGIONS=8 -DHARNESS_MAX_OPEN=4 -DHARNESS_PL310_BASE=0xF8F02000'
             ' -DHARNESS_REGISTERS_HEADER="simulated.h"' + " -DHARNESS_PMU_INTERRUPT" * has_handler)
    contract = new_path("contract")
    compile_and_link(*compiler.split(), f"-I{ROOT}", compile_object(compiler + flags, RUNTIME),
                     PROGRAMS / "contract.c", PROGRAMS / "simulated.c", result=contract)
    return contract


def simulate(core: str, scenario: str, *events: str, quirks: str = "") -> Report:
    contract = program(PROBES[core], "overflow-interrupt" in quirks)
    return Report(transcript("env", f"QUIRKS={quirks}", contract, core, scenario, *events))


def statuses(report: Report) -> list[int]:
    return [int(status) for status in re.findall(r"^status (\d)", report.log, re.MULTILINE)]


def known(per_step: int, times: int = 1) -> dict[str, tuple[int, int]]:
    return {name: (calls * times, steps * per_step * times)
            for name, (calls, steps) in KNOWN.items()}


class EveryProbe(unittest.TestCase):
    def test_counts_are_the_work_alone(self) -> None:
        for core in PROBES:
            with self.subTest(core):
                report = simulate(core, "known", quirks="twice")
                self.assertEqual(report.totals("cycles"), known(3, times=2))
                if core != "m0":
                    self.assertEqual(report.totals("instructions"), known(2, times=2))
                leaf = report.sent("leaf", "cycles")
                self.assertEqual((leaf["min"], leaf["max"]), ("30", "90"))
                self.assertEqual(report.regions["leaf"]["items"], 120)
                self.assertEqual(report.counter("leaf", "cycles")["source"], "measured")
                self.assertEqual(report.records("begin")[0]["report"], "1")
                self.assertTrue(report.run["complete"])
                self.assertIn("masked=0", report.log)

    def test_tasks_are_kept_apart_and_an_open_region_holds_the_report_back(self) -> None:
        for core in PROBES:
            with self.subTest(core):
                report = simulate(core, "tasks")
                count = report.sent("shared", "cycles")
                self.assertEqual((count["min"], count["max"]), ("90", "150"))
                self.assertTrue(report.log.startswith(f"status {REGION_OPEN}\n\n@harness1 0 0 "))

    def test_a_wrap_is_flagged_unless_the_hook_rules_it_out(self) -> None:
        for core in PROBES:
            with self.subTest(core):
                report = simulate(core, "wrap")
                self.assertEqual(report.sent("unseen", "cycles")["why"], "wrap")
                self.assertFalse(report.run["complete"])
                if core not in ("m0", "m4", "m7"):  # one wrap shows in the overflow flag
                    self.assertEqual(report.totals("cycles")["unseen"], (1, 3 << 31))
                    self.assertEqual(report.totals("instructions")["unseen"], (1, 1 << 32))
                for region, cycles in (("after", 30), ("hooked", 3 << 31)):
                    self.assertEqual(report.totals("cycles")[region], (1, cycles))
                    self.assertNotIn("bound", report.sent(region, "cycles"))

    def test_what_does_not_count_is_unavailable_with_its_cause(self) -> None:
        for core, quirk, event, cause in (
                ("a9", "frozen", "cycles", "stuck"), ("a9", "frozen", "branches", "stuck"),
                ("a9", "denied", "instructions", "stopped-niden"),
                ("a9", "unprivileged", "cycles", "unprivileged"), ("a9", "", "r8", "absent"),
                ("a9", "", "L1-icache-loads", "absent"), ("a9", "", "r100", "absent"),
                ("a9", "", "cylces", "unknown"), ("a9", "", "r10000", "unknown"),
                ("a9", "absent", "l2-reads", "pl310-absent"),
                ("a9", "l2-off", "l2-reads", "pl310-off"), ("r5", "", "dTLB-load-misses", "absent"),
                ("m55", "absent", "cycles", "no-m-pmu"), ("m55", "frozen", "cycles", "stuck"),
                ("m55", "unprivileged", "cycles", "unprivileged"),
                ("m4", "frozen", "cycles", "dwt-stuck"), ("m4", "absent", "cycles", "dwt-absent"),
                ("m4", "no-profile", "instructions", "dwt-absent"),
                ("m4", "secure", "cycles", "dwt-secure"), ("m4", "", "branches", "dwt-event"),
                ("m4", "unprivileged", "cycles", "unprivileged"),
                ("m0", "frozen", "cycles", "stuck"), ("m0", "", "instructions", "systick-event"),
                ("m0", "unprivileged", "cycles", "unprivileged"),
                ("m0", "early reference-clock", "cycles", "systick-clock")):
            with self.subTest(core=core, quirk=quirk, event=event):
                report = simulate(core, "known", event, quirks=quirk)
                self.assertEqual(statuses(report), [UNAVAILABLE, OK])
                self.assertEqual(report.event(event)["cause"], cause)
                self.assertIn(f'{{"{cause}",', CAUSES)
                if quirk == "unprivileged":
                    self.assertEqual(report.records("end"), [{"dropped": "109", "first": "empty"}])
                else:
                    self.assertIsNone(report.counter("leaf", event)["value"])
                    self.assertEqual(report.regions["leaf"]["calls"], 3)

    def test_an_unprivileged_task_touches_no_register(self) -> None:
        for core in PROBES:
            with self.subTest(core):
                report = simulate(core, "unprivileged-task")
                self.assertEqual(statuses(report), [UNPRIVILEGED, UNPRIVILEGED, OK])
                self.assertEqual(report.totals("cycles"), {"before": (1, 30), "after": (1, 30)})
                self.assertEqual(report.records("end"), [{"dropped": "1", "first": "task"}])
                self.assertFalse(report.run["complete"])


class Recorder(unittest.TestCase):
    def test_mismatches_are_reported(self) -> None:
        report = simulate("m4", "mismatches")
        sent = {region["name"]: region for region in report.records("region")}
        self.assertEqual((sent["stray"]["strays"], sent["abandoned"]["unclosed"]), ("1", "1"))
        self.assertEqual(report.totals("cycles")["outer"], (1, 30))
        self.assertEqual(statuses(report), [REGION_OPEN, OK])
        self.assertFalse(report.run["complete"])

    def test_regions_beyond_the_table_or_too_deep_are_dropped(self) -> None:
        report = simulate("m4", "crowded")
        self.assertEqual(report.records("end"), [{"dropped": "2", "first": "5"}])
        totals = report.totals("cycles")
        self.assertEqual([totals[name] for name in "1234678"], [(1, 30)] * 7)

    def test_a_list_that_is_too_long_says_so(self) -> None:
        report = simulate("m4", "known", " cycles,,instructions, branches,")
        self.assertEqual(statuses(report), [TOO_MANY, OK])
        self.assertEqual(report.event("branches")["cause"], "long-list")
        self.assertEqual(report.totals("cycles"), known(3))


class Pmu(unittest.TestCase):
    EVENTS = ["instructions", "branches", "branch-misses", "cache-references", "cache-misses",
              "L1-icache-load-misses", "L1-dcache-loads", "cycles"]

    def test_the_a9_has_an_approximate_count_of_instructions(self) -> None:
        event = simulate("a9", "known").event("instructions")
        self.assertEqual((event["native"], event["bound"]), ("r68", "approximate"))

    def test_the_divider_is_restored(self) -> None:
        self.assertIn("pmu=29 enabled=80000000 l2=0 ", simulate("a9", "known", "l2-reads").log)

    def test_a_cycle_counter_that_tells_the_time_is_left_as_it_is(self) -> None:
        """Xilinx's start-up code runs it divided by 64, and usleep on the R5 reads it."""
        for core, quirk, control in (("r5", "divided", 9), ("a9", "divided", 9), ("r5", "timed", 1),
                                     ("a15", "timed", 1), ("m55", "timed", 1)):
            with self.subTest(core=core, quirk=quirk):
                report = simulate(core, "known", quirks=f"{quirk} twice")
                self.assertIn("clock-error=0 flags=80000000\n", report.log)
                self.assertIn(f"pmu={control} enabled=80000000 ", report.log)
                self.assertEqual(report.totals("cycles"), known(3, times=2))
                self.assertEqual(report.totals("instructions"), known(2, times=2))
                self.assertNotIn("bound", report.event("cycles"))

    def test_where_events_are_denied_cycles_are_differences_of_that_counter(self) -> None:
        report = simulate("r5", "known", quirks="timed denied")
        self.assertEqual(report.totals("cycles"), known(3))
        self.assertIn("clock-error=0 ", report.log)
        report = simulate("r5", "wrap", quirks="timed denied")
        self.assertEqual(report.sent("unseen", "cycles")["why"], "wrap")
        self.assertEqual(report.totals("cycles")["hooked"], (1, 3 << 31))
        report = simulate("r5", "long", quirks="divided denied")
        self.assertAlmostEqual(report.totals("cycles")["long"][1], 3_000_000, delta=128)
        self.assertEqual(report.event("cycles")["bound"], "approximate")

    def test_cycles_run_where_events_are_denied(self) -> None:
        self.assertEqual(simulate("a9", "known", quirks="denied").totals("cycles"), known(3))

    def test_a_wrap_is_trusted_only_if_a_handler_is_promised_and_prompt(self) -> None:
        for core in ("a9", "m55"):
            for quirk, bound in (("overflow-interrupt", None), ("", "lower")):
                with self.subTest(core=core, quirk=quirk):
                    report = simulate(core, "prompt", quirks=quirk)
                    self.assertEqual(report.totals("cycles")["prompt"], (1, (1 << 32) + 299))
                    self.assertEqual(report.sent("prompt", "cycles").get("bound"), bound)
                    self.assertIn("interrupts=80000005 ", report.log)
            late = simulate(core, "wrap", quirks="overflow-interrupt")
            self.assertEqual(late.sent("unseen", "cycles")["why"], "wrap")

    def test_a_core_that_counts_only_predictable_branches_has_its_other_events(self) -> None:
        report = simulate("a17", "known", "cache-misses,branches")
        self.assertEqual(report.totals("cache-misses"), known(1))
        self.assertEqual(report.event("branches")["cause"], "silent")

    def test_the_m55_spares_a_cycle_counter_that_the_dwt_runs(self) -> None:
        report = simulate("m55", "known", quirks="delays")
        self.assertEqual(report.totals("cycles"), known(3))
        self.assertEqual(report.totals("branch-misses"), known(1))

    def test_the_m55_counts_memory_accesses(self) -> None:
        self.assertEqual(simulate("m55", "known", "r13").totals("r13"), known(1))

    def test_chained_counters_pass_16_bits(self) -> None:
        report = simulate("m55", "long")
        self.assertEqual(report.totals("instructions"), {"long": (1, 2_000_000)})
        self.assertTrue(report.run["complete"])

    def test_more_events_than_counters(self) -> None:
        for core, counters in {"a9": 6, "a15": 6, "a7": 4, "m55": 4, "r5": 3}.items():
            with self.subTest(core):
                report = simulate(core, "known", ",".join(self.EVENTS))
                self.assertEqual(statuses(report), [TOO_MANY, OK])
                cycles = "no-counter" if core == "a9" else None  # its own counter is running
                self.assertEqual([event.get("cause") for event in report.records("event")],
                                 [None] * counters + ["no-counter"] * (7 - counters) + [cycles])
                report = simulate(core, "known", ",".join(self.EVENTS), quirks="passes")
                self.assertEqual(statuses(report), [OK, OK])
                for event in self.EVENTS:
                    per_step = {"instructions": 2, "cycles": 3}.get(event, 1)
                    self.assertEqual(report.totals(event), known(per_step), event)
                    self.assertEqual(report.counter("leaf", event)["source"], "measured")
                self.assertEqual(report.regions["leaf"]["items"], 60)

    def test_a_pass_with_other_calls_is_scaled(self) -> None:
        report = simulate("r5", "uneven", ",".join(self.EVENTS), quirks="passes")
        self.assertEqual(report.sent("uneven", "cache-misses")["calls"], "3")
        counter = report.counter("uneven", "cache-misses")
        self.assertEqual((counter["value"], counter["source"]), (40, "scaled"))

    def test_the_pl310_has_two_counters_that_saturate(self) -> None:
        report = simulate("a9", "known", "l2-reads,cycles,l2-fetches,l2-castouts",
                          quirks="l2-counting")
        self.assertEqual(report.totals("l2-reads"), known(3))
        self.assertEqual(report.totals("l2-fetches"), known(8))
        self.assertEqual(report.event("l2-castouts")["cause"], "no-counter")
        report = simulate("a9", "wrap", "l2-reads")
        self.assertEqual(report.sent("unseen", "l2-reads")["why"], "saturated")
        self.assertEqual(report.totals("l2-reads")["hooked"], (1, 3 << 31))


class Dwt(unittest.TestCase):
    def test_instructions_are_approximate_and_only_for_short_stretches(self) -> None:
        report = simulate("m4", "wrap")
        self.assertEqual(report.event("instructions")["bound"], "approximate")
        self.assertEqual(report.counter("after", "instructions")["value"], 20)
        self.assertIsNone(report.counter("hooked", "instructions")["value"])
        self.assertIn("8-bit", report.counter("hooked", "instructions")["reason"])

    def test_only_the_8_bit_counters_that_were_off_are_turned_off_again(self) -> None:
        self.assertIn("dwt=40001\n", simulate("m7", "known", quirks="delays").log)

    def test_a_counter_that_stops_later_is_not_a_count_of_0(self) -> None:
        report = simulate("m4", "debugger-leaves")
        for event, count in (("cycles", 30), ("instructions", 20)):
            self.assertEqual(report.totals(event), {"before": (1, count), "after": (1, None)})


class SysTick(unittest.TestCase):
    def test_a_timer_that_was_off_is_turned_off_again(self) -> None:
        self.assertRegex(simulate("m0", "known").log, r"systick=0 .*\n.* reload=999 ")

    def test_a_timer_that_an_rtos_has_only_stopped_is_not_taken(self) -> None:
        report = simulate("m0", "known", quirks="asleep")
        self.assertRegex(report.log, r"systick=6 .*\n.* reload=999 ")
        self.assertIsNone(report.counter("leaf", "cycles")["value"])

    def test_an_rtos_keeps_its_timer(self) -> None:
        for quirk in ("early", "late"):
            with self.subTest(quirk):
                report = simulate("m0", "rtos", quirks=quirk)
                self.assertEqual(report.totals("cycles")["short"], (2000, 60_000))
                self.assertEqual(report.totals("cycles")["long"], (1, 300_000))
                self.assertNotIn("bound", report.sent("short", "cycles"))
                self.assertNotIn("bound", report.sent("long", "cycles"))
                self.assertIn("systick=7 control-reads=1 ", report.log)
        self.assertEqual(report.sent("taken", "cycles")["why"], "wrap")

    def test_without_the_hook_counts_are_bounds(self) -> None:
        report = simulate("m0", "rtos", quirks="early no-hook")
        self.assertEqual(report.sent("long", "cycles")["why"], "wrap")

    def test_a_move_to_the_reference_clock_loses_the_count(self) -> None:
        report = simulate("m0", "rtos", quirks="late reference-clock")
        self.assertIsNone(report.counter("long", "cycles")["value"])


if __name__ == "__main__":
    unittest.main()
