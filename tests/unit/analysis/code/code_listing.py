"""Builds files in a folder of the test's own, and reads their code with harness and objdump."""

import bisect
import csv
import io
import os
import re
import subprocess
import tempfile
import unittest
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
HARNESS = os.environ["HARNESS_PROGRAM"]
LISTER = Path(HARNESS).with_name("list_code")

X86, AARCH64, ARM, RISCV = LINUX = ("x86_64-linux-gnu", "aarch64-linux-gnu", "arm-linux-gnueabihf",
                                    "riscv64-linux-gnu")
BARE = "arm-none-eabi"


def output(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          errors="replace", timeout=120, check=False)
    if done.returncode != 0:
        raise AssertionError(f"{command} ended with {done.returncode}: {done.stderr}")
    return done.stdout


@dataclass
class Function:
    name: str
    kind: str
    parent: str
    start: int
    end: int
    instructions: int
    instruction_bytes: int
    padding_instructions: int
    padding_bytes: int
    data_bytes: int
    undecodable_bytes: int
    calls: list[str] = field(default_factory=list)  # such as "tail import puts"
    switches: list[list[int]] = field(default_factory=list)


def functions_of(path: Path) -> list[Function]:
    functions: list[Function] = []
    for kind, *words in map(str.split, output(LISTER, path).splitlines()):
        if kind == "function":
            numbers = [int(word, 16) for word in words[3:5]] + [int(word) for word in words[5:]]
            functions.append(Function(*words[:3], *numbers))  # type: ignore[arg-type]
        elif kind == "switch":
            functions[-1].switches.append([int(word, 16) for word in words[1:]])
        elif kind != "between":
            functions[-1].calls.append(" ".join([kind, *words[1:]]))
    return functions


def by_name(path: Path) -> dict[str, Function]:
    return {function.name: function for function in functions_of(path)}


def reach_of(path: Path, root: str) -> tuple[set[str], list[str]]:
    """The functions, and the holes."""
    lines = [line.split() for line in output(LISTER, path, root).splitlines()]
    return ({words[1] for words in lines if words[0] == "reached"},
            sorted(" ".join(words[2:]) for words in lines if words[0] != "reached"))


def size_rows(path: Path) -> list[tuple[str, int, int, int]]:
    """The name, start, end and instructions of each row of `harness size` that has any."""
    rows = csv.DictReader(io.StringIO(output(HARNESS, "size", "--format", "csv", path)))
    return [(row["name"], int(row["start"], 0), int(row["start"], 0) + int(row["size"]),
             int(row["instructions"])) for row in rows if row["instructions"] not in ("", "0")]


class Disassembly:
    """What objdump takes for instructions."""

    def __init__(self, triple: str, path: Path) -> None:
        text = output(f"{triple}-objdump", "-dwz", "--no-show-raw-insn", path)
        lines = re.findall(r"^ *([0-9a-f]+):\t(?!\.word|\.short|\.byte)(\S.*)", text, re.MULTILINE)
        self.text = {int(address, 16): words for address, words in lines}
        self.addresses = sorted(self.text)

    def between(self, start: int, end: int) -> list[int]:
        return self.addresses[bisect.bisect_left(self.addresses, start):
                              bisect.bisect_left(self.addresses, end)]


class CodeTest(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def build(self, command: str, *sources: object) -> Path:
        """The same command gives the same file, which is built once."""
        words = [*command.split(), *map(str, sources)]
        path = self.folder / f"{hash(tuple(words)) % 2**64:x}"
        if not path.exists():
            output(*words, "-o", path)
        return path

    def assemble(self, command: str, text: str) -> Path:
        source = self.folder / f"{hash(text) % 2**64:x}.s"
        source.write_text(text + "\n")
        return self.build(command, source)

    def strip(self, triple: str, path: Path) -> Path:
        return self.build(f"{triple}-strip", path)
