"""Stack and heap as the runtime reports them, against the sizes in programs/painted.c."""

import re
import unittest
from pathlib import Path
from typing import Any

from tests.support.compiler import WARNINGS, build, compile_object
from tests.support.firmware import KNOWN_REGIONS, Report, boot, emulator, image, runtime_object
from tests.support.paths import FIXTURES, HARNESS, RUNTIME, new_path, programs_beside
from tests.support.process import harness, run, transcript
from tests.support.results import Result
from tests.support.wire import wire_log

PROGRAMS = programs_beside(__file__)
FIXTURE = FIXTURES / "wire-1-memory.log"
STACK = 16384
NEWLIB = ["_malloc_r", "_calloc_r", "_realloc_r", "_memalign_r", "_free_r"]
PICOLIBC = ["malloc", "calloc", "realloc", "memalign", "aligned_alloc", "free"]
CLANG = "clang --target=arm-none-eabi -mcpu=cortex-m0 -ffreestanding -fshort-enums"
# A target and the flags of the program and the runtime.
BUILDS = [("cortex-m0", "-O0"), ("cortex-m4", "-Os -flto -specs=nano.specs"),
          ("cortex-m55", "-O1"), ("cortex-a9", "-O1"), ("cortex-a53", "-O2 -flto")]


def painted(target: str, flags: str, runtime: str = "-DHARNESS_WRAP_MALLOC") -> Path:
    wrapped = (PICOLIBC if target == "cortex-a53" else NEWLIB) if "WRAP" in runtime else []
    return build(PROGRAMS / "painted.c", target, *flags.split(),
                 runtime_object(target, f"{flags} {WARNINGS} {runtime}"),
                 f"-Wl,--defsym=__stack_size={STACK},--defsym=__heap_size=32768",
                 *(f"-Wl,--wrap={name}" for name in wrapped))


def reports_of(scenario: str) -> list[tuple[str, Report]]:
    return [(target, Report(boot(target, painted(target, flags), scenario)))
            for target, flags in BUILDS]


def printed(report: Report, word: str) -> int:
    return int(re.findall(word + r" (\d+)", report.log)[0])


def depth(report: Report, region: str) -> Any:
    return report.counter(region, "stack_peak")["value"]


def remedy(report: Report, region: str) -> Any:
    return report.counter(region, "stack_peak")["remedy"]


def warnings(report: Report) -> str:
    return "\n".join(report.run.get("warnings", []))


