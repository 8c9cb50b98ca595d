"""-P: the values, where they go, which runs are compared, and the table."""

import os
import re
import unittest

from tests.commands.compare.compare_case import ECHO, EXACT_ONLY, CompareTest, instructions
from tests.commands.compare.table_case import TableTest, exact, run, unavailable
from tests.support.paths import ROOT
from tests.support.results import Json, named

QUICK = (*EXACT_ONLY, "--no-memory")


def swept(series: str, size: int, each: int, **counters: Json) -> Json:
    """A run whose region has `size` items of `each` instructions."""
    region = {"name": "walk", "calls": 1, "items": size,
              "counters": {"instructions": exact(size * each, per_item=each)} | counters}
    return run(size * each + 100, f"{series} N={size}", series=series, regions=[region],
               parameters={"N": str(size)}, command=["program", str(size)])


class Values(CompareTest):
    def values(self, text: str) -> list[str]:
        """A compiler that is missing fails each run at once, and the runs keep their values."""
        runs = self.compare(self.write("a.c", ""), "--variant", "v=./none", "-P", f"N={text}",
                            "--", "{N}", status=2).runs
        return [run["parameters"]["N"] for run in runs.values()]

    def test_lists_and_ranges(self) -> None:
        for text, expected in [
                ("1..3", "1 2 3"), ("0..100+40", "0 40 80"), ("-1..1", "-1 0 1"),
                ("1..1000x10", "1 10 100 1000"), ("2..7x1.5", "2 3 4 7"),
                ("0.1..0.3+0.1", "0.1 0.2 0.3"), ("512K..2M", "524288 1048576 2097152"),
                ("1K..3K+1K", "1024 2048 3072"), ("0, 2..3,2,4K", "0 2 3 4096"),
                (r"a\,b,4\K,5m,../c", "a,b 4K 5m ../c")]:
            with self.subTest(text):
                self.assertEqual(self.values(text), expected.split())

    def test_mistakes_are_refused_in_one_line(self) -> None:
        source = self.write("a.c", "")
        for options, words in [
                (["N"], "is not NAME=VALUES"), (["N="], "is not NAME=VALUES"),
                (["{N}=1"], "is not NAME=VALUES"), (["N=1..x"], "is malformed"),
                (["N=8..1"], "ends before"), (["N=0..8x2"], "does not grow"),
                (["N=1..8+0"], "does not grow"), (["N=1..99999999999"], "more than 1,000"),
                (["N=1..40", "-P", "M=1..40"], "more than 1,000"), (["N=1", "-PN=2"], "twice"),
                (["N=1..1000", "--opt", "O0,O1,O2,O3,Os,Og"], "more than 5,000 runs"),
                (["SIZE=1"], "used nowhere; write -- {SIZE} for an argument")]:
            with self.subTest(options):
                done = self.compare(source, "-P", *options, "--", "{N}", status=2)
                self.assertEqual((done.out, done.err.count("\n")), ("", 1))
                self.assertIn(words, done.err)


