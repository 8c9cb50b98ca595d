"""One table of begins and ends, held against every recorder of regions."""

import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.runtime.linux.recorder import PROGRAMS
from tests.support.compiler import build
from tests.support.firmware import image
from tests.support.paths import RUNTIME, new_file
from tests.support.process import Word
from tests.support.results import Json, Result
from tests.support.targets import HOST


@dataclass
class Want:
    """`work` is how many dots the outermost calls that ended have inside them."""
    calls: int
    work: int | None
    outermost: int = 1
    unclosed: int = 0
    strays: int = 0
    items: int = 0


# A capital begins a region and a small letter ends it. "(" and ")" are the scope S, "I" begins A
# with 5 items, and a dot is one unit of work. Each sequence runs inside the region Z, whose
# end gives up what is left open.
SEQUENCES = {
    "A.a.A..a": {"A": Want(2, 3, outermost=2)},
    "Aa": {"A": Want(1, 0)},
    "A.B..C.cb.a": {"A": Want(1, 5), "B": Want(1, 3), "C": Want(1, 1)},
    "A.A.A.a.a.a": {"A": Want(3, 5)},
    "A.B.A.B.b.a.b.a": {"A": Want(2, 7), "B": Want(2, 5)},
    "AB" * 40 + "." + "ba" * 40: {"A": Want(40, 1), "B": Want(40, 1)},
    "AAB.baB.ba": {"A": Want(2, 2), "B": Want(2, 2, outermost=2)},
    "(.A.(.)a.)": {"S": Want(2, 4), "A": Want(1, 2)},
    "I.aI.a": {"A": Want(2, 2, outermost=2, items=10)},
    "I.I.aa": {"A": Want(2, 2, items=10)},
    # Both outermost calls span their own begin and end, so no count is short.
    "A.B.A.b.a.a": {"A": Want(2, 5), "B": Want(1, 2)},
    "a.": {"A": Want(0, None, outermost=0, strays=1)},
    "A.aa": {"A": Want(1, 1, strays=1)},
    "A.aA.": {"A": Want(1, 1, unclosed=1)},
    "A.A.a": {"A": Want(1, None, outermost=0, unclosed=1)},
    "A.B.a.b": {"A": Want(1, 2), "B": Want(0, None, outermost=0, unclosed=1, strays=1)},
    "AAB.a.b.a": {"A": Want(2, 3), "B": Want(0, None, outermost=0, unclosed=1, strays=1)},
    "AABC.aB.ba": {"A": Want(2, 2), "B": Want(1, 1, unclosed=1),
                   "C": Want(0, None, outermost=0, unclosed=1)},
    "AABB.a.b.b.a": {"A": Want(2, 4), "B": Want(1, None, outermost=0, unclosed=1, strays=1)},
    "ABB.aB.b": {"A": Want(1, 1), "B": Want(1, 1, unclosed=2)},
    "(A.)A.a": {"S": Want(1, 1), "A": Want(1, 1, unclosed=1)},
    "I.aI.": {"A": Want(1, 1, unclosed=1, items=10)},
}
# These pass the limits of a runtime that is built with room for three names, two of them open at
# once in firmware. An exact engine has room, and counts them as they are.
BEYOND_LIMITS = {
    "A.aB.bC.cA.a": {"A": Want(2, 2, outermost=2), "B": Want(1, 1), "C": Want(1, 1)},
    "A.B.b.aB.b": {"A": Want(1, 3), "B": Want(2, 2, outermost=2)},
}
SMALL = "-DHARNESS_MAX_REGIONS=3 -DHARNESS_MAX_OPEN=2"


def code_of(number: int, sequence: str) -> str:
    """Its regions have its number after their names."""
    steps = {"(": '{ HARNESS_REGION("S#");', ")": "}", ".": "work();",
             "I": 'HARNESS_BEGIN_ITEMS("A#", 5);'}
    for name in "ABCZ":
        steps |= {name: f'HARNESS_BEGIN("{name}#");', name.lower(): f'HARNESS_END("{name}#");'}
    code = " ".join(steps[step] for step in f"Z{sequence}z").replace("#", str(number))
    return f"case {number}: {code} break;\n"