class Stack(unittest.TestCase):
    def test_frames_of_known_size(self) -> None:
        for target, report in reports_of("frames"):
            with self.subTest(target):
                inner = depth(report, "inner")
                # A frame may have a counter below its array.
                self.assertIn(inner - printed(report, "inner"), range(17))
                self.assertEqual(depth(report, "repeated"), inner + 1024)
                self.assertAlmostEqual(depth(report, "outer"), inner + 3072, delta=16)
                peak = report.run["memory"]["stack_peak"]
                self.assertIn(peak - printed(report, "deepest"), range(17))
                own = int(report.records("stack")[0]["own"])
                self.assertAlmostEqual(depth(report, "empty"), inner - 1024 + own, delta=48)
                self.assertLess(own, 400)
                self.assertEqual(report.run["memory"]["stack_reserved"], STACK)
                self.assertEqual(report.run["sources"]["memory.stack_peak"], "measured")
                self.assertEqual(report.run["bounds"]["memory.stack_peak"], "lower")
                repeated = report.counter("repeated", "stack_peak")
                self.assertFalse({"mean", "per_item"} & set(repeated))
                self.assertEqual(warnings(report), "")

    def test_neither_unwritten_space_nor_a_report_leaves_a_mark(self) -> None:
        for target, flags in (BUILDS[1], BUILDS[3]):
            report = Report(boot(target, painted(target, flags), "reserved"))
            self.assertLess(report.run["memory"]["stack_peak"], 200)

    def test_a_nearly_full_stack(self) -> None:
        for target, report in reports_of("nearly"):
            with self.subTest(target):
                self.assertEqual(depth(report, "deep"), STACK - 64)
                self.assertEqual(report.run["memory"]["stack_peak"], STACK - 64)
                self.assertIn("nearly full: 64 of 16,384 bytes", warnings(report))
                self.assertNotIn("is full", warnings(report))

    def test_an_overflow(self) -> None:
        for target, report in reports_of("overflow"):
            with self.subTest(target):
                self.assertEqual(depth(report, "deep"), STACK)
                self.assertEqual(report.run["memory"]["stack_peak"], STACK)
                self.assertLess(depth(report, "after"), 4096)
                self.assertIn("the stack is full", warnings(report))
                self.assertIn("full in region 'deep'", warnings(report))
                self.assertNotIn("'after'", warnings(report))

    def test_regions_at_the_very_end_of_a_stack(self) -> None:
        for target, report in reports_of("brink"):
            with self.subTest(target):
                self.assertEqual(printed(report, "changed"), 0)
                self.assertEqual(report.regions["brink"]["calls"], 65)
                self.assertIn(report.run["memory"]["task.small.stack_peak"], range(1008, 1025))
                self.assertIn("leaves out some calls of region 'brink'", warnings(report))

    def test_tasks(self) -> None:
        for target, report in reports_of("tasks"):
            with self.subTest(target):
                self.assertIn(depth(report, "known") - printed(report, "known"), range(17))
                self.assertEqual(report.run["memory"]["task.worker.stack_peak"],
                                 depth(report, "known"))
                self.assertEqual(report.regions["unknown"]["calls"], 2)
                self.assertIsNone(depth(report, "unknown"))
                self.assertIn("harness_watch_stack", remedy(report, "unknown"))

    def test_a_handler_counts_in_what_it_interrupts(self) -> None:
        for target, report in reports_of("interrupted"):
            with self.subTest(target):
                self.assertEqual(report.regions["waits"]["calls"], 20)
                self.assertIn(depth(report, "waits"), range(2048 + 32, 6144))

    def test_painting_is_not_counted(self) -> None:
        for target in ("cortex-a53", "cortex-a15"):
            with self.subTest(target):
                counts = []
                for flags in ("", "-DHARNESS_MEMORY"):
                    elf = image(target, KNOWN_REGIONS, flags)
                    exact = Result.of("stat", "-e", "instructions", elf, "passes").run["regions"]
                    counts.append((Report(boot(target, elf, "passes")).totals("instructions"),
                                   [each["counters"]["instructions"]["value"] for each in exact]))
                self.assertEqual(counts[0], counts[1])
                self.assertEqual(counts[1][0]["empty"], (1, 0))


