"""Makes up results, and runs `harness compare` on them in a folder of the test's own."""

import csv
import json
from typing import Any

from tests.support.case import FolderTest
from tests.support.process import Done, Word
from tests.support.results import Json, result_document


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


class TableTest(FolderTest):
    def save(self, name: str, *runs: Json) -> str:
        return self.write(name, json.dumps(result_document(*runs), indent=1))

    def compare(self, *arguments: Word, status: int = 0, stdin: str = "", **variables: str) -> Done:
        return self.harness("compare", *arguments, status=status, input=stdin,
                            env={"LC_ALL": "C.UTF-8", "COLUMNS": ""} | variables)

    def rows(self, *arguments: Word, status: int = 0) -> list[dict[str, str]]:
        text = self.compare(*arguments, "--format", "csv", status=status).stdout
        return list(csv.DictReader(text.splitlines(), strict=True))

    def saved_again(self, name: Word) -> Json:
        self.compare(name, "--save", "again.json")
        again: Json = json.loads((self.folder / "again.json").read_text())
        return again

    def assert_refused(self, *arguments: str, words: str) -> None:
        done = self.compare(*arguments, status=2)
        self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1), done.stderr)
        self.assertIn(words, done.stderr)
