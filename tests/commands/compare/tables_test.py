"""The comparison as text, Markdown and CSV."""

import math
import re
import statistics
import unittest

from tests.commands.compare.table_case import (TableTest, exact, failed, measured, mix, modelled,
                                               region, run, unavailable)
from tests.support.results import Json

MISSES = ("L1-icache-load-misses", "L1-dcache-load-misses", "L1-dcache-store-misses",
          "cache-misses", "branch-misses")


def full_run(label: str, instructions: int) -> Json:
    """With all that an emulated run has. A quarter of its instructions are vector ones."""
    def part(count: int) -> Json:
        counters = {"instructions": exact(count), "cycles": modelled(2 * count, core=label)}
        return {"counters": counters | {name: modelled(count // 4000) for name in MISSES},
                "mix": mix(vector=count // 4, integer=count - count // 4)}
    phases = [{"name": "start-up"} | part(4444), {"name": "main"} | part(instructions)]
    return run(label=label, regions=[{"name": "sum", "calls": 8} | part(instructions)],
               phases=phases, **part(instructions + 4444))


def words_of(text: str, label: str) -> list[list[str]]:
    """The words after the label in each of its rows."""
    return [line.removeprefix(f"  {label} ").split() for line in text.splitlines()
            if line.startswith(f"  {label} ")]


class TablesTest(TableTest):
    def text(self, *runs: Json, status: int = 0, **variables: str) -> str:
        return self.compare(self.save("a.json", *runs), status=status, **variables).stdout

    def test_a_full_table(self) -> None:
        text = self.text(full_run("big", 4_000_000), full_run("small", 1_000_000))
        self.assertEqual([line for line in text.splitlines() if re.match("region|main|whole",
                                                                         line)],
                         ["region sum, 8 calls", "main", "whole program"])
        rows = words_of(text, "small")
        self.assertEqual([word for word in rows[0] if "█" not in word],
                         ["1,000,000", "0.25×", "2,000,000", "0.25×¹", "0.50", "=¹"])
        self.assertEqual(rows[1], "250 0.25× 500 0.25× 250 0.25× 250 0.25× "
                                  "0% 0% 0% 75% 0% 25% 0%".split())
        self.assertEqual(rows[-1][-2:], ["4,444", "="])
        self.assertEqual(text.count("¹ unlike models"), 1)

    def test_without_regions_the_mix_is_that_of_main(self) -> None:
        text = self.text(full_run("a", 4_000_000) | {"regions": []})
        main, _, whole = text.partition("whole program")
        self.assertEqual(("vector" in main, "vector" in whole), (True, False))

    def test_eight_runs_fit_the_page(self) -> None:
        runs = [full_run(f"cortex-m4 -O{level}", 90_000_000 >> level) for level in range(8)]
        for width in (80, 100, 120):
            lines = self.text(*runs, COLUMNS=str(width)).splitlines()
            self.assertLessEqual(max(map(len, lines)), width)

    def test_bars_are_in_proportion_and_ascii_outside_utf_8(self) -> None:
        text = self.text(run(1000, "a"), run(250, "b"), run(1, "c"), LC_ALL="C")
        self.assertTrue(text.isascii())
        self.assertEqual([words_of(text, label)[0][1:] for label in "abc"],
                         [["base", "#" * 20], ["0.25x", "#" * 5], ["0.001x", "#"]])

    def test_a_small_change_is_not_rounded_away(self) -> None:
        text = self.text(run(10**6, "a"), run(10**6 + 3000, "b"), run(10**6 - 2, "c"))
        self.assertEqual([words_of(text, label)[0][1] for label in "bc"], ["+0.30%", "-0.0002%"])

    def test_the_baseline_is_chosen_by_label_or_number(self) -> None:
        name = self.save("a.json", run(100, "a"), run(400, "b"))
        for choice in ("b", "2"):
            self.assertEqual([row["ratio"] for row in self.rows(name, "--baseline", choice)],
                             ["0.25", "1"])
        done = self.compare(name, "--baseline", "3", status=2)
        self.assertIn("from 1 to 2, or one of 'a', 'b'", done.stderr)
        self.assertIn("400", done.stdout)

    def test_what_is_unavailable_or_a_bound_says_so_in_every_format(self) -> None:
        name = self.save(
            "a.json", run(100, "a", counters={"cache-misses": modelled(7)}),
            run(300, "b", counters={"cache-misses": unavailable("the core has no cache")},
                bounds={"counters.instructions": "lower"}))
        for form in ("text", "md"):
            text = self.compare(name, "--format", form).stdout
            self.assertRegex(text, r"≥300 +\(?≥3.00×.* no cache¹")
            for words in ("exact", "modelled", "¹ unavailable: the core has no cache"):
                self.assertIn(words, text)
        self.assertEqual([(row["value"], row["source"],
                           row["bound"]) for row in self.rows(name)[2:]],
                         [("300", "exact", "lower"), ("", "unavailable", "")])

    def test_ipc_is_as_weak_as_its_weaker_input(self) -> None:
        for cycles, expected in [(measured(400), ("", "unavailable")),  # of another engine
                                 (exact(0), ("", "unavailable")),
                                 (modelled(4000), ("0.25", "modelled"))]:
            row = self.rows(self.save("a.json", run(1000, counters={"cycles": cycles})))[-1]
            self.assertEqual((row["quantity"], row["value"], row["source"]), ("ipc", *expected))

    def test_unlike_things_are_marked_next_to_the_ratio(self) -> None:
        for first, second, words in [
                (modelled(1), measured(2, 2), "unlike sources: measured here, modelled in"),
                (modelled(1, caches="32K"), modelled(2, caches="64K"), "unlike models"),
                (measured(1, 1, native_event="LLC"), measured(2, 2, native_event="L1D_REFILL"),
                 "unlike native events: L1D_REFILL here, LLC in")]:
            text = self.text(run(1, "a", counters={"cache-misses": first}),
                             run(1, "b", counters={"cache-misses": second}))
            [mark] = re.findall("2.00×(.)", text)
            self.assertIn(f"{mark} {words}", text)
        self.assertNotIn("unlike", self.text(
            run(1, "a", counters={"cycles": modelled(1, uncosted_percent=0)}),
            run(1, "b", counters={"cycles": modelled(2, uncosted_percent=1)})))

    def test_intervals_follow_students_table(self) -> None:
        for count, t in [(2, 12.706), (3, 4.303), (5, 2.776), (11, 2.228), (21, 2.086), (22, 2.080),
                         (121, 1.980)]:
            samples = [100 + index % 3 for index in range(count)]
            row = self.rows(self.save("a.json", run(counters={"faults": measured(*samples)})))[-1]
            self.assertAlmostEqual(
                float(row["ci95"]) / (statistics.stdev(samples) / math.sqrt(count)), t, delta=0.003)

    def test_noise_is_judged_without_pooling_variances(self) -> None:
        # The margin is 4.303 * 10 / sqrt(3) = 24.8. With pooled variances it would be 3.4.
        steady = run(1, "a", times={"elapsed": measured(*[100] * 30, unit="ns")})
        for centre, is_noise in ((124, True), (126, False)):
            loose = run(1, "b",
                        times={"elapsed": measured(centre - 10, centre, centre + 10, unit="ns")})
            words = words_of(self.text(steady, loose), "b")[0]
            self.assertEqual("noise" in words, is_noise)
            self.assertIn("±20%", words)

    def test_a_single_sample_says_that_it_has_no_interval(self) -> None:
        text = self.text(run(times={"elapsed": measured(1_234_567, unit="ns")}))
        self.assertIn("1.23 ms¹", text)
        self.assertIn("¹ a single sample", text)

    def test_different_behaviour_is_said(self) -> None:
        def printing(label: str, text: str, status: int = 0) -> Json:
            return run(1, label, exit_status=status,
                       output={"bytes": len(text), "checksum": text, "start": text[:2]})
        text = self.text(printing("a", "ok"), printing("b", "ok"), printing("c", "no", 3),
                         printing("d", "ok?"))
        warnings = [line for line in text.splitlines() if line.startswith("warning")]
        self.assertEqual(len(warnings), 3)
        for line, pattern in zip(warnings, ("c: exited differently.*status 3",
                                            "c: printed different output: 'no'.*'ok'",
                                            "d: printed different output")):
            self.assertRegex(line, pattern)

    def test_a_failed_run_keeps_its_place(self) -> None:
        text = self.text(failed("a", "no compiler"), run(100, "b"), run(50, "c"), status=2)
        self.assertEqual([words_of(text, label)[0][:2] for label in "abc"],
                         [["failed"], ["100", "base"], ["50", "0.50×"]])
        self.assertIn("failed: a: no compiler", text)
        self.assertIn("| a | **failed** |",
                      self.compare("a.json", "--format", "md", status=2).stdout)
        self.assertEqual([row["status"] for row in self.rows("a.json", status=2)],
                         ["failed", "ok", "ok"])

    def test_a_note_is_said_once(self) -> None:
        runs = [run(1, label, counters={"instructions": exact(1, note="mind this")},
                    warnings=["and this"]) for label in "abc"]
        text = self.text(*runs)
        self.assertEqual((text.count("mind this"), text.count("and this")), (1, 1))

    def test_users_text_stays_text(self) -> None:
        label = '=1+1,"x"|<b>*a*[l](u)`c` @me\x1b[31m\n#'
        name = self.save("a.json", run(1, label, regions=[region(label, 1)], warnings=[label]))
        shown = label.replace("\x1b", "\\x1b").replace("\n", "\\x0a")
        # The title, two rows, the method, and the warning's run and text.
        self.assertEqual(self.compare(name).stdout.count(shown), 6)
        row = self.rows(name)[0]
        self.assertEqual((row["run"], row["scope"], row["value"]), ("'" + shown, "'" + shown, "1"))
        markdown = re.sub(r"\\.", "", self.compare(name, "--format", "md").stdout)
        self.assertNotRegex(markdown, r"<|\[|`|@|\*a|\x1b")
        self.assertEqual({line.count("|") for line in markdown.splitlines() if "|" in line}, {3})

    def test_wide_characters_keep_the_columns_in_line(self) -> None:
        lines = self.text(run(100, "漢字"), run(100, "abcd")).splitlines()
        self.assertEqual(lines[3].index("100") + 2, lines[4].index("100"))

    def test_a_bad_output_is_refused(self) -> None:
        name = self.save("a.json", run())
        self.assert_refused(name, "-o", name, words="is the input itself")
        self.assert_refused(name, "-o", "absent/report.md", words="absent/report.md")
        self.assert_refused(name, "--format", "pdf", words="text, md, csv")


if __name__ == "__main__":
    unittest.main()