class Bounds(unittest.TestCase):
    def report(self, symbols: str, flags: str = "") -> Report:
        script, elf = new_path("vendor.ld"), new_path("vendor.elf")
        script.write_text("SECTIONS { .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }\n"
                          ".init_array : { *(.init_array*) } .ARM.exidx : { *(.ARM.exidx*) }\n"
                          ".data 0x20000000 : { *(.data*) *(.bss*) *(COMMON) } }\n"
                          + symbols)
        compiler = f"{CLANG} {WARNINGS} -O2"
        runtime = compile_object(f"{compiler} -DHARNESS_MEMORY -DHARNESS_SINK_SEMIHOSTING", RUNTIME)
        transcript("ld.lld", "-T", script, "-e", "reset", "-o", elf,
                   compile_object(f"{compiler} {flags}", PROGRAMS / "vendor.c"), runtime)
        return Report(transcript(*emulator("cortex-m0", elf, shift=None), "-semihosting"))

    def test_each_vendors_symbols(self) -> None:
        for symbols, flags in (
                ("__StackLimit = 0x20001800; __StackTop = 0x20002000;", ""),
                ("__StackLimit = 0x20001000; __StackBottom = 0x20001800; __StackTop = 0x20002000;",
                 ""),
                ("_stack_end = 0x20001800; _stack = 0x20002000;", ""),
                ("_Min_Stack_Size = 0x800; _estack = 0x20002000;", ""),
                ("__stack_size = 0x800; __stack = 0x20002000;", ""), ("", "-DBY_CALL")):
            with self.subTest(symbols):
                report = self.report(symbols, flags)
                self.assertEqual(report.run["memory"]["stack_reserved"], 2048)
                self.assertIn(depth(report, "work"), range(1024, 1024 + 64))
                self.assertEqual(report.run["memory"]["stack_peak"], depth(report, "work"))

    def test_what_is_not_known_is_unavailable(self) -> None:
        for symbols in ("", "__StackLimit = 0x20003000; __StackTop = 0x20004000;"):
            report = self.report(symbols)
            self.assertEqual(set(report.run["memory"].values()), {None})
            self.assertIn("harness_watch_stack(NULL", remedy(report, "work"))
        report = self.report("_stack_end = 0x20001800; _stack = 0x20002000;", "-DTOO_LATE")
        self.assertIsNone(report.run["memory"]["stack_peak"])
        self.assertEqual(report.records("stack")[0]["cause"], "stack-unpainted")


class Heap(unittest.TestCase):
    def check(self, report: Report, peak: int, allocations: int, unfreed: int) -> None:
        self.assertEqual([report.run["memory"]["heap_" + name]
                          for name in ("peak", "allocations", "unfreed")],
                         [peak, allocations, unfreed])

    def test_a_known_sequence_in_each_library(self) -> None:
        for target, report in reports_of("heap"):
            with self.subTest(target):
                self.check(report, 1001 + 77 + 2003, 6, 13 + len("four") + 1)
                self.assertEqual(report.run["memory"]["heap_reserved"], 32768)
                self.assertEqual(warnings(report), "the heap had no room for 1 allocation")
                self.assertFalse(report.run["complete"])
                self.assertGreater(int(report.records("heap")[0]["span"]), 1001 + 77 + 2003)

    def test_an_allocator_of_ones_own(self) -> None:
        elf = painted(*BUILDS[0], "-DHARNESS_MEMORY")
        self.check(Report(boot("cortex-m0", elf, "pool")), sum(range(61)), 20 * 60 + 3, 30)
        report = Report(boot("cortex-m0", elf, "crowd"))
        self.check(report, sum(range(61)), 20 * 60 + 70, 64 * 10)
        self.assertEqual(report.run["bounds"]["memory.heap_unfreed"], "lower")
        self.assertIn("leave out 6 blocks", warnings(report))
        self.assertIsNone(Report(boot("cortex-m0", elf, "frames")).run["memory"]["heap_peak"])

    def test_a_forgotten_flag_does_not_link(self) -> None:
        compiler = "arm-none-eabi-gcc -mcpu=cortex-m0 -ffunction-sections"
        outcome = run(
            *compiler.split(), "-specs=nosys.specs", "-Wl,--gc-sections,-e,reset",
            *(f"-Wl,--wrap={name}" for name in NEWLIB[:-1]), "-o", new_path("unwrapped.elf"),
            compile_object(compiler, PROGRAMS / "vendor.c"),
            compile_object(f"{compiler} -x c++ {WARNINGS} -DHARNESS_WRAP_MALLOC", RUNTIME),
            status=None)
        self.assertEqual(set(re.findall(r"undefined reference to .(\w+)", outcome.stderr)),
                         {"__real__free_r"})

    def test_no_allocation_is_zero_if_malloc_is_wrapped(self) -> None:
        self.check(Report(boot("cortex-m0", painted(*BUILDS[0]), "nothing")), 0, 0, 0)


