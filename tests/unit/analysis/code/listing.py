"""Builds files, and reads their code with harness and with objdump."""

import bisect
import csv
import functools
import io
import re
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.compiler import compile_and_link, compile_object
from tests.support.paths import HARNESS, new_file, new_path
from tests.support.process import Word, output
from tests.support.targets import LINUX

HERE = Path(__file__).resolve().parent
LISTER = Path(HARNESS).with_name("list_code")

X86, AARCH64, ARM, RISCV = TRIPLETS = tuple(LINUX.values())
BARE = "arm-none-eabi"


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


@functools.cache
def made_by(command: str, *inputs: Word) -> Path:
    """The file that a compiler's or linker's command line makes."""
    if "-c" in command.split():
        return compile_object(command, Path(*inputs))
    result = new_path("file")
    compile_and_link(*command.split(), *inputs, result=result)
    return result


def assembled(command: str, text: str) -> Path:
    return made_by(command, new_file("code.s", text + "\n"))


def stripped_copy(triple: str, path: Path) -> Path:
    copy = new_path("stripped")
    output(f"{triple}-strip", path, "-o", copy)
    return copy
