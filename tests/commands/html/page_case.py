"""Makes results and pages of them, and is the base of the tests that look at a page."""

import functools
import json
import unittest
from pathlib import Path
from typing import Any

from tests.support.browser import Browser
from tests.support.compiler import build, compile_object
from tests.support.paths import RUNTIME, new_file, new_path
from tests.support.process import Word, harness
from tests.support.results import Json, Result, read_runs, result_document
from tests.support.targets import HOST

SOURCE = Path(__file__).resolve().with_name("paged.c")
SELECTED = "[aria-selected=true]"


def paged(*flags: str, source: Path = SOURCE) -> Path:
    return build(source, HOST, "-g", *flags, compile_object("gcc -g", RUNTIME), name="paged")


@functools.cache
def measure(command: str, program: Path, *options: str) -> Path:
    return Result.of(command, *options, program).path


@functools.cache
def probed(*options: str) -> Path:
    """The profile of the program after harness instrument."""
    program = new_path("paged.probed")
    harness("instrument", paged(), "-o", program, *options)
    return measure("profile", program)


def line_of(text: str) -> str:
    lines = SOURCE.read_text().splitlines()
    return str(next(number for number, line in enumerate(lines, 1) if text in line))


def run_of(result: Path) -> Json:
    return read_runs(result)[0]


def save(*runs: Json) -> Path:
    return new_file("result.json", json.dumps(result_document(*runs)))


@functools.cache
def page_of(*arguments: Word) -> Path:
    page = new_path("report.html")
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
