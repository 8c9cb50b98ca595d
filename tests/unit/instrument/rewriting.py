"""Builds programs for each instruction set, wraps functions of them, and runs them."""

import os
import subprocess
import tempfile
import unittest
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
DRIVER = Path(os.environ["HARNESS_PROGRAM"]).parents[1] / "tests/bin/interpose_driver"


def output_of(*command: str | Path, given: str = "") -> str:
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise AssertionError(f"{command} ended with {done.returncode}: {done.stderr}")
    return done.stdout


@dataclass(frozen=True)
class Isa:
    name: str
    triplet: str

    @property
    def native(self) -> bool:
        return self.name == os.uname().machine

    @property
    def libc(self) -> Path:
        return Path(output_of(self.tool("gcc"), "-print-file-name=libc.so.6").strip()).resolve()

    def tool(self, name: str) -> str:
        return f"{self.triplet}-{name}"

    def run(self, program: Path, libraries: Path | None = None) -> tuple[int, str]:
        """The status and output under QEMU, which must be the same as natively."""
        emulator = [f"qemu-{self.name}", *([] if self.native else ["-L", f"/usr/{self.triplet}"])]
        search = f"LD_LIBRARY_PATH={libraries or ''}"
        ways = [[*emulator, "-E", search], *([["env", search]] if self.native else [])]
        results = set()
        for way in ways:
            done = subprocess.run(
                [*way, program], capture_output=True, text=True, check=False, timeout=120
            )
            results.add((done.returncode, done.stdout + done.stderr))
        if len(results) != 1:
            raise AssertionError(f"{program} differs natively: {results}")
        return results.pop()


X86 = Isa("x86_64", "x86_64-linux-gnu")
AARCH64 = Isa("aarch64", "aarch64-linux-gnu")
ARM = Isa("arm", "arm-linux-gnueabihf")
RISCV = Isa("riscv64", "riscv64-linux-gnu")
ISAS = (X86, AARCH64, ARM, RISCV)


class Wrapper(NamedTuple):
    function: int
    start: int
    moved: int
    end: int
    frame: int
    on_entry: int
    on_return: int


@dataclass
class Copy:
    path: Path
    wrapped: dict[str, Wrapper]
    refused: dict[str, str]


def functions_of(file: Path) -> dict[str, int]:
    """Each address has its Thumb bit."""
    rows = (line.split() for line in output_of("readelf", "-sW", file).splitlines())
    return {
        row[7].split("@")[0]: int(row[1], 16)
        for row in rows
        if len(row) >= 8 and row[3] == "FUNC" and row[6] != "UND"
    }


def wrap_addresses(file: Path, addresses: dict[str, int], path: Path | None = None) -> Copy:
    copy = Copy(path or file.with_name(file.name + ".wrapped"), {}, {})
    names = list(addresses)
    listed = " ".join(f"{address:x}" for address in addresses.values())
    for line in output_of(DRIVER, file, copy.path, given=listed).splitlines():
        outcome, tag, rest = line.split(" ", 2)
        if outcome == "refused":
            copy.refused[names[int(tag)]] = rest
        else:
            copy.wrapped[names[int(tag)]] = Wrapper(*map(int, rest.split()))
    return copy


def wrap(file: Path, names: Iterable[str], path: Path | None = None) -> Copy:
    """Leaves out the Thumb bit, which the rewriter must find."""
    known = functions_of(file)
    mask = ~1 if file.read_bytes()[4] == 1 else ~0
    return wrap_addresses(file, {name: known[name] & mask for name in names}, path)


class RewritingTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def build(self, name: str, *command: str | Path) -> Path:
        output_of(*command, "-o", self.folder / name)
        return self.folder / name