class WithoutTheDefine(unittest.TestCase):
    def test_the_calls_do_nothing(self) -> None:
        for scenario in ("tasks", "pool"):
            report = Report(boot("cortex-m0", painted(*BUILDS[0], ""), scenario))
            self.assertNotIn("memory", report.run)
            self.assertNotIn("stack", report.log)


class Commands(unittest.TestCase):
    def test_stat_shows_them(self) -> None:
        text = transcript(HARNESS, "stat", "--backend", "probe", painted(*BUILDS[1]), "heap")
        self.assertRegex(text, r"3,081 bytes +heap_peak +exact")
        text = transcript(HARNESS, "stat", "--backend", "probe", "-e", "instructions", "-x", ",",
                          painted(*BUILDS[4]), "overflow")
        self.assertRegex(text, r"(?m)^16384,bytes,stack_peak@deep,.*lower-bound$")
        self.assertRegex(text, r"(?m)^16384,bytes,stack_reserved,")

    def test_the_fixture(self) -> None:
        report = Report(FIXTURE.read_text())
        self.assertEqual(report.run["memory"], {
            "stack_peak": 712, "stack_reserved": 1024, "task.radio.stack_peak": 512,
            "task.radio.stack_reserved": 512, "heap_peak": 1400, "heap_allocations": 9,
            "heap_unfreed": 40, "heap_reserved": 512})
        self.assertEqual(depth(report, "filter"), 640)
        self.assertIn("the stack of 'radio' is full", warnings(report))
        self.assertFalse(report.run["complete"])
        self.assertIn("outgrew the 512 bytes", warnings(report))

    def test_a_lost_record_is_no_zero(self) -> None:
        report = Report(FIXTURE.read_text().replace("peak=1400", "peak=1"))
        self.assertNotIn("heap_peak", report.run["memory"])
        self.assertIn("damaged", warnings(report))

    def test_streams_of_one_run_merge_as_a_maximum(self) -> None:
        report = Report("".join(
            wire_log("begin run=1", f"region id=0 name=work calls=1 stack_peak={peak}",
                     f"stack size=4096 peak={peak + 8}", "end", stream=peak)
            for peak in (200, 300, 100)))
        self.assertEqual((report.regions["work"]["calls"], depth(report, "work")), (3, 300))
        self.assertEqual(report.run["memory"], {"stack_peak": 308, "stack_reserved": 4096})

    def test_an_earlier_report_bounds_what_the_last_has_lost(self) -> None:
        first, last = (wire_log(f"begin report={number}", f"stack size=4096 peak={peak}",
                                f"heap peak={peak} allocations=2 unfreed=10", "end", stream=0)
                       for number, peak in enumerate((100, 200)))
        report = Report(first + last.replace("heap", "heaq"))
        self.assertEqual([report.run["memory"][name] for name in ("stack_peak", "heap_peak")],
                         [200, 100])
        self.assertEqual([report.run["bounds"]["memory.heap_" + name]
                          for name in ("peak", "unfreed")], ["lower", "approximate"])

    def test_limits(self) -> None:
        """A lower bound holds no limit unless it is asked to, and a full stack never does."""
        roomy = new_path("log")
        roomy.write_text(boot("cortex-m0", painted(*BUILDS[0]), "frames"))
        for log, limit, status in (
                (roomy, "heap_peak=32K", 0), (roomy, "stack_peak@inner=1K", 1),
                (roomy, "stack_peak@inner=2K", 2), (roomy, "painted-stack_peak@inner=2K", 0),
                (roomy, "painted-stack_peak=6K", 1), (roomy, "painted-stack_peak=+0", 0),
                (roomy, "painted-heap_peak=32K", 2),
                (FIXTURE, "painted-task.radio.stack_peak=1K", 2)):
            with self.subTest(limit):
                outcome = harness("compare", log, log, "--limit", limit, status=None)
                self.assertEqual(outcome.returncode, status, outcome.stdout)


if __name__ == "__main__":
    unittest.main()
