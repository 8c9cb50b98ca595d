"""Makes up results, and runs `harness compare` on them in a folder of the test's own."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
HARNESS = os.environ["HARNESS_PROGRAM"]

Json = dict[str, Any]
Done = subprocess.CompletedProcess[str]


def exact(value: float, **more: Any) -> Json:
    return {"value": value, "source": "exact"} | more


def modelled(value: float, **parameters: Any) -> Json:
    return {"value": value, "source": "modelled", "model": "a model", "parameters": parameters}


def measured(*samples: float, **more: Any) -> Json:
    counter = {"value": sum(samples) / len(samples), "source": "measured"} | more
    return counter | {"samples": list(samples)} if len(samples) > 1 else counter


def unavailable(reason: str) -> Json:
    return {"value": None, "source": "unavailable", "reason": reason}


def region(name: str, instructions: int, calls: int = 1) -> Json:
    return {"name": name, "calls": calls, "counters": {"instructions": exact(instructions)}}


def mix(**counts: int) -> Json:
    classes = ("load", "store", "branch", "integer", "float", "vector", "other")
    return {name: counts.get(name, 0) for name in classes}


def run(instructions: int = 1000, label: str = "program", **more: Any) -> Json:
    counters = {"instructions": exact(instructions)} | more.pop("counters", {})
    return {"label": label, "backend": "qemu", "exit_status": 0, "complete": True,
            "counters": counters, "warnings": []} | more


def failed(label: str, cause: str) -> Json:
    return {"label": label, "backend": "", "complete": False, "counters": {}, "warnings": [cause]}


def document(*runs: Json) -> Json:
    return {"format": "harness-result", "version": 1, "runs": list(runs)}


class TableTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, text: str, encoding: str = "utf-8") -> str:
        (self.folder / name).write_bytes(text.encode(encoding))
        return name

    def save(self, name: str, *runs: Json) -> str:
        return self.write(name, json.dumps(document(*runs), indent=1))

    def compare(self, *arguments: str | Path, status: int = 0, stdin: str = "",
                **variables: str) -> Done:
        done = subprocess.run([HARNESS, "compare", *arguments], cwd=self.folder, input=stdin,
                              env={"LC_ALL": "C.UTF-8", "COLUMNS": ""} | variables,
                              capture_output=True, encoding="utf-8", check=False, timeout=60)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def rows(self, *arguments: str | Path, status: int = 0) -> list[dict[str, str]]:
        text = self.compare(*arguments, "--format", "csv", status=status).stdout
        return list(csv.DictReader(text.splitlines(), strict=True))

    def saved_again(self, name: str | Path) -> Json:
        self.compare(name, "--save", "again.json")
        again: Json = json.loads((self.folder / "again.json").read_text())
        return again

    def assert_refused(self, *arguments: str, words: str) -> None:
        done = self.compare(*arguments, status=2)
        self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1), done.stderr)
        self.assertIn(words, done.stderr)
