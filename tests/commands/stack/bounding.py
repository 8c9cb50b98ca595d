"""Builds the programs of this folder, and reads the static worst case from `harness memory`."""

import functools
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "memory"))

import following  # noqa: E402
from following import (BOARD_TABLE, LINUX, ROOT, Followed, Json, compiler_frames,  # noqa: E402
                       memory, new_folder)

__all__ = ["LINUX", "PROGRAMS", "ROOT", "Followed", "build", "chain_of", "compiler_frames",
           "holes_of", "memory", "new_folder", "static", "worst_from"]

PROGRAMS = Path(__file__).resolve().parent / "programs"


@functools.cache
def build(source: str, target: str, *flags: str, clang: bool = False) -> Path:
    """The compiler's own figure for each frame is beside the program."""
    # No .su file counts a leaf's red zone, so only hand-written code has one here.
    flags += ("-mno-red-zone",) if target == "x86_64" else ()
    if not clang:
        return following.build(str(PROGRAMS / source), target, *flags)
    folder = new_folder()
    triplet = LINUX.get(target) or BOARD_TABLE[target]["triplet"]
    cpu = [] if target in LINUX else [*BOARD_TABLE[target]["compile_flags"], "-fshort-enums"]
    subprocess.run(["clang", f"--target={triplet}", *cpu, *flags, "-fstack-usage", "-c",
                    PROGRAMS / source, "-o", "clang.o"], cwd=folder, check=True)
    program = following.build(str(folder / "clang.o"), target)
    # Clang leaves out x86's return address, which GCC counts.
    extra = 8 if target == "x86_64" else 0
    rows = [line.split("\t") for line in (folder / "clang.su").read_text().splitlines()]
    (program.parent / "clang.su").write_text("".join(f"{row[0]}\t{int(row[1]) + extra}\n"
                                                     for row in rows))
    return program


def static(program: Path, *options: str | Path, status: int = 0, **variables: str) -> Followed:
    return memory("--static", *options, program, status=status, **variables)


def worst_from(seen: Followed) -> dict[str, Json]:
    return {root["function"]: root for root in seen.detail["worst_cases"]}


def chain_of(root: Json) -> list[tuple[str, int]]:
    return [(frame["function"], frame["bytes"] * frame.get("times", 1)) for frame in root["chain"]]


def holes_of(root: Json) -> list[tuple[str, str]]:
    return sorted((hole["kind"], hole["function"]) for hole in root.get("holes", []))
