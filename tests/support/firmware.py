"""Boots firmware on QEMU, and reads what it reports with `harness collect`."""

import re
from pathlib import Path
from typing import Any

from tests.support.compiler import build, compile_object
from tests.support.paths import ROOT, RUNTIME, new_file
from tests.support.process import transcript
from tests.support.results import Result
from tests.support.targets import compile_flags, tool, triplet

# The machines come from the table in the manual, which is thereby tested too.
_MACHINES = dict(re.findall(r"^\| `(cortex-\w+)` \| `([^`]+)` \|",
                            (ROOT / "docs/reference/targets.md").read_text(), re.MULTILINE))
# A program whose regions have known counts.
KNOWN_REGIONS = ROOT / "tests/runtime/bare/programs/known.c"


def runtime_object(board: str, flags: str) -> Path:
    return compile_object(" ".join([tool(board, "gcc"), *compile_flags(board), flags]), RUNTIME)


def image(board: str, source: Path, flags: str = "", program_flags: str = "") -> Path:
    """The source at -O2, linked with a region runtime that is compiled with `flags`."""
    return build(source, board, "-O2", *program_flags.split(),
                 runtime_object(board, f"-O2 {flags}"))


def emulator(board: str, elf: Path, options: str = "", shift: int | None = 0) -> list[str]:
    """`options` continue the machine's name, as in ",secure=on". An instruction takes 2**shift
    nanoseconds; with None, QEMU does not count instructions."""
    machine, *settings = _MACHINES[board].split()
    icount = [] if shift is None else ["-icount", f"shift={shift},sleep=off"]
    return [f"qemu-system-{triplet(board).split('-')[0]}", *settings, "-M",
            *(machine + options).split(), "-nodefaults", "-display", "none", "-no-reboot", *icount,
            "-kernel", str(elf)]


def semihosting(*arguments: str) -> list[str]:
    """The options that give firmware a console and a command line."""
    return ["-semihosting-config", ",arg=".join(["enable=on,target=native", "image", *arguments])]


def boot(board: str, elf: Path, scenario: str, options: str = "", shift: int | None = 0) -> str:
    """All that the firmware printed. It must end with status 0."""
    return transcript(*emulator(board, elf, options, shift), *semihosting(scenario), timeout=100)


class Report:
    """The last report of a log, as `harness collect` reads it and as it was sent."""

    def __init__(self, log: str) -> None:
        self.log = log
        self.run = Result.of("collect", new_file("log", log)).runs[-1]
        self.regions = {region["name"]: region for region in self.run.get("regions", [])}

    def counter(self, region: str, event: str) -> dict[str, Any]:
        counter: dict[str, Any] = self.regions[region]["counters"][event]
        return counter

    def totals(self, event: str) -> dict[str, tuple[int, int]]:
        """The calls and the total of each region."""
        return {name: (region["calls"], region["counters"][event]["value"])
                for name, region in self.regions.items()}

    def records(self, kind: str) -> list[dict[str, str]]:
        last = self.log[self.log.rindex(" 0 begin ") - len("@harness1 0"):]
        lines = [line.split() for line in last.splitlines() if line.startswith("@harness1")]
        return [dict(word.split("=") for word in words[4:-1]) for words in lines
                if words[3] == kind]

    def event(self, name: str) -> dict[str, str]:
        return next(event for event in self.records("event") if event["name"] == name)

    def sent(self, region: str, event: str) -> dict[str, str]:
        """The record of a count. The reader shows none of an emulator's cycles."""
        place = next(each["id"] for each in self.records("region") if each["name"] == region)
        return next(count for count in self.records("count")
                    if (count["region"], count["event"]) == (place, self.event(event)["id"]))
