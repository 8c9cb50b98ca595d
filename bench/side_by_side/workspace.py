"""The programs and inputs of a benchmark run, each made when it is first asked for."""

import itertools
import random
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .process import SYSTEM_PATH, BenchError

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "bench" / "programs"
C_FLAGS = ["-O2", "-pthread"]


def system_program(name: str) -> str:
    if path := shutil.which(name, path=SYSTEM_PATH):
        return path
    raise BenchError(f"{name} is not installed; see scripts/packages/bench.txt")


def prose(size: int) -> bytes:
    """Lines of made-up words with Zipf's frequencies, the same on every run."""
    generator = random.Random(1)
    letters = "etaoinshrdlcumwfgypbvkjxqz"
    words = ["".join(generator.choices(letters, range(26, 0, -1), k=2 + rank % 9))
             for rank in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    text = bytearray()
    while len(text) < size:
        text += " ".join(generator.choices(words, cum_weights=weights, k=12)).encode() + b"\n"
    return bytes(text[:size])


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def program(self, name: str, *flags: str, compiler: str = "gcc") -> str:
        """bench/programs/NAME.c, compiled for this machine unless the compiler is for another."""
        path = self.folder / "".join([compiler.removesuffix("gcc"), name, *flags])
        if not path.exists():
            source = PROGRAMS / f"{name}.c"
            subprocess.run([system_program(compiler), *C_FLAGS, *flags, f"-I{ROOT}", str(source),
                            "-o", str(path), "-lm"], check=True)
        return str(path)

    def text(self, kilobytes: int) -> Path:
        path = self.folder / f"text-{kilobytes}"
        if not path.exists():
            path.write_bytes(prose(kilobytes * 1000))
        return path