class Runs(CompareTest):
    def test_values_reach_arguments_and_variables_from_one_build(self) -> None:
        compiler = self.folder / self.write(
            "counting-gcc", f'#!/bin/sh\necho "$@" >> {self.folder}/calls\nexec gcc "$@"\n')
        os.chmod(compiler, 0o755)
        runs = self.compare(self.write("echo.c", ECHO), *QUICK, "--variant", f"v={compiler}",
                            "-P", "B=x,{A}", "-P", "A=1,2", "--env", "WORD=w{B}",
                            "--", "{A}{A}", "{C}").runs
        self.assertEqual(len(runs), 4)
        for each in runs.values():
            first, second = each["parameters"]["A"], each["parameters"]["B"]
            self.assertEqual(each["label"], f"{each['series']} A={first} B={second}")
            self.assert_printed(each, f"[{first}{first}][{{C}}]<w{second}>")
        self.assertEqual((self.folder / "calls").read_text().count(" -c echo.c"), 1)

    def test_values_reach_the_compiler(self) -> None:
        source = self.write("a.c", "#include <stdio.h>\nint main(void) {\n#ifdef __OPTIMIZE__\n"
                                   'putchar(43);\n#endif\nprintf("%d", N); }\n')
        runs = self.compare(source, *QUICK, "-P", "N=3,4", "-P", "F=-O0,-O1 -g", "-DN={N}",
                            "--flags", "{F}").runs.values()
        self.assertEqual([each["output"]["start"] for each in runs], ["3", "+3", "4", "+4"])
        self.assertEqual(len({each["series"] for each in runs}), 1)

    def test_the_example_shows_each_targets_cliff_and_gates_against_its_saved_sweep(self) -> None:
        sweep = (ROOT / "examples/walk.c", "--target", "x86_64,aarch64", "-r", "0", "--no-memory",
                 "-P", "SIZE=16K,48K,128K")
        runs = self.compare(*sweep, "--", "{SIZE}").runs
        # A cyclic walk under LRU misses always or never. The L1D has 32K, and 64K.
        walks = [named(each["regions"], "walk") for each in runs.values()]
        self.assertEqual([round(walk["counters"]["L1-dcache-load-misses"]["per_item"], 2)
                          for walk in walks], [0, 1, 1, 0, 0, 1])
        self.assertEqual({instructions(walk) // walk["items"] < 10 for walk in walks}, {True})
        (self.folder / "saved.json").rename(self.folder / "base.json")
        self.compare("base.json", *sweep, "--limit", "instructions=+0", "--", "{SIZE}")


class Pairs(TableTest):
    def test_a_run_is_compared_with_the_first_series_at_its_own_value(self) -> None:
        name = self.save("a.json", swept("old", 100, 9), swept("old", 10, 2),
                         swept("new", 100, 9), swept("new", 10, 3))
        self.assertEqual({(row["run"], row["baseline"], row["parameter_N"])
                          for row in self.rows(name)},
                         {("old N=100", "old N=100", "100"), ("old N=10", "old N=10", "10"),
                          ("new N=100", "old N=100", "100"), ("new N=10", "old N=10", "10")})
        self.compare(name, "--limit", "instructions=+1%", status=1)
        self.compare(name, "--limit", "instructions=+1%", "--baseline", "new")

    def test_values_are_not_judged_against_one_another(self) -> None:
        name = self.save("a.json", swept("a", 100, 9), swept("a", 10, 2))
        done = self.compare(name, "--limit", "instructions=+1%", status=2)
        self.assertIn("no two runs to compare", done.stdout)

    def test_saved_sweeps_pair_by_value_whatever_their_names(self) -> None:
        old = self.save("old.json", swept("a", 10, 2), swept("a", 100, 9))
        for series in "a", "b":
            for runs, status in [([(100, 9), (10, 2), (1000, 50)], 0), ([(100, 9), (10, 3)], 1),
                                 ([(10, 2)], 2)]:
                with self.subTest(series, runs=runs):
                    new = self.save("new.json", *(swept(series, *each) for each in runs))
                    self.compare(old, new, "--limit", "instructions=+1%", status=status)

    def test_csv_and_dashboards_keep_the_values(self) -> None:
        name = self.save("a.json", swept("a", 10, 2), swept("a", 100, 9))
        for form in "csv", "gbench":
            self.compare(name, "-o", f"a.{form}")
            self.assertEqual([(each["series"], each["parameters"])
                              for each in self.saved_again(f"a.{form}")["runs"]],
                             [("a", {"N": "10"}), ("a", {"N": "100"})])

    def test_the_table_has_a_row_for_each_value_and_columns_for_each_series(self) -> None:
        name = self.save("a.json", swept("pc", 10, 2), swept("pc", 4096, 8), swept("arm", 10, 3),
                         swept("arm", 4096, 1, instructions=unavailable("none") | {"per_item": 0}))
        lines = self.compare(name).stdout.splitlines()
        self.assertIn("per item", lines[0])
        self.assertEqual([re.sub("─", "", line).split() for line in lines[1:6]],
                         [["pc", "arm"], ["instructions"] * 2, ["exact"] * 2,
                          ["N=10", "2", "3", "1.50×"], ["N=4K", "8", "n/a¹"]])
        self.assertIn("| value | pc: instructions (exact) | arm: instructions (exact) |",
                      self.compare(name, "--format", "md").stdout)


if __name__ == "__main__":
    unittest.main()
