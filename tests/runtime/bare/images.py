"""Builds firmware, runs it on QEMU, and reads what it reports with `harness collect`."""

import itertools
import json
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
PROGRAMS = Path(__file__).resolve().parent / "programs"
RUNTIME = ROOT / "harness/harness.c"
BOARDS = ROOT / "backends/boards"
WARNINGS = "-Wall -Wextra -pedantic -Wconversion -Wshadow -Werror"
MACHINES = {
    "cortex-a53": "qemu-system-aarch64 -cpu cortex-a53 -m 256M -M virt",
    "cortex-a15": "qemu-system-arm -cpu cortex-a15 -m 256M -M virt",
    "cortex-a9": "qemu-system-arm -m 1G -M xilinx-zynq-a9",
    "cortex-m0": "qemu-system-arm -global nrf51-soc.sram-size=1048576 -M microbit",
    "cortex-m4": "qemu-system-arm -M mps2-an386",
    "cortex-m55": "qemu-system-arm -M mps3-an547",
}

_folder = tempfile.TemporaryDirectory()
_numbers = itertools.count()


def new_path(name: str) -> Path:
    return Path(_folder.name) / f"{next(_numbers)}-{name}"


def run(*command: str | Path) -> str:
    """The command must succeed. Returns its output and its errors together."""
    outcome = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                             stderr=subprocess.STDOUT, check=False, encoding="utf-8", timeout=100)
    assert outcome.returncode == 0, f"{command}: {outcome.returncode}\n{outcome.stdout}"
    return outcome.stdout


@cache
def compiled(compiler: str, source: Path) -> Path:
    """`compiler` is a command with its flags."""
    output = new_path(source.stem + ".o")
    run(*compiler.split(), f"-I{ROOT}", "-c", source, "-o", output)
    return output


@cache
def image(target: str, source: str, flags: str = "", program_flags: str = "") -> Path:
    """A program of this folder, with the runtime and the target's board."""
    board = json.loads((BOARDS / "boards.json").read_text())[target]
    compiler = " ".join([board["triplet"] + "-gcc", *board["compile_flags"], "-O2"])
    output = new_path(target + ".elf")
    run(*compiler.split(), compiled(f"{compiler} {program_flags}", PROGRAMS / source),
        compiled(f"{compiler} {flags}", RUNTIME), compiled(compiler, BOARDS / target / "board.c"),
        f"-L{BOARDS}", "-T", BOARDS / target / "board.ld", *board["link_flags"], "-o", output)
    return output


def boot(target: str, elf: Path, scenario: str, options: str = "", shift: int | None = 0) -> str:
    """`options` continue the machine's name, as in ",secure=on"."""
    icount = [] if shift is None else ["-icount", f"shift={shift},sleep=off"]
    return run(*(MACHINES[target] + options).split(), "-nodefaults", "-display", "none",
               "-no-reboot", *icount, "-kernel", elf,
               "-semihosting-config", f"enable=on,target=native,arg=image,arg={scenario}")


class Report:
    """The last report of a log, as `harness collect` reads it and as it was sent."""

    def __init__(self, log: str) -> None:
        self.log = log
        text, saved = new_path("log"), new_path("result.json")
        text.write_text(log)
        run(os.environ["HARNESS_PROGRAM"], "collect", text, "--save", saved)
        self.run = json.loads(saved.read_text())["runs"][-1]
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
