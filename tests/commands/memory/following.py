"""Builds programs for any target, and runs `harness memory` on them."""

import functools
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
PROGRAMS = Path(__file__).resolve().parent / "programs"
HARNESS = os.environ["HARNESS_PROGRAM"]
BOARDS = ROOT / "backends/boards"
BOARD_TABLE = json.loads((BOARDS / "boards.json").read_text())
LINUX = {"x86_64": "x86_64-linux-gnu", "aarch64": "aarch64-linux-gnu",
         "armv7": "arm-linux-gnueabihf", "riscv64": "riscv64-linux-gnu"}

_scratch = tempfile.TemporaryDirectory()
Json = dict[str, Any]


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=_scratch.name))


@functools.cache
def build(source: str, target: str, *flags: str) -> Path:
    """GCC's own figure for each frame is beside the program."""
    folder = new_folder()
    driver = "g++" if source.endswith(".cpp") else "gcc"
    command: list[str | Path]
    if target in LINUX:
        command = [f"{LINUX[target]}-{driver}", PROGRAMS / source, "-pthread"]
    else:
        board = BOARD_TABLE[target]
        command = [f"{board['triplet']}-{driver}", *board["compile_flags"], f"-I{ROOT}",
                   PROGRAMS / source, BOARDS / target / "board.c", f"-L{BOARDS}",
                   f"-T{BOARDS / target / 'board.ld'}", *board["link_flags"]]
    subprocess.run([*command, "-g", "-fstack-usage", *flags, "-o", "program"], cwd=folder,
                   check=True)
    return folder / "program"


def compiler_frames(program: Path) -> dict[str, int]:
    rows = [line.split("\t") for usage in program.parent.glob("*.su")
            for line in usage.read_text().splitlines()]
    return {row[0].rpartition(":")[2]: int(row[1]) for row in rows}


@dataclass
class Followed:
    status: int
    out: str
    err: str
    run: Json

    @property
    def numbers(self) -> Json:
        return dict(self.run["memory"])

    @property
    def detail(self) -> Json:
        return dict(self.run["memory_detail"])

    @property
    def warnings(self) -> str:
        return "\n".join(self.run["warnings"])

    def bound(self, name: str) -> str | None:
        bound: str | None = self.run.get("bounds", {}).get(f"memory.{name}")
        return bound

    def allocators(self, heap: str = "heap") -> dict[str, Json]:
        [use] = [use for use in self.detail["heaps"] if use["name"] == heap]
        return {row["chain"][0]["function"]: row for row in use["functions"]}


def memory(*arguments: str | Path, status: int = 0, **variables: str) -> Followed:
    folder = new_folder()
    saved = folder.with_suffix(".json")
    done = subprocess.run([HARNESS, "memory", "--save", saved, *arguments], capture_output=True,
                          env=os.environ | {"TMPDIR": str(folder)} | variables, text=True,
                          stdin=subprocess.DEVNULL, check=False, timeout=250)
    assert done.returncode == status, f"{arguments}: {done.returncode}\n{done.stdout}{done.stderr}"
    assert not list(folder.iterdir()), "a temporary file is left"
    run = json.loads(saved.read_text())["runs"][0] if saved.exists() else {}
    return Followed(done.returncode, done.stdout, done.stderr, run)


def observe(*arguments: str | Path, status: int = 0) -> Followed:
    return memory("--no-static", *arguments, status=status)


def frames_of(stack: Json) -> list[tuple[str, int]]:
    return [(frame.get("function", "..."), frame.get("bytes", 0)) for frame in stack["chain"]]
