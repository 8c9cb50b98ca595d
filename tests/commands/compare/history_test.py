"""Saved results as a history: their order, what counts as a change, and limits."""

import csv
import json
import unittest

from tests.support.case import FolderTest
from tests.support.histories import failed_commit, hash_of, run_of_commit
from tests.support.results import Json, result_document


def step(number: int) -> str:
    return hash_of(number)[:7]


def timed(number: int, samples: list[int]) -> Json:
    time = {"value": sum(samples) / len(samples), "source": "measured", "unit": "ns"}
    counters = {"time": time | ({"samples": samples} if len(samples) > 1 else {})}
    return run_of_commit(number, {}, counters={}, backend="perf",
                         regions=[{"name": "a", "calls": 1, "counters": counters}])


class History(FolderTest):
    def files(self, *runs: Json) -> list[str]:
        return [self.write(f"{index}.json", json.dumps(result_document(run)))
                for index, run in enumerate(runs)]

    def costs(self, *values: int | None) -> list[str]:
        return self.files(*(run_of_commit(number, {"a": value}) if value else failed_commit(number)
                            for number, value in enumerate(values)))

    def rows(self, *arguments: str, scope: str = "a") -> list[dict[str, str]]:
        text = self.harness("report", "--history", "--format", "csv", *arguments).stdout
        return [row for row in csv.DictReader(text.splitlines()) if row["scope"] in (scope, "")]

    def column(self, name: str, *arguments: str, scope: str = "a") -> list[str]:
        return [row[name] for row in self.rows(*arguments, scope=scope)]

    def test_files_are_sorted_by_date_and_no_commit_comes_before_its_parent(self) -> None:
        runs = [run_of_commit(number, {"a": 100}) for number in range(5)]
        runs[2]["commit"]["date"] = runs[1]["commit"]["date"]
        runs[3]["commit"]["date"] = "1999-01-01T00:00:00Z"
        dirty = run_of_commit(0, {"a": 100})
        dirty["commit"]["dirty"] = True
        self.assertEqual(self.column("step", *reversed(self.files(*runs, dirty))),
                         [step(0), step(0) + "-dirty", *map(step, range(1, 5))])

    def test_one_file_and_files_with_no_commit_keep_their_order(self) -> None:
        runs = [run_of_commit(number, {"a": 100}) for number in (2, 1, 0)]
        one = self.write("one.json", json.dumps(result_document(*runs)))
        self.assertEqual(self.column("step", one), [step(2), step(1), step(0)])
        del runs[1]["commit"]
        self.assertEqual(self.column("step", *self.files(*runs)), [step(2), "1.json", step(0)])
        self.assertIn("'1.json' records no commit",
                      self.harness("report", "--history", *self.files(*runs)).stdout)

    def test_a_commit_may_have_a_file_for_each_target(self) -> None:
        files = self.files(*(run_of_commit(number, {"a": base * (number + 1)}, label=name,
                                           target=name)
                             for name, base in (("x86_64", 100), ("aarch64", 70))
                             for number in range(2)))
        self.assertEqual([(row["step"], row["target"], row["ratio"]) for row in self.rows(*files)],
                         [(step(0), "x86_64", ""), (step(0), "aarch64", ""),
                          (step(1), "x86_64", "2"), (step(1), "aarch64", "2")])

    def test_a_failed_step_is_a_gap_and_the_next_is_compared_across_it(self) -> None:
        files = self.costs(100, None, 150)
        self.assertEqual([(row["status"], row["value"], row["previous"], row["ratio"])
                          for row in self.rows(*files)],
                         [("first", "100", "", ""), ("gap", "", "", ""),
                          ("changed", "150", step(0), "1.5")])
        text = self.harness("compare", "--history", *files, status=2).stdout
        self.assertRegex(text, rf"{step(2)} +Change 2 +a +100 +150 +\+50.00% +since {step(0)}")
        self.assertIn("no numbers: k.c did not compile", text)
        self.assertIn(f"since {step(0)}",
                      self.harness("report", "--history", files[0], files[2]).stdout)
        self.assertRegex(self.harness("report", "--history", *files[1:]).stdout,
                         "Change 2 +first numbers")

    def test_only_changes_of_one_per_cent_matter(self) -> None:
        text = self.harness("report", "--history", *self.costs(1000, 1010, 1011, 1011, 500)).stdout
        self.assertNotIn("since", text)
        first = text[:text.index("From first to last")]
        self.assertEqual([number for number in range(5) if f"Change {number}" in first], [1, 4])
        self.assertRegex(text, r"Change 2 +a +1,010 +1,011 +\+0.10%")
        self.assertRegex(text, r"\n  a +1,000 +500 +-50.00%\n")

    def test_costs_are_per_item_and_totals_of_other_items_are_not_compared(self) -> None:
        runs = []
        for number, (items, each) in enumerate(((10, 10), (100, 10), (100, 15))):
            runs.append(run_of_commit(number, {"a": items * each}))
            runs[-1]["regions"][0]["items"] = items
            runs[-1]["regions"][0]["counters"]["instructions"]["per_item"] = each
        files = self.files(*runs)
        self.assertEqual([(row["per"], row["value"], row["status"]) for row in self.rows(*files)],
                         [("item", "10", "first"), ("item", "10", "same"),
                          ("item", "15", "changed")])
        self.assertEqual(self.column("status", *files, scope="total"), ["first", "unlike", "same"])

    def test_unlike_numbers_are_no_change(self) -> None:
        for first, second in (({}, {"backend": "native"}),
                              ({"command": ["p", "10"]}, {"command": ["p", "20"]}),
                              ({"command": ["p", "20"]}, {"command": ["p", "10"]})):
            files = self.files(run_of_commit(0, {"a": 100}, **first),
                               run_of_commit(1, {"a": 200}, **second))
            self.assertEqual([(row["status"], row["ratio"]) for row in self.rows(*files)],
                             [("first", ""), ("unlike", "")])
            self.assertNotIn("100.00%", self.harness("report", "--history", *files).stdout)

    def test_noise_and_single_samples_are_no_change(self) -> None:
        files = self.files(timed(0, [90, 100, 110]), timed(1, [110, 120, 130]),
                           timed(2, [990, 1000, 1010]), timed(3, [5000]))
        self.assertEqual([(row["status"], row["note"]) for row in self.rows(*files)],
                         [("first", ""), ("unclear", "noise"), ("changed", ""),
                          ("unclear", "one sample")])

    def test_regions_come_and_go(self) -> None:
        files = self.files(run_of_commit(0, {"a": 100}), run_of_commit(1, {"b": 7}))
        text = self.harness("report", "--history", *files).stdout
        self.assertIn("region 'a' has no instructions", text)
        self.assertRegex(text, r" b +7 +new")

    def test_track_chooses_quantities_and_scopes(self) -> None:
        files = self.files(*(run_of_commit(number, {"a": 1, "ab": 2, "b": 3}) for number in (0, 1)))
        done = self.harness("report", "--track", "instructions@a*", "--track", "flash", *files,
                            "--format", "csv")
        self.assertEqual([row["scope"] for row in csv.DictReader(done.stdout.splitlines())],
                         ["a", "ab"] * 2)
        self.assertIn("no step has 'flash'", done.stderr)

    def test_a_limit_names_the_step_that_broke_it_once(self) -> None:
        files = self.costs(1000, 1006, 1012, 1012, 1000, 1020)
        for limit in ("instructions@a=+1%", "instructions@a=1010"):
            text = self.harness("compare", "--history", *files, "--limit", limit, status=1).stdout
            self.assertIn(f"broke at {step(2)} (Change 2). It held again at {step(4)} (Change 4). "
                          f"It last broke at {step(5)} (Change 5).", text)
            self.assertIn(f"Gate failed: 3 of {5 if '+' in limit else 6} checks", text)
            self.assertEqual([line.split()[2] for line in text.splitlines()
                              if line.startswith("  broke")], [step(2), step(5)])
        self.assertIn("Gate passed: 10 checks", self.harness(
            "compare", "--history", *files, "--limit", "instructions=+2%").stdout)

    def test_a_gap_is_no_pass_and_may_hide_the_step_to_blame(self) -> None:
        for values, words in (((100, None, 100), "Gate cannot judge"),
                              ((None, 100, 100), "Gate cannot judge"),
                              ((100,), "no two runs"),
                              ((100, None, 200), "or in the 1 step before it that could not be")):
            self.assertIn(words, self.harness("compare", "--history", *self.costs(*values),
                                              "--limit", "instructions=+1%", status=2).stdout)

    def test_a_long_history_stays_short_unless_all_is_asked_for(self) -> None:
        files = self.files(*(run_of_commit(number, {f"r{index}": 100 + number * index
                                                    for index in range(1, 9)})
                             for number in range(60)))
        self.assertLess(len(self.harness("report", "--history", *files).stdout.splitlines()), 120)
        text = self.harness("report", "--history", "--all", *files).stdout
        self.assertEqual(text[text.index("Each step"):].count("%"), 59 * 8)

    def test_a_subject_stays_text(self) -> None:
        runs = [run_of_commit(number, {"a": 100 + 50 * number}) for number in range(2)]
        runs[1]["commit"]["subject"] = "=1|<b>\x1b[2J"
        files = self.files(*runs)
        self.assertEqual(self.column("subject", *files)[1], "'=1|<b>\\x1b[2J")
        markdown = self.harness("report", "--history", "--format", "md", *files).stdout
        for raw in ("1|<", "<b>", "\x1b"):
            self.assertNotIn(raw, markdown)
        self.assertIn("+50.00%", markdown)

    def test_options_that_do_not_apply_are_refused(self) -> None:
        for more in (["--baseline", "2"], ["--format", "gbench"], ["--sort", "self"],
                     ["--track", "a=1"]):
            done = self.harness("report", "--history", *self.costs(1, 2), *more, status=2)
            self.assertRegex(done.stderr, f"^harness: .*{more[0]}.*\n$")


if __name__ == "__main__":
    unittest.main()
