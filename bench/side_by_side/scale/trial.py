"""Runs harness on the inputs of one size, and keeps what each command cost."""

import csv
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import process
from ..workspace import ROOT, system_program

Json = dict[str, Any]


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds, children included
    peak: int  # bytes resident in the largest process


class Trial:
    """Files are named relative to `folder`, in which every command runs."""

    def __init__(self, harness: Path, folder: Path) -> None:
        if os.uname().machine != "x86_64":
            raise process.BenchError("the inputs are x86-64 assembly; use an x86-64 machine")
        folder.mkdir()
        self.folder = folder
        self.program = str(harness)
        self.costs: dict[str, Cost] = {}
        self._last = ""

    def tool(self, name: str, *arguments: str) -> None:
        """Makes an input. That is not timed."""
        process.run([system_program("env"), "-C", str(self.folder), name, *arguments], self.folder)

    def compile(self, name: str, source: str, *flags: str) -> None:
        """With the region runtime."""
        self.tool("gcc", "-O1", "-g", "-pthread", f"-I{ROOT}", *flags, source,
                  str(ROOT / "harness/harness.c"), "-o", name)

    def run(self, title: str | None, *command: str) -> str:
        """Returns the standard output. The cost is kept under `title`, if there is one."""
        self._last = title or " ".join(command)
        print(f"bench: {self.folder.name}: {self._last}", file=sys.stderr, flush=True)
        # A child of this interpreter inherits the interpreter's peak; a child of GNU time does not.
        record = self.folder / "peak"
        timing = process.run([system_program("time"), "--format=%M", f"--output={record}",
                              system_program("env"), "-C", str(self.folder), *command], self.folder)
        if title:
            self.costs[title] = Cost(timing.cpu, int(record.read_text()) * 1024)
        return self.read("stdout")

    def harness(self, title: str | None, *arguments: str) -> str:
        return self.run(title, self.program, *arguments)

    def rows(self, title: str, *arguments: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.harness(title, *arguments, "--format", "csv").splitlines()))

    def saved(self, title: str | None, name: str, command: str, *arguments: str) -> Json:
        """The run that the command saves as `name`, which must be complete."""
        self.harness(title, command, "--save", name, *arguments)
        run: Json = json.loads(self.read(name))["runs"][0]
        if not run["complete"]:
            raise process.BenchError(f"{self._last} is incomplete: {run['warnings']}")
        return run

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def expect(self, what: str, found: object, expected: object) -> None:
        """Raises BenchError unless the last command gave the answer that arithmetic does."""
        if found == expected:
            return
        if isinstance(found, dict) and isinstance(expected, dict):
            key = min(key for key in found.keys() | expected.keys()
                      if found.get(key) != expected.get(key))
            what, found, expected = f"{what} of {key}", found.get(key), expected.get(key)
        raise process.BenchError(f"{self._last} in {self.folder.name} gives {found!s:.200} for "
                                 f"{what}, not {expected!s:.200}")
