"""Every command writes every format that fits its result, and refuses the others at once."""

import csv
import io
import json
import re
import shutil
import unittest
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, NamedTuple

from tests.commands.help.help_case import KernelTest, help_of
from tests.support.paths import ROOT
from tests.support.process import transcript

TABLES = ["text", "md", "csv", "html"]
COUNTS = [*TABLES, "gbench"]
EVERY_FORMAT = [*COUNTS, "callgrind", "folded", "lcov", "trace"]
FILES = {"text": "out.txt", "md": "out.md", "csv": "out.csv", "html": "out.html",
         "callgrind": "callgrind.out.1", "folded": "out.folded", "lcov": "out.info",
         "trace": "out.trace", "gbench": "out.gbench"}


class Case(NamedTuple):
    line: str  # with {} for the output options
    formats: list[str]
    name: str  # a row of its tables has this, and the number
    number: int


class PageData(HTMLParser):
    """Reads the JSON that the script of a page draws."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.is_inside = False
        self.text = ""
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.is_inside = tag == "script" and ("id", "data") in attrs

    def handle_endtag(self, tag: str) -> None:
        self.is_inside = False

    def handle_data(self, data: str) -> None:
        if self.is_inside:
            self.text += data


def leaves(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [leaf for each in value for leaf in leaves(each)]
    return [str(value)]


def numbers_in(cells: list[str]) -> set[int]:
    return {int(digits.replace(",", "")) for cell in cells
            for digits in re.findall(r"(?<![\w.])\d[\d,]*(?![\w.%])", cell, re.ASCII)}


class FormatMatrixTest(KernelTest):
    cases: list[Case]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        shutil.copy(ROOT / "tests/fixtures/wire-1.log", cls.folder / "regions.log")
        for line in ["instrument kernel -o probed --coverage --timeline 100",
                     "profile --save probed.json ./probed",
                     "stat -e instructions --save stat.json ./kernel"]:
            cls.harness(*line.split())
        cls.tool("./probed")
        [run] = json.loads((cls.folder / "stat.json").read_text())["runs"]
        region = run["regions"][0]["counters"]["instructions"]["value"]
        [fir] = re.findall(r"(\w+) T fir\n", cls.tool("nm", "-S", "kernel"))
        # kernel.c calls dispatch() twice and malloc(100) once. The log has 400 + 50 cycles.
        cls.cases = [
            Case("stat -e instructions {} ./kernel", COUNTS, "filter", region),
            Case("compare -r 0 --no-memory --no-models {} ./kernel", COUNTS, "filter", region),
            Case("report {} stat.json", COUNTS, "filter", region),
            Case("memory --no-static {} ./kernel", TABLES, "heap", 100),
            Case("size {} kernel", TABLES, "fir", int(fir, 16)),
            Case("collect {} regions.log", COUNTS, "cycles", 450),
            Case("profile --all {} ./kernel", EVERY_FORMAT[:-1], "dispatch", 2),
            Case("profile {} ./probed", EVERY_FORMAT, "dispatch", 2),
            Case("collect --elf probed {} harness-calls.log", EVERY_FORMAT, "dispatch", 2),
            Case("report {} probed.json", EVERY_FORMAT, "dispatch", 2)]

    def tables_of(self, name: str, text: str) -> list[list[str]]:
        """The rows of a file of tables, which must be well formed."""
        if name == "csv":
            rows = list(csv.reader(io.StringIO(text), strict=True))
            self.assertEqual(len({len(row) for row in rows}), 1)
            return rows
        if name == "html":
            self.assertTrue(text.startswith("<!DOCTYPE html>"))
            return [leaves(json.loads(PageData(text).text))]
        if name == "text":
            self.assertNotRegex(text, r"\|:--|<html|\x1b")
            return [line.split() for line in text.splitlines()]
        rows = []
        for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
            head, rule, *body = [re.split(r"(?<!\\)\|", line)[1:-1] for line in table.splitlines()]
            self.assertLessEqual(set(rule), {":--", "--:"})
            self.assertEqual({len(row) for row in [rule, *body]}, {len(head)})
            rows += body
        return rows

    def check_export(self, name: str, path: Path) -> None:
        text = path.read_text()
        if name == "callgrind":
            # In the folder of the source, callgrind_annotate would not match callees to files.
            tree = transcript("callgrind_annotate", "--threshold=100", "--tree=caller", "--auto=no",
                              path, cwd="/")
            self.assertRegex(tree, r":main \(2x\).*\n.*\* .*:dispatch\b")
        elif name == "folded":
            stacks = [line.rpartition(" ") for line in text.splitlines()]
            self.assertTrue(all(cost.isdigit() for _, _, cost in stacks))
            self.assertIn(["main", "fir"], [stack.split(";")[-2:] for stack, _, _ in stacks])
        elif name == "gbench":
            rows = json.loads(text)["benchmarks"]
            self.assertNotEqual(rows, [])
            self.assertTrue(all(row["real_time"] > 0 for row in rows))
        elif name == "lcov":
            self.assertIn("(8 of 8 functions)", transcript("lcov", "--summary", path))
            self.assertIn("FNDA:2,dispatch\n", text)
        else:
            events = json.loads(text)["traceEvents"]
            self.assertEqual([each["name"] for each in events].count("dispatch"), 2)

    def test_the_name_of_the_file_chooses_each_format_that_fits(self) -> None:
        for case in self.cases:
            for name in case.formats:
                with self.subTest(case.line, format=name):
                    path = self.folder / FILES[name]
                    path.unlink(missing_ok=True)
                    self.run_line(case.line.format(f"-o {path.name}"))
                    if name not in TABLES:
                        self.check_export(name, path)
                        continue
                    text = path.read_text()
                    rows = self.tables_of(name, text)
                    self.assertIn(case.name, text)
                    self.assertIn(case.number, numbers_in([cell for row in rows for cell in row]))

    def test_a_format_that_does_not_fit_is_refused_before_anything_is_measured(self) -> None:
        for case in self.cases:
            for name in EVERY_FORMAT[len(case.formats):]:
                save = "" if case.line.startswith("report") else "--save refused.json"
                ways = [f"--format {name}"]
                if not case.line.startswith("stat"):
                    ways.append(f"-o refused.{name}")
                for way in ways:
                    with self.subTest(case.line, way=way):
                        self.assert_refused(case.line.format(f"{way} {save}"), f"{name} needs",
                                            f"choose one of {', '.join(case.formats)}\n")
                        self.assertEqual(list(self.folder.glob("refused.*")), [])

    def test_stat_writes_to_a_file_of_any_name_as_perf_does(self) -> None:
        done = self.run_line("stat -e instructions -o run.info ./kernel")
        self.assertIn("'run.info' will hold text", done.stderr)
        self.assertTrue((self.folder / "run.info").read_text().startswith("# started on "))

    def test_compare_exports_saved_profiles(self) -> None:
        for name in EVERY_FORMAT[len(TABLES):]:
            with self.subTest(name):
                self.run_line(f"compare probed.json -o {FILES[name]}")
                self.check_export(name, self.folder / FILES[name])

    def test_help_and_completion_offer_the_same_formats(self) -> None:
        for command, formats in [("stat", COUNTS), ("size", TABLES), ("memory", TABLES),
                                 *((name, EVERY_FORMAT)
                                   for name in ["compare", "profile", "collect", "report"])]:
            with self.subTest(command):
                self.assertIn(f"--format FORMAT {', '.join(formats)};",
                              " ".join(help_of(command).split()))
                answer = self.harness("__complete", command, "--format", "").stdout
                self.assertEqual([line.split("\t")[0] for line in answer.splitlines()[1:]], formats)

    def test_options_that_a_page_has_no_use_for(self) -> None:
        for line in ["size --by file kernel", "size --function fir kernel",
                     "size --keep-clones kernel kernel"]:
            self.assert_refused(f"{line} -o refused.html", "does not go with -o 'refused.html'")
        self.assert_refused("collect --append regions.log -o a.html", "does not go with a page")
        appended = self.harness("stat", "--append", "-o", "appended.html", "./kernel")
        self.assertIn("'appended.html' will hold text", appended.stderr)
        self.assert_refused("stat -I 100 --format html ./kernel", "-I does not go with")


if __name__ == "__main__":
    unittest.main()
