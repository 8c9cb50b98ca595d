"""The probes on QEMU, against counts that are known from the source of programs/known.c."""

import re
import unittest

from tests.support.firmware import KNOWN_REGIONS, Report, boot, image
from tests.support.paths import new_path
from tests.support.process import transcript

PMUS = [("cortex-a53", ""), ("cortex-a53", ",virtualization=on"), ("cortex-a53", ",secure=on"),
        ("cortex-a15", "")]
LONG = 2 * 65536 * 40 + 2

IS_QEMU_7 = " version 7." in transcript("qemu-system-arm", "--version")
ONE_AT_A_TIME = "-singlestep" if IS_QEMU_7 else "-accel tcg,one-insn-per-tb=on"
# Later versions count the A9's cycles, and its events only outside the Secure state.
A9_CAUSES = ([("cortex-a9", "", 0, event, "stuck") for event in ("instructions", "cycles")]
             if IS_QEMU_7 else [("cortex-a9", "", 0, "instructions", "stopped-niden")])


def loops(*turns: int) -> int:
    return sum(2 * each + 1 for each in turns)


# The calls and instructions of one round.
KNOWN = {"empty": (1, 0), "leaf": (2, loops(10, 30)), "outer": (1, loops(100, 5, 20, 5, 5)),
         "middle": (1, loops(5, 20, 5)), "inner": (3, loops(5, 5, 5)), "again": (2, loops(1, 2)),
         "ticked": (1, loops(3, 4)), "scope": (1, loops(7))}
OTHERS = {"items": (1, loops(6)), "counted": (1, loops(6)), "first": (1, loops(10, 20)),
          "second": (1, loops(100, 50))}


def report_of(target: str, scenario: str, options: str = "", shift: int | None = 0,
              flags: str = "") -> Report:
    return Report(boot(target, image(target, KNOWN_REGIONS, flags), scenario, options, shift))


class Pmu(unittest.TestCase):
    def check_rounds(self, report: Report) -> None:
        totals = report.totals("instructions")
        # The compiler splits the count of items into two words, in two instructions at most.
        self.assertIn(totals.pop("around")[1] / 6 - loops(6), (0, 1, 2))
        self.assertEqual(totals, {name: (6 * calls, 6 * count)
                                  for name, (calls, count) in (KNOWN | OTHERS).items()})
        leaf = report.sent("leaf", "instructions")
        self.assertEqual((int(leaf["min"]), int(leaf["max"])), (loops(10), loops(30)))
        self.assertEqual(report.regions["items"]["items"], 6 * 5_000_000_000)
        self.assertEqual(report.counter("leaf", "instructions")["source"], "exact")
        self.assertTrue(report.run["complete"])

    def test_counts_are_exact_at_every_exception_level(self) -> None:
        for target, options in PMUS:
            for scenario in ("default", "swapped", "one-event"):
                with self.subTest(target=target, options=options, scenario=scenario):
                    self.check_rounds(report_of(target, scenario, options))

    def test_secure_el1_counts_if_el3_allows_it(self) -> None:
        self.check_rounds(report_of("cortex-a53", "secure-el1-spme", ",secure=on"))
        report = report_of("cortex-a53", "secure-el1", ",secure=on")
        self.assertEqual(report.event("instructions")["cause"], "stopped-spme")

    def test_counters_that_are_set_aside_for_el2_are_borrowed(self) -> None:
        for options in (",virtualization=on", ",virtualization=on,secure=on"):
            with self.subTest(options):
                report = report_of("cortex-a53", "reserved", options)
                self.assertEqual(report.totals("instructions"), KNOWN)
                self.assertIn("mdcr_el2 81", report.log)

    def test_counts_are_exact_however_the_runtime_is_built(self) -> None:
        self.check_rounds(report_of("cortex-a15", "default", flags="-Os -mthumb"))
        report = report_of("cortex-a53", "passes", flags="-O0")
        self.assertEqual(report.totals("instructions"), KNOWN)

    def test_passes_report_the_calls_of_one(self) -> None:
        for target in ("cortex-a53", "cortex-a15"):
            report = report_of(target, "passes")
            self.assertIn("status 0", report.log)
            self.assertEqual(report.totals("instructions"), KNOWN)

    def test_a_wrap_of_32_bits(self) -> None:
        """With this shift an instruction is 1,024 cycles."""
        self.assertGreater(LONG * 1024, 1 << 32)
        for target, options in PMUS:
            with self.subTest(target=target, options=options):
                report = report_of(target, "long", options, shift=10)
                count = report.sent("long", "cycles")
                self.assertEqual((int(count["min"]), int(count["max"])), (LONG * 1024,) * 2)
                self.assertEqual(count.get("why"), "wrap" if target == "cortex-a15" else None)
                self.assertEqual(report.totals("instructions"), KNOWN | {"long": (2, 2 * LONG)})
        report = report_of("cortex-a15", "long-hooked", shift=10)
        instructions = report.counter("long", "instructions")["value"]
        self.assertGreater(instructions, LONG)
        self.assertEqual(int(report.sent("long", "cycles")["total"]), instructions * 1024)
        self.assertTrue(report.run["complete"])

    def test_a_cycle_counter_that_the_firmware_runs_keeps_time(self) -> None:
        """An instruction is one cycle. The clock also sees four visits to the runtime."""
        for target in ("cortex-a53", "cortex-a15"):
            for scenario, divisor in (("clock", 1), ("clock-divided", 64)):
                with self.subTest(target=target, scenario=scenario):
                    report = report_of(target, scenario)
                    clock = int(re.findall(r"clock (\d+)", report.log)[0]) * divisor
                    self.assertAlmostEqual(clock, LONG + 10_000, delta=10_000)
                    totals = report.totals("instructions")
                    for name, (calls, count) in KNOWN.items():
                        self.assertEqual(totals[name], (3 * calls, 3 * count))
                        self.assertEqual(int(report.sent(name, "cycles")["total"]), 3 * count)
                    self.assertEqual(int(report.sent("long", "cycles")["total"]), LONG)

    def test_handlers_nest_in_what_they_interrupt(self) -> None:
        for target, options in PMUS:
            with self.subTest(target=target, options=options):
                report = report_of(target, "interrupts", options)
                ticks = int(re.findall(r"ticks (\d+)", report.log)[0])
                totals = report.totals("instructions")
                self.assertEqual(totals["handler"], (ticks, ticks * loops(8)))
                # A tick that falls inside adds the board's handler, which always costs the same.
                leaf = report.sent("leaf", "instructions")
                tick = int(leaf["max"]) - loops(10)
                self.assertEqual(int(leaf["min"]), loops(10))
                self.assertGreater(tick, loops(8))
                self.assertEqual((totals["leaf"][1] - 2000 * loops(10)) % tick, 0)
                quiet = report_of(target, "quiet", options).totals("instructions")["interrupted"]
                self.assertAlmostEqual(quiet[1], 2000 * (loops(10) + 2), delta=2)  # with its loop
                self.assertIn((totals["interrupted"][1] - quiet[1]) / tick, range(1, ticks + 1))

    def test_what_qemu_does_not_count_is_unavailable(self) -> None:
        for target, options, shift, event, cause in (
                ("cortex-a53", "", 0, "cache-misses", "absent"),
                ("cortex-a53", "", None, "instructions", "absent"),
                ("cortex-a53", " -cpu cortex-a53,pmu=off", 0, "cycles", "no-pmu"),
                ("cortex-a15", "", 0, "cache-misses", "silent"),
                ("cortex-a15", "", None, "instructions", "silent"),
                ("cortex-a15", ",secure=on", 0, "instructions", "stopped-niden"),
                *A9_CAUSES,
                ("cortex-m4", "", 0, "cycles", "dwt-stuck"),
                ("cortex-m4", "", 0, "instructions", "dwt-stuck"),
                ("cortex-m55", "", 0, "cycles", "no-m-pmu")):
            with self.subTest(target=target, options=options, event=event):
                report = report_of(target, "default", options, shift)
                self.assertEqual(report.event(event)["cause"], cause)
                self.assertIsNone(report.counter("leaf", event)["value"])
                self.assertEqual(report.regions["leaf"]["calls"], 12)

    def test_a_pair_costs_at_most_60_instructions(self) -> None:
        """By QEMU's log of each instruction, from the last pair's first marker to its fourth."""
        elf, log = image("cortex-a53", KNOWN_REGIONS), new_path("trace")
        listing = transcript("aarch64-linux-gnu-objdump", "--disassemble=pairs", elf)
        markers = [int(place, 16) for place in re.findall(r"(\w+):\td2890a5f", listing)]
        self.assertEqual(len(markers), 4)
        boot("cortex-a53", elf, "pairs", f" {ONE_AT_A_TIME} -d exec,nochain -D {log}")
        trace = log.read_text()
        trace = trace[trace.rindex(f"/{markers[0]:016x}/"):trace.rindex(f"/{markers[3]:016x}/")]
        cost = trace.count("\nTrace") + 1 - trace.count("rewound")
        print(f"a pair on the Cortex-A53: {cost} instructions")
        self.assertIn("harness_visit_end", trace)
        self.assertLessEqual(cost, 60)


