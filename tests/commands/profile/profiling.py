"""Runs `harness profile` on programs for any target, and reads what it saves."""

import json
import subprocess
import sys
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "memory"))
import following  # noqa: E402
from following import HARNESS, Json  # noqa: E402

PROGRAMS = Path(__file__).resolve().parent / "programs"
LINUX = list(following.LINUX)
# Each target with the engine that harness chooses, and x86-64 under QEMU too.
ENGINES = [*((target, "auto") for target in LINUX), ("x86_64", "qemu")]
BOARDS = list(following.BOARD_TABLE)
ROOT = following.ROOT
new_folder = following.new_folder


def build(source: str, target: str, *flags: str) -> Path:
    return following.build(str(PROGRAMS / source), target, *flags)


def harness(*arguments: str | Path, status: int = 0) -> "subprocess.CompletedProcess[str]":
    done = subprocess.run([HARNESS, *arguments], capture_output=True, text=True, check=False,
                          stdin=subprocess.DEVNULL, timeout=250)
    assert done.returncode == status, f"{arguments}: {done.returncode}\n{done.stdout}{done.stderr}"
    return done


@dataclass
class Profiled:
    path: Path
    out: str
    run: Json

    @property
    def functions(self) -> list[Json]:
        return list(self.run["functions"])

    @property
    def warnings(self) -> str:
        return "\n".join(self.run["warnings"])

    def __getitem__(self, name: str) -> Json:
        [function] = [each for each in self.functions if each["name"].partition("(")[0] == name]
        return function

    def calls(self, *names: str) -> list[int]:
        return [self[name]["calls"] for name in names]

    def own(self, name: str) -> int:
        return int(self[name]["self"]["instructions"])

    def inclusive(self, name: str) -> int:
        return int(self[name]["inclusive"]["instructions"])

    def callers(self, name: str) -> dict[str | None, int]:
        found: dict[str | None, int] = {}
        for caller, callee, _, _, calls, *_ in self.run["profile"]["calls"]:
            if callee == self[name]["id"] and calls:
                key = None if caller is None else self.functions[caller]["name"].partition("(")[0]
                found[key] = found.get(key, 0) + calls
        return found

    def lines(self, source: str) -> dict[int, list[Any]]:
        """The rows of the user's lines, by number."""
        [file] = [each for each in self.run["profile"]["files"] if each["path"].endswith(source)]
        return {row[0]: row for row in file["lines"] if row[1]}


def profile(*arguments: str | Path, status: int = 0) -> Profiled:
    saved = new_folder() / "profile.json"
    done = harness("profile", "--save", saved, *arguments, status=status)
    return Profiled(saved, done.stdout, json.loads(saved.read_text())["runs"][0])


class ProfileTest(unittest.TestCase):
    def checked(self, *arguments: str | Path, status: int = 0) -> Profiled:
        """A profile whose sums hold, and in which harness never lost track."""
        seen = profile(*arguments, status=status)
        self.assert_sums(seen)
        self.assertNotIn("lost track", seen.warnings)
        return seen

    def assert_sums(self, seen: Profiled) -> None:
        for metric in seen.run["profile"]["metrics"]:
            name = metric["name"]
            total = seen.run["counters"][name]["value"]
            self.assertEqual(sum(each["self"][name] for each in seen.functions), total, name)
            for each in seen.functions:
                self.assertLessEqual(each["self"][name], each["inclusive"][name], each)
                self.assertLessEqual(each["inclusive"][name], total, each)
        self.assertEqual(sum(row[2] for row in seen.run["profile"]["tree"]),
                         seen.run["counters"]["instructions"]["value"])
