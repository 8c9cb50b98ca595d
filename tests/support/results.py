"""Runs a command of harness with --save, and reads the result file."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tests.support.paths import HARNESS, new_path
from tests.support.process import Word, run_binary

Json = dict[str, Any]


def read_runs(path: Path) -> list[Json]:
    return list(json.loads(path.read_text(encoding="utf-8"))["runs"])


def result_document(*runs: Json) -> Json:
    return {"format": "harness-result", "version": 1, "runs": list(runs)}


def named(rows: list[Json], name: str) -> Json:
    """The one region, phase or function of that name."""
    [row] = [row for row in rows if row["name"] == name]
    return row


@dataclass
class Result:
    """A command that has ended, and the runs that it saved in `path`, if any."""
    done: subprocess.CompletedProcess[bytes]
    path: Path
    runs: list[Json]

    @classmethod
    def of(cls, command: str, *arguments: Word, launcher: Sequence[Word] = (),
           **options: Any) -> Self:
        """`launcher` goes in front of harness, and `options` are those of process.run."""
        path = new_path("result.json")
        done = run_binary(*launcher, HARNESS, command, "--save", path, *arguments, **options)
        return cls(done, path, read_runs(path) if path.exists() else [])

    @property
    def status(self) -> int:
        return self.done.returncode

    @property
    def out(self) -> str:
        return self.done.stdout.decode()

    @property
    def err(self) -> str:
        return self.done.stderr.decode()

    @property
    def run(self) -> Json:
        """The first run, which is empty if nothing was saved."""
        return self.runs[0] if self.runs else {}

    @property
    def warnings(self) -> str:
        return "\n".join(self.run["warnings"])

    def bound_of(self, quantity: str) -> str | None:
        bound: str | None = self.run.get("bounds", {}).get(quantity)
        return bound
