"""Profiles beside Callgrind's and gcov's, and exports in the hands of their consumers."""

import json
import re
import unittest
from collections import Counter
from pathlib import Path

from tests.support.paths import ROOT, new_folder, new_path
from tests.support.process import harness, output, run
from tests.support.profiles import PROGRAMS, ProfileTest, build
from tests.support.targets import LINUX


def read_callgrind(path: Path, program: Path) -> tuple[Counter[str], Counter[str]]:
    """The calls and the self costs of the program's own functions, in a file with whole names."""
    calls: Counter[str] = Counter()
    costs: Counter[str] = Counter()
    fields: dict[str, str] = {}
    after_call = False
    for line in path.read_text().splitlines():
        key, _, value = line.partition("=")
        if key in ("ob", "fn", "cob", "cfn"):
            fields[key] = value.partition("'")[0]
        elif key == "calls":
            if fields.pop("cob", fields["ob"]) == str(program):
                calls[fields["cfn"]] += int(value.split()[0])
            after_call = True
        elif line[:1].isdigit():
            if not after_call and fields["ob"] == str(program):
                costs[fields["fn"]] += int(line.split()[1])
            after_call = False
    return calls, costs


class Callgrind(ProfileTest):
    def test_a_real_programs_own_functions_agree(self) -> None:
        for level in ["-O0", "-O2"]:
            # Callgrind counts each turn of a `rep` instruction, so the compiler is to make none.
            program = build(ROOT / "examples/stb_image.c", "x86_64", level,
                            "-mstringop-strategy=libcall",
                            f"-I{ROOT}", "-DHARNESS_DISABLE", "-Wl,--no-as-needed", "-lm")
            theirs = new_path("callgrind.out")
            output("valgrind", "--tool=callgrind", "--skip-plt=no", "--compress-strings=no",
                   "--compress-pos=no", f"--callgrind-out-file={theirs}", program)
            calls, costs = read_callgrind(theirs, program)
            ours = {each["name"]: each for each in self.checked(program).functions
                    if each["name"].startswith("stbi") and each["calls"]}
            self.assertGreater(len(ours), 15)
            self.assertEqual({name: each["self"]["instructions"] for name, each in ours.items()},
                             {name: cost
                              for name, cost in costs.items() if name.startswith("stbi")})
            self.assertEqual({name: each["calls"] for name, each in ours.items()},
                             {name: calls[name] for name in ours})

    def test_callgrind_annotate_reads_the_export(self) -> None:
        seen = self.checked("-d", build("calls.c", "armv7", "-O2"))
        exported = new_path("callgrind.out.1")
        harness("report", seen.path, "-o", exported)
        for inclusive, key in [("no", "self"), ("yes", "inclusive")]:
            # In a folder above the sources, it takes a caller and a callee for two functions.
            done = run("callgrind_annotate", "--threshold=100", "--show=Ir,cycles",
                       f"--inclusive={inclusive}", "--show-percs=no", exported, cwd=exported.parent)
            self.assertEqual(done.stderr, "")
            text = done.stdout.replace(",", "")
            total = seen.run["counters"]["instructions"]["value"]
            self.assertRegex(text, rf"\b{total} +\d+ +PROGRAM TOTALS")
            for name in ["main", "recurse", "ping", "catches"]:
                costs = seen[name][key]
                self.assertRegex(text, rf"\n *{costs['instructions']} +{costs['cycles']} +"
                                       rf"\S*calls.c:{name} ")
            self.assertIn("KEPT void leaf(void) { ++sink; }", text)

    def test_folded_stacks_have_every_instruction_under_its_callers(self) -> None:
        seen = self.checked(build("calls.c", "cortex-m4", "-O2"))
        stacks = dict(line.rsplit(" ", 1) for line in harness("report", seen.path, "--format",
                                                              "folded").stdout.splitlines())
        self.assertEqual(sum(map(int, stacks.values())),
                         seen.run["counters"]["instructions"]["value"])
        for chain in ["main;thrice;leaf", "main;recurse", "main;ping;pong",
                      "main;passes_on;last_step"]:
            self.assertEqual(int(stacks[f"board_reset;{chain}"]),
                             seen.own(chain.rpartition(";")[2]))