ALL = list((SEQUENCES | BEYOND_LIMITS).items())
MANY_NAMES, DEEP = len(SEQUENCES), len(SEQUENCES) + 1
SOURCE = new_file("sequences.c", (PROGRAMS / "sequence.c").read_text().replace(
    "/* CASES */", "".join(code_of(number, row[0]) for number, row in enumerate(ALL))))


def linux_program(flags: str = "") -> Path:
    return build(SOURCE, HOST, "-O1", "-static", *flags.split(), f"-I{PROGRAMS}", RUNTIME)


def firmware(target: str, flags: str) -> Path:
    return image(target, SOURCE, flags, "-DCOUNTS_INSTRUCTIONS")


def stat(*arguments: Word) -> Json:
    return Result.of("stat", "--timeout", "100", *arguments, status=None).runs[0]


class Recorders(unittest.TestCase):
    def check_region(self, result: Any, name: str, want: Want, event: str, unit: int) -> None:
        [region] = [each for each in result["regions"] if each["name"] == name]
        self.assertEqual((region["calls"], region.get("outermost_calls", region["calls"]),
                          region.get("items", 0)), (want.calls, want.outermost, want.items), name)
        value = region["counters"][event]["value"]
        self.assertEqual(None if value is None else round(value / unit), want.work, name)
        for what, times in (("begun but not ended", want.unclosed),
                            ("ended but not begun", want.strays)):
            said = [int(line.split("(")[1].split()[0]) for line in result["warnings"]
                    if f"'{name}' was {what}" in line]
            self.assertEqual(said, [times] if times else [], name)
        is_short = value is not None and want.unclosed + want.strays != 0
        self.assertEqual(result.get("bounds", {}).get(f"regions.{name}.{event}"),
                         "lower" if is_short else None, name)

    def check(self, event: str, unit: int, *command: Word) -> None:
        for is_sound in (True, False):
            numbers = [number for number, (_, wants) in enumerate(ALL) if is_sound !=
                       any(want.unclosed + want.strays for want in wants.values())]
            result = stat("-e", event, *command, *map(str, numbers))
            self.assertEqual(result["complete"], is_sound)
            for number in numbers:
                sequence, wants = ALL[number]
                with self.subTest(sequence):
                    for name, want in (wants | {"Z": Want(1, sequence.count("."))}).items():
                        self.check_region(result, f"{name}{number}", want, event, unit)
        self.assertFalse(stat("-e", event, *command, "0", "-1")["complete"])

    def check_too_many_names(self, event: str, unit: int, *command: Word) -> None:
        result = stat("-e", event, *command, str(MANY_NAMES))
        self.assertFalse(result["complete"])
        self.assertEqual([each["name"][0] for each in result["regions"]], ["Z", "A", "B"])
        self.assertIn(f"full at 'C{MANY_NAMES}' (1 call not counted)", " ".join(result["warnings"]))
        self.check_region(result, f"A{MANY_NAMES}", Want(2, 2, outermost=2), event, unit)

    def test_linux(self) -> None:
        self.check("page-faults", 20, "--backend", "probe", linux_program())
        self.check_too_many_names("page-faults", 20, "--backend", "probe", linux_program(SMALL))

    def test_exact_engines(self) -> None:
        program = linux_program("-DCOUNTS_INSTRUCTIONS")
        for backend in ["qemu"] + ["native"] * (HOST == "x86_64"):
            with self.subTest(backend):
                self.check("instructions", 1000, "--backend", backend, program)

    def test_bare_metal(self) -> None:
        """Two events take the Cortex-A53's short path, and one its long path."""
        for events in ("instructions,cycles", "instructions"):
            with self.subTest(events):
                elf = firmware("cortex-a53",
                               f'-DHARNESS_MAX_REGIONS=99 -DHARNESS_EVENTS="{events}"')
                self.check("instructions", 1000, "--backend", "probe", elf)

    def test_bare_metal_beyond_its_limits(self) -> None:
        command = ("--backend", "probe", firmware("cortex-a53", SMALL))
        self.check_too_many_names("instructions", 1000, *command)
        result = stat("-e", "instructions", *command, str(DEEP))
        self.assertFalse(result["complete"])
        self.check_region(result, f"A{DEEP}", Want(1, 3), "instructions", 1000)
        self.check_region(result, f"B{DEEP}", Want(1, 1, strays=1), "instructions", 1000)


if __name__ == "__main__":
    unittest.main()
