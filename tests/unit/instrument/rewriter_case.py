"""Builds programs for each instruction set, wraps functions of them, and runs them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tests.support.case import FolderTest
from tests.support.compiler import compile_and_link
from tests.support.paths import BUILD
from tests.support.process import Word, output, run
from tests.support.targets import HOST, tool, triplet, user_emulator

HERE = Path(__file__).resolve().parent
DRIVER = BUILD / "tests/bin/interpose_driver"


@dataclass(frozen=True)
class Isa:
    name: str
    target: str

    @property
    def triplet(self) -> str:
        return triplet(self.target)

    @property
    def libc(self) -> Path:
        return Path(output(self.tool("gcc"), "-print-file-name=libc.so.6").strip()).resolve()

    def tool(self, name: str) -> str:
        return tool(self.target, name)

    def run(self, program: Path, libraries: Path | None = None) -> tuple[int, str]:
        """The status and output under QEMU, which must be the same as natively."""
        ways = [[*user_emulator(self.target), "-E"], *([["env"]] if self.target == HOST else [])]
        runs = [run(*way, f"LD_LIBRARY_PATH={libraries or ''}", program, status=None)
                for way in ways]
        results = {(done.returncode, done.stdout + done.stderr) for done in runs}
        assert len(results) == 1, f"{program} differs natively: {results}"
        return results.pop()


X86 = Isa("x86_64", "x86_64")
AARCH64 = Isa("aarch64", "aarch64")
ARM = Isa("arm", "armv7")
RISCV = Isa("riscv64", "riscv64")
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
    rows = (line.split() for line in output("readelf", "-sW", file).splitlines())
    return {
        row[7].split("@")[0]: int(row[1], 16)
        for row in rows
        if len(row) >= 8 and row[3] == "FUNC" and row[6] != "UND"
    }


def wrap_addresses(file: Path, addresses: dict[str, int], path: Path | None = None) -> Copy:
    copy = Copy(path or file.with_name(file.name + ".wrapped"), {}, {})
    names = list(addresses)
    listed = " ".join(f"{address:x}" for address in addresses.values())
    for line in output(DRIVER, file, copy.path, input=listed).splitlines():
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


class RewritingTest(FolderTest):
    def link(self, name: str, compiler: str, *arguments: Word) -> Path:
        compile_and_link(compiler, *arguments, result=self.folder / name)
        return self.folder / name
