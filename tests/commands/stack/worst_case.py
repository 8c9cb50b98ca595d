"""Reads the static worst case from `harness memory`, for the programs of this folder."""

import functools
from pathlib import Path
from typing import Any

from tests.support.compiler import build, compile_object
from tests.support.memory import MemoryResult, memory
from tests.support.paths import programs_beside
from tests.support.process import Word
from tests.support.results import Json
from tests.support.targets import LINUX, compile_flags, triplet

PROGRAMS = programs_beside(__file__)


@functools.cache
def with_frames(source: Word, target: str, *flags: Word, clang: bool = False) -> Path:
    """A program with the compiler's own figure for each frame beside it."""
    # No .su file counts a leaf's red zone, so only hand-written code has one here.
    flags += ("-fstack-usage", "-mno-red-zone") if target == "x86_64" else ("-fstack-usage",)
    if not clang:
        return build(PROGRAMS / source, target, "-g", *flags)
    cpu = [] if target in LINUX else [*compile_flags(target), "-fshort-enums"]
    compiler = " ".join(["clang", f"--target={triplet(target)}", *cpu, *map(str, flags)])
    code = compile_object(compiler, PROGRAMS / source)
    program = build(code, target, "-g", "-fstack-usage")
    # Clang leaves out x86's return address, which GCC counts.
    extra = 8 if target == "x86_64" else 0
    rows = [line.split("\t") for line in code.with_suffix(".su").read_text().splitlines()]
    (program.parent / "clang.su").write_text("".join(f"{row[0]}\t{int(row[1]) + extra}\n"
                                                     for row in rows))
    return program


def static(program: Path, *arguments: Word, **options: Any) -> MemoryResult:
    return memory("--static", *arguments, program, **options)


def worst_from(seen: MemoryResult) -> dict[str, Json]:
    return {root["function"]: root for root in seen.detail["worst_cases"]}


def chain_of(root: Json) -> list[tuple[str, int]]:
    return [(frame["function"], frame["bytes"] * frame.get("times", 1)) for frame in root["chain"]]


def holes_of(root: Json) -> list[tuple[str, str]]:
    return sorted((hole["kind"], hole["function"]) for hole in root.get("holes", []))
