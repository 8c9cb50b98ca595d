"""The ways to run a program: plainly, under harness, and under each peer."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .process import BenchError
from .workspace import system_program

Counts = dict[str, int]


@dataclass(frozen=True)
class Tool:
    name: str
    # The words that go before the program, given the file in which the tool leaves its counts.
    prefix: Callable[[Path], list[str]]
    read_counts: Callable[[Path], Counts] = lambda report: {}


def plain() -> Tool:
    return Tool("plain", lambda report: [])


def read_harness_counts(report: Path) -> Counts:
    [run] = json.loads(report.read_text())["runs"]
    if not run["complete"] or run["counters"]["instructions"]["value"] is None:
        raise BenchError(f"harness did not count the whole program: {run['warnings']}")
    return {name: counter["value"] for name, counter in run["counters"].items()
            if counter["value"] is not None}


def harness(program: Path, backend: str, *options: str, name: str = "harness",
            events: str = "instructions,rep-iterations") -> Tool:
    command = [str(program), "stat", "--backend", backend, "-e", events, *options]
    return Tool(name, lambda report: [*command, "--save", str(report), "--"], read_harness_counts)


def read_cachegrind_counts(report: Path) -> Counts:
    if summary := re.search(r"^summary: (\d+)", report.read_text(), re.MULTILINE):
        return {"instructions": int(summary[1])}
    raise BenchError("Cachegrind wrote no summary")


def cachegrind() -> Tool:
    command = [system_program("valgrind"), "--tool=cachegrind", "--cache-sim=no"]
    return Tool("Cachegrind", lambda report: [*command, f"--cachegrind-out-file={report}"],
                read_cachegrind_counts)
