"""Regions that are named at run time, and counts of items, under every recorder of regions."""

import unittest
from pathlib import Path

from tests.support.compiler import WARNINGS, build, compile_object
from tests.support.firmware import image
from tests.support.paths import RUNTIME, programs_beside
from tests.support.process import Word
from tests.support.results import Json, Result
from tests.support.targets import HOST, LINUX

PROGRAMS = programs_beside(__file__)
IN_C, IN_CXX = PROGRAMS / "names.c", PROGRAMS / "names.cpp"
MARKERS = "-DHARNESS_MARKERS_ONLY"
ENGINES = ("native", "qemu", "qemu-log") if HOST == "x86_64" else ("qemu", "qemu-log")
ITEMS = (0, 1, 1000, 5_000_000_000)

Figures = dict[str, tuple[int, int, int]]


def loop(turns: int) -> int:
    return 2 * turns + 1


# The calls, items and instructions of each region.
KNOWN = {f"size/{size}": (2, 2 * items, 2 * loop(10)) for size, items in enumerate(ITEMS)} | {
    "literal": (5, sum(ITEMS) + 100_000, 5 * loop(10)), "scope": (1, 0, loop(7))}
ODD = {"(unnamed)": (2, 0, 2 * loop(7))} | dict.fromkeys(
    ['"%s\\ @*+=\n\033', "é", "\\xfe", "\\xff"], (1, 0, loop(7)))
# The most that a region around another counts for handing over that one's name.
HANDOVER = 16


def stat(*command: Word, event: str = "instructions") -> Json:
    return Result.of("stat", "--timeout", "100", "-e", event, *command, status=None).runs[0]


def figures(run: Json, event: str = "instructions") -> Figures:
    return {each["name"]: (each["calls"], each.get("items", 0), each["counters"][event]["value"])
            for each in run["regions"] if each["calls"]}


def linux(source: Path, target: str, *flags: Word) -> Path:
    return build(source, target, "-O2", "-static", *flags)


class Names(unittest.TestCase):
    def check(self, *command: Word, regions: int = 4096) -> None:
        for scenario, expected in (("known", KNOWN), ("odd", ODD)):
            run = stat(*command, scenario)
            self.assertEqual((figures(run), run["complete"]), (expected, True))
            self.assertNotIn("no cost per item", " ".join(run["warnings"]))

        run = stat(*command, "nested")
        self.assertTrue(run["complete"])
        for name, calls, loops, inside in (("a", 3, 4, 3), ("b", 1, 2, 2)):
            self.assertEqual(figures(run)[name][0], calls)
            self.assertIn(figures(run)[name][2] - loops * loop(100), range(inside * HANDOVER + 1))

        run = stat(*command, "long")
        self.assertFalse(run["complete"])
        self.assertIn("too long", " ".join(run["warnings"]))
        self.assertGreater(figures(run)["around"][2], loop(100) + 2 * loop(7))
        self.assertEqual(set(figures(run)), {"around", "x" * 4096} if regions == 4096
                         else {"around"})

        run = stat(*command, "many")
        self.assertFalse(run["complete"])
        self.assertIn(f"({4100 - regions:,} calls not counted)", " ".join(run["warnings"]))
        counted = figures(run)
        self.assertEqual(counted.pop("aaaa"), (2, 0, 2 * loop(7)))
        self.assertEqual(list(counted.values()), [(1, 0, loop(7))] * (regions - 1))

        self.assertIn("'(unnamed)' was ended but not begun",
                      " ".join(stat(*command, "stray")["warnings"]))

    def test_markers_alone(self) -> None:
        self.check("--backend", ENGINES[0], linux(IN_C, HOST, MARKERS))

    def test_the_runtime_under_an_engine(self) -> None:
        self.check("--backend", ENGINES[0], linux(IN_C, HOST, RUNTIME))

    def test_every_engine(self) -> None:
        for engine in ENGINES:
            for way in (MARKERS, RUNTIME):
                with self.subTest(engine=engine, way=way):
                    run = stat("--backend", engine, linux(IN_C, HOST, way), "known")
                    self.assertEqual(figures(run), KNOWN)

    def test_every_instruction_set(self) -> None:
        for target in (*LINUX, "cortex-m0", "cortex-m4", "cortex-a15", "cortex-a53"):
            with self.subTest(target):
                program = build(IN_C, target, "-O2", MARKERS, *["-static"] * (target in LINUX))
                self.assertEqual(figures(stat(program, "known")), KNOWN)

    def test_the_probes_of_firmware(self) -> None:
        for target in ("cortex-a15", "cortex-a53"):
            with self.subTest(target):
                self.check("--backend", "probe", image(target, IN_C), regions=32)

    def test_the_runtime_of_a_microcontroller_tells_the_engine(self) -> None:
        firmware = image("cortex-m4", IN_C, "-DHARNESS_NAME_BYTES=64")
        self.assertEqual(figures(stat(firmware, "known")), KNOWN)
        with self.assertRaisesRegex(AssertionError, "needs_HARNESS_NAME_BYTES"):
            image("cortex-m4", IN_C)

    def test_the_probe_of_linux(self) -> None:
        program = linux(IN_C, HOST, RUNTIME)
        for scenario, expected in (("known", KNOWN), ("odd", ODD)):
            run = stat("--backend", "perf", program, scenario, event="page-faults")
            self.assertEqual({name: each[:2] for name, each in figures(run, "page-faults").items()},
                             {name: each[:2] for name, each in expected.items()})

    def test_strings_views_and_templates(self) -> None:
        prefix = "a name too long to lie in the string/"
        for way in (MARKERS, compile_object("gcc -O2", RUNTIME)):
            program = linux(IN_CXX, HOST, "-std=c++17", way)
            run = stat("--backend", ENGINES[0], program)
            self.assertTrue(run["complete"])
            counted = figures(run)
            self.assertEqual(counted.pop("thrown")[0], 1)
            self.assertEqual(counted, {
                f"{prefix}2": (1, 0, loop(10)), f"{prefix}4": (2, 0, 2 * loop(10)),
                "view": (1, 5, loop(20)), "temporary": (1, 7, loop(30)),
                "destructor": (1, 3, loop(1))})
            run = stat("--backend", ENGINES[0], program, "with a zero byte")
            self.assertEqual((run["complete"], figures(run)["view"][0]), (False, 1))

    def test_no_compiler_warns(self) -> None:
        for compiler, source in (("gcc -std=c99 -O0", IN_C), ("clang -std=c99 -O2", IN_C),
                                 ("clang++ -std=c++17 -Wold-style-cast -O0", IN_CXX)):
            for way in ("", MARKERS, "-DHARNESS_DISABLE"):
                compile_object(f"{compiler} {WARNINGS} {way}", source)


if __name__ == "__main__":
    unittest.main()