class SysTick(unittest.TestCase):
    def test_its_cycles_follow_the_instructions(self) -> None:
        """An instruction takes 1 ns, and the boards' clocks have 16 and 25 MHz."""
        for target, megahertz, flags in (("cortex-m0", 16, ""),
                                         ("cortex-m4", 25, "-DHARNESS_PROBE_SYSTICK")):
            for scenario in ("long", "ticking"):
                with self.subTest(target=target, scenario=scenario):
                    count = report_of(target, scenario, flags=flags).sent("long", "cycles")
                    self.assertAlmostEqual(int(count["max"]), LONG * megahertz / 1000, delta=30)
                    self.assertNotIn("bound", count)


class Privilege(unittest.TestCase):
    def test_an_unprivileged_thread_does_not_fault(self) -> None:
        """QEMU takes semihosting from unprivileged code only if told to."""
        log = boot("cortex-m4", image("cortex-m4", KNOWN_REGIONS), "unprivileged,userspace=on")
        self.assertIn("status 6", log)

    def test_a_region_in_an_nmi_is_dropped(self) -> None:
        report = report_of("cortex-m4", "nmi")
        self.assertEqual(report.records("end")[0].get("first"), "handler")
        self.assertNotIn("handler", report.regions)


class Sinks(unittest.TestCase):
    def test_semihosting(self) -> None:
        for target, state in (("cortex-a53", ""), ("cortex-a15", "-marm"),
                              ("cortex-a15", "-mthumb"), ("cortex-m0", "")):
            with self.subTest(target=target, state=state):
                flags = f"-Os -DHARNESS_SINK_SEMIHOSTING -DHARNESS_MAX_REGIONS=16 {state}"
                report = report_of(target, "default", flags=flags)
                self.assertEqual(report.regions["leaf"]["calls"], 12)
                self.assertTrue(report.run["complete"])


if __name__ == "__main__":
    unittest.main()