class Coverage(ProfileTest):
    def gcov_lines(self, source: str) -> dict[int, int]:
        folder = new_folder()
        output("gcc", "-O0", "--coverage", "-c", PROGRAMS / source, "-o", "a.o", cwd=folder)
        output("gcc", "--coverage", "a.o", "-o", "a", cwd=folder)
        output(folder / "a", cwd=folder)
        files = json.loads(output("gcov", "--json-format", "--stdout", "a.o",
                                  cwd=folder))["files"]
        return {line["line_number"]: line["count"] for file in files for line in file["lines"]}

    def test_lines_agree_with_gcov_on_every_instruction_set(self) -> None:
        for source in ["covered.c", "calls.c"]:
            theirs = self.gcov_lines(source)
            text = (PROGRAMS / source).read_text().splitlines()
            for target in [*LINUX, "cortex-m0", "cortex-a9"]:
                with self.subTest(source=source, target=target):
                    ours = self.checked(build(source, target, "-O0")).lines(source)
                    self.assertEqual({number: ours[number][2] > 0
                                      for number in theirs if number in ours},
                                     {number: count > 0
                                      for number, count in theirs.items() if number in ours})
                    # One has lines for the code at a closing brace, and the other for labels.
                    for number in ours.keys() ^ theirs.keys():
                        self.assertRegex(text[number - 1], r"^ *(}|case \d:|default:)$")

    def test_branches_are_counted_each_way(self) -> None:
        for target in [*LINUX, "cortex-m4"]:
            with self.subTest(target=target):
                seen = self.checked(build("covered.c", target, "-O0"))
                ways = {number: [sorted(branch) for branch in row[4]]
                        for number, row in seen.lines("covered.c").items() if len(row) > 4}
                self.assertEqual(ways, {6: [[0, 10]], 9: [[4, 6]], 17: [[0, 0]], 25: [[1, 10]],
                                        28: [[0, 1]]})
                self.assertRegex(seen.out, r"2/3 +66.7% .* 6/10 +60.0%")

    def test_each_case_of_a_table_is_a_way(self) -> None:
        seen = self.checked(build("calls.c", "x86_64", "-O0"))
        tables = [branch for row in seen.lines("calls.c").values() if len(row) > 4
                  for branch in row[4] if len(branch) > 2]
        self.assertEqual(tables, [[2] * 6])

    def test_an_inlined_function_shows_in_its_host(self) -> None:
        seen = self.checked(build("covered.c", "x86_64", "-O0"))
        [[name, _, line, own, _]] = seen.run["profile"]["bodies"][seen["classify"]["id"]]["inlined"]
        self.assertEqual([name, line, own], ["square", 3, seen.lines("covered.c")[3][3]])
        self.assertEqual(seen.lines("covered.c")[3][2], 4)  # of 0 to 9, these are multiples of 3

    def test_genhtml_reads_the_export(self) -> None:
        seen = self.checked(build("covered.c", "cortex-m4", "-O0"))
        folder = new_folder()
        harness("report", seen.path, "-o", folder / "a.info")
        said = run("genhtml", "--branch-coverage", "a.info", "-o", "html", "--rc",
                   "derive_function_end_line=0",  # lcov 1 could not read such lines
                   cwd=folder)
        self.assertEqual(said.stderr, "")
        lines = seen.lines("covered.c")
        ran = sum(row[2] > 0 for row in lines.values())
        self.assertEqual(re.findall(r"\((\d+) of (\d+) (\w+)\)", said.stdout),
                         [(str(ran), str(len(lines)), "lines"), ("2", "3", "functions"),
                          ("6", "10", "branches")])


if __name__ == "__main__":
    unittest.main()
