"""Makes results and pages of them, and is the base of the tests that look at a page."""

import functools
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import Browser, Json

ROOT = Path(__file__).resolve().parents[3]
SOURCE = Path(__file__).resolve().parent / "paged.c"
HARNESS = os.environ["HARNESS_PROGRAM"]
SELECTED = "[aria-selected=true]"

_scratch = tempfile.TemporaryDirectory()


def new_file(name: str) -> Path:
    return Path(tempfile.mkdtemp(dir=_scratch.name)) / name


def harness(*arguments: str | Path) -> None:
    done = subprocess.run([HARNESS, *arguments], capture_output=True, check=False)
    if done.returncode != 0:
        raise AssertionError(done.stderr.decode(errors="replace"))


@functools.cache
def runtime() -> Path:
    path = new_file("harness.o")
    subprocess.run(["gcc", "-g", "-c", f"-I{ROOT}", ROOT / "harness/harness.c", "-o", path],
                   check=True)
    return path


@functools.cache
def build(*flags: str) -> Path:
    """Its source is a copy beside it."""
    program = new_file("paged")
    source = shutil.copy(SOURCE, program.parent)
    subprocess.run(["gcc", "-g", f"-I{ROOT}", *flags, source, runtime(), "-pthread", "-o", program],
                   check=True)
    return program


@functools.cache
def measure(command: str, program: Path, *options: str) -> Path:
    result = new_file(f"{command}.json")
    harness(command, *options, "--save", result, program)
    return result


@functools.cache
def probed(*options: str) -> Path:
    """The profile of the program after harness instrument."""
    program = new_file("paged.probed")
    harness("instrument", build(), "-o", program, *options)
    return measure("profile", program)


def line_of(text: str) -> str:
    lines = SOURCE.read_text().splitlines()
    return str(next(number for number, line in enumerate(lines, 1) if text in line))


def run_of(result: Path) -> Json:
    return dict(json.loads(result.read_text())["runs"][0])


def save(*runs: Json) -> Path:
    result = new_file("result.json")
    result.write_text(json.dumps({"format": "harness-result", "version": 1, "runs": runs}))
    return result


@functools.cache
def page_of(*arguments: str | Path) -> Path:
    page = new_file("report.html")
    harness("report", *arguments, "-o", page)
    return page


def profiled(names: list[str], costs: list[int], parents: list[int | None],
             metric: Json | None = None,
             **more: Any) -> Json:
    """A run in which each function is called once, by one that comes before it."""
    metric = metric or {"name": "instructions", "source": "exact"}
    inclusive = list(costs)
    for index, parent in reversed(list(enumerate(parents))):
        if parent is not None:
            inclusive[parent] += inclusive[index]
    return {
        "label": "made", "backend": "qemu",
        "counters": {metric["name"]: {"value": sum(costs), "source": metric["source"]}},
        "functions": [{"name": name, "module": "made", "calls": 1,
                       "self": {metric["name"]: cost}, "inclusive": {metric["name"]: whole}}
                      for name, cost, whole in zip(names, costs, inclusive)],
        "profile": {"metrics": [metric], "modules": [{"path": ""}],
                    "bodies": [{"module": 0} for _ in names],
                    "calls": [[parent, index, None, 0, 1, 0, [inclusive[index]]]
                              for index, parent in enumerate(parents)],
                    "tree": [[parent, index, costs[index]] for index, parent in enumerate(parents)],
                    **more}}


def timed(names: list[str], regions: list[str], *tracks: Json, metric: str = "ns") -> Json:
    """A run with a timeline. A span is [subject, is a region, depth, start, end]."""
    return profiled(names, [100] * len(names), [None] * len(names),
                    {"name": metric, "source": "measured"}, probed=True,
                    timeline={"regions": regions, "tracks": tracks})


class PageTest(unittest.TestCase):
    """Every page that a test opens must log nothing and ask for nothing but itself."""

    browser: Browser
    page: Path | None = None

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self) -> None:
        if self.page:
            self.browser.settle()
            self.assertEqual(self.browser.problems, [])
            self.assertEqual([url for url in self.browser.requests if url != "data:,"],
                             [self.page.as_uri()])

    def open(self, page: Path, part: str = "") -> None:
        self.tearDown()
        self.page = page
        self.browser.open(page, part)

    def parts(self) -> list[str]:
        return self.browser.each("nav a", "e.firstChild.textContent")

    def text(self, selector: str = "main > .stack") -> str:
        return "\n".join(self.browser.each(selector, "e.innerText"))

    def rows(self, label: str, which: str = "") -> list[dict[str, str]]:
        """Those of a long table that are drawn, by heading."""
        table = f"[role=grid][aria-label='{label}']"
        headings = self.browser.each(f"{table} [role=columnheader]")
        cells = self.browser.each(f"{table} .body .row{which}",
                                  "[...e.children].map(cell => cell.textContent)")
        return [dict(zip(headings, row)) for row in cells]

    def column(self, label: str, heading: str) -> list[str]:
        return [row[heading] for row in self.rows(label)]

    def table_rows(self) -> list[list[str]]:
        return self.browser.each("tbody tr", "[...e.children].map(cell => cell.textContent)")

    def tab_to(self, selector: str) -> None:
        for _ in range(40):
            self.browser.press("Tab")
            if self.browser.evaluate(f"document.activeElement.matches({json.dumps(selector)})"):
                return
        self.fail(f"Tab does not reach {selector}")
