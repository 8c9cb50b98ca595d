"""Costs per item and per call, globs, frameworks, and many regions, on made-up results."""

import re
import unittest
from typing import Any

from tests.commands.compare.table_case import TableTest, exact, measured, region, run, unavailable
from tests.support.results import Json

HELD, BROKE, UNDECIDED = 0, 1, 2


def with_items(name: str, instructions: int, items: int, calls: int = 1) -> Json:
    return region(name, instructions, calls) | {
        "items": items,
        "counters": {"instructions": exact(instructions, per_item=instructions / items)}}


def loop(instructions: int, items: int, calls: int = 1, **more: Any) -> Json:
    return run(regions=[with_items("loop", instructions, items, calls)], **more)


def suite(*regions: Json, framework: str = "Google Benchmark", total: int = 1000) -> Json:
    return run(total, regions=list(regions), engine={"framework": framework})


class VerdictTest(TableTest):
    def gate(self, base: Json, new: Json, limit: str, status: int, *words: str) -> str:
        """Returns the verdict, without the tables above it."""
        files = self.save("base.json", base), self.save("new.json", new)
        text = self.compare(*files, "--limit", limit, status=status).stdout.partition("\nGate ")[2]
        for word in words:
            self.assertIn(word, re.sub(" +", " ", text))
        return text


class PerItemTest(VerdictTest):
    def test_a_limit_in_per_cent_judges_the_cost_per_item(self) -> None:
        self.gate(loop(3300, 100), loop(3230, 95), "instructions@loop=+1%", BROKE,
                  "33 34 +1 (+3.03%) 33.33 per item")
        self.gate(loop(3300, 100), loop(6600, 200), "instructions=+0%", HELD, "1 per item")

    def test_equal_fractions_hold_and_one_more_instruction_breaks(self) -> None:
        for total, items, factor in (10, 3, 7), (10**14 + 1, 999_983, 1), (1, 49, 10**9):
            base = loop(total, items)
            self.gate(base, loop(total * factor, items * factor), "instructions=+0%", HELD)
            self.gate(base, loop(total * factor + 1, items * factor), "instructions=+0%", BROKE)

    def test_the_verdict_has_the_digits_that_differ(self) -> None:
        self.gate(loop(33 * 10**6, 10**6), loop(33 * 10**6 + 1, 10**6), "instructions=+0%", BROKE,
                  "33 33.000001 +0.000001")

    def test_an_amount_is_of_the_total_unless_it_says_otherwise(self) -> None:
        base, new = loop(3300, 100), loop(3400, 100)
        for limit, status in (("@loop=+99", BROKE), ("@loop=+100", HELD), ("@loop=3399", BROKE),
                              ("/item=+1", HELD), ("/item=+0.99", BROKE), ("/item@loop=34", HELD),
                              ("/item@loop=33.9", BROKE), ("/call=3400", HELD)):
            with self.subTest(limit):
                self.gate(base, new, "instructions" + limit, status)
        self.gate(base, loop(6600, 200), "instructions/total=+1%", BROKE)
        self.gate(base, loop(3135, 95), "instructions@loop=+0", UNDECIDED,
                  "fewer items", "'instructions/item@loop=+0'")

    def test_less_work_blocks_only_totals(self) -> None:
        def given(items: int, where: str) -> Json:
            return loop(33 * items, items, **{
                "items": {}, "argument": {"command": ["p", str(items)]},
                "variable": {"engine": {"variables": f"N={items}"}},
                "input": {"engine": {"input_bytes": items}}}[where])
        for where in "items", "argument", "variable", "input":
            for limit, status in (("@loop", HELD), ("/item", HELD), ("", UNDECIDED),
                                  ("@total", UNDECIDED), ("/total@loop", UNDECIDED),
                                  ("/call@loop", UNDECIDED)):
                with self.subTest(where=where, limit=limit):
                    self.gate(given(100, where), given(95, where), f"instructions{limit}=+1%",
                              status)
        self.gate(given(100, "variable"), given(100, "items"), "instructions/item=+1%", UNDECIDED)

    def test_a_smaller_argument_that_the_items_do_not_follow_is_no_gain(self) -> None:
        base, new = loop(4096, 2, command=["p", "4096"]), loop(1024, 2, command=["p", "1024"])
        self.gate(base, new, "instructions@loop=+1%", UNDECIDED, "instructions/item")
        self.gate(base, new, "instructions/item@loop=+1%", HELD, "ran with '1024'")

    def test_without_a_cost_per_item_on_both_sides_the_total_is_judged(self) -> None:
        plain = run(regions=[region("loop", 3300)])
        partial = run(regions=[region("loop", 3300, 2) | {"items": 100}])
        for base in plain, partial:
            self.gate(base, loop(6600, 200, 2), "instructions=+1%", BROKE, "on one side only")
            self.gate(base, loop(3300, 100, 2), "instructions=+1%", HELD)
            self.gate(base, loop(3300, 100, 2), "instructions/item=+1%", UNDECIDED)
        self.gate(loop(3300, 100), plain, "instructions/item=+1%", UNDECIDED, "it has no items")
        self.gate(plain, plain, "instructions/item=+1%", UNDECIDED, "no region with items")
        self.gate(loop(1, 1), loop(1, 1), "calls/item@loop=+0", UNDECIDED, "no sum")

    def test_calls_are_the_outermost_ones(self) -> None:
        base = run(regions=[region("f", 100, 10)])
        new = run(regions=[region("f", 100, 10) | {"outermost_calls": 5}])
        self.gate(base, new, "instructions/call=+9", BROKE, "10 20 +10")
        self.gate(base, run(regions=[region("f", 200, 20)]), "instructions=+1%", BROKE)

    def test_an_interval_is_divided_too(self) -> None:
        def timed(items: int, *each: float) -> Json:
            time = measured(*(items * one for one in each), unit="ns", per_item=1)
            return run(regions=[with_items("loop", 1, items) | {"counters": {"time": time}}])
        base = timed(1000, 9.9, 10, 10.1)
        self.gate(base, timed(10, 11.9, 12, 12.1), "time=+5%", BROKE, "10 ns 12 ns")
        self.gate(base, timed(10, 6, 12, 18), "time=+5%", UNDECIDED, "too noisy")

    def test_the_table_and_csv_have_the_quotients(self) -> None:
        files = self.save("a.json", loop(3300, 100)), self.save("b.json", loop(3230, 95, 2))
        self.assertRegex(self.compare(*files).stdout,
                         r"(?s)instructions/item.* 33 +base.* 34 1.03×")
        self.assertIn("| 34 (1.03×) |", self.compare(*files, "--format", "markdown").stdout)
        row = [each for each in self.rows(*files) if each["scope"] == "loop"][3]
        self.assertEqual((row["per_item"], row["per_call"]), ("34", "1615"))
        self.assertAlmostEqual(float(row["per_item_ratio"]), 34 / 33)
        self.assertAlmostEqual(float(row["per_call_ratio"]), 1615 / 3300)
        calls = [self.save(f"{n}.json", run(regions=[region("f", 120, n)])) for n in (2, 3)]
        self.assertRegex(self.compare(*calls).stdout, r"(?s)instructions/call.* 60 +base.* 40 0.67")

    def test_csv_is_read_back_with_its_items_and_its_framework(self) -> None:
        partial = region("some", 50, 4) | {"items": 7, "outermost_calls": 2}
        self.save("a.json", suite(with_items("loop", 3300, 100), partial))
        self.compare("a.json", "-o", "a.csv")
        again = self.saved_again("a.csv")["runs"][0]
        self.assertEqual(again["engine"], {"framework": "Google Benchmark"})
        self.assertEqual([each["counters"]["instructions"] for each in again["regions"]],
                         [exact(3300, mean=3300, per_item=33), exact(50, mean=25)])

    def test_an_unknown_divisor_is_refused(self) -> None:
        self.assert_refused("a.json", "--limit", "instructions/byte=+1%", words="/item, /call")


class GlobTest(VerdictTest):
    NAMES = ["BM_sort/8", "BM_sort/64/threads:2", "BM<int*>", "BM<int**>", "BM<int[4], long>/1",
             "ns::BM a"]

    def regions(self, grown: str = "", without: str = "") -> Json:
        return run(regions=[region(name, 200 if name == grown else 100)
                            for name in self.NAMES if name != without])

    def test_what_a_glob_covers(self) -> None:
        for scope, matches in (("BM_sort/*", 2), ("*", 6), ("region:*:2", 1), ("BM<int*>", 1),
                               ("BM<int*", 3), ("BM<int[4], long>/*", 1), ("BM_sort/[0-9]", 1),
                               ("ns::BM ?", 1), (r"BM<int\*\*>", 1)):
            with self.subTest(scope):
                self.gate(self.regions(), self.regions(), f"instructions@{scope} =+0", HELD,
                          f"passed: {matches} check")
        self.gate(self.regions(), self.regions("BM_sort/8"), "instructions@BM_s*=+1%", BROKE)
        self.gate(self.regions(), self.regions("BM<int**>"), "instructions@BM<int*>=+1%", HELD)

    def test_no_match_and_a_vanished_match_are_no_pass(self) -> None:
        base = self.regions()
        for scope in "BM_find/*", "tot*", "r*":
            self.gate(base, base, f"instructions@{scope}=+1%", UNDECIDED, "matches nothing")
        for scope, name in ("BM_sort/*", "BM_sort/8"), ("BM<int*>", "BM<int*>"):
            self.gate(base, self.regions(without=name), f"instructions@{scope}=+1%", UNDECIDED,
                      "has vanished")
        self.gate(self.regions(without="BM_sort/8"), base, "instructions@BM_sort/*=+1%", HELD,
                  "'BM_sort/8' is new")

    def test_functions(self) -> None:
        def profile(cost: int) -> Json:
            return run(functions=[
                {"id": 0, "name": "parse_a", "calls": 2, "inclusive": {"instructions": 10}},
                {"id": 1, "name": "parse_b", "calls": 2, "inclusive": {"instructions": cost}}])
        self.gate(profile(10), profile(10), "instructions@parse_*=+0", HELD, "2 checks")
        self.gate(profile(10), profile(12), "instructions/call@parse_*=+0", BROKE, "parse_b 5 6")


class FrameworkTest(VerdictTest):
    def test_only_the_benchmarks_are_judged_and_always_per_iteration(self) -> None:
        base = suite(with_items("chain", 3200, 100))
        new = suite(with_items("chain", 330, 10), total=5000)
        for limit, status in ("=+4%", HELD), ("=+1", HELD), ("=33", HELD), ("=32", BROKE):
            self.gate(base, new, "instructions" + limit, status, "per iteration")
        self.gate(base, new, "instructions=+1%", BROKE, "chain 32 33", "per iteration")
        self.gate(base, new, "instructions/total=+1%", UNDECIDED, "depend on the clock")
        self.gate(base, new, "instructions@total=+1%", BROKE, "by the clock")
        self.assertNotIn("5.00×", self.compare("base.json", "new.json").stdout)

    def test_a_region_without_items_is_judged_per_call(self) -> None:
        base = suite(region("f", 1000, 100), framework="Catch2")
        new = suite(region("f", 550, 50), framework="Catch2")
        for limit in "=+1%", "=+0":
            self.gate(base, new, "instructions" + limit, BROKE, "10 11", "per call")
        self.gate(base, new, "instructions=+5", UNDECIDED, "instructions/call=+5")
        self.gate(base, new, "instructions=500", BROKE, "instructions/call=500")

    def test_no_regions_is_one_line_with_a_remedy(self) -> None:
        for framework, remedy in ("Google Benchmark", "unstripped"), ("nanobench", "regions.md"):
            bare = suite(framework=framework) | {"size": {"flash": 9}}
            text = self.gate(bare, bare, "instructions=+1%", UNDECIDED, remedy)
            self.assertEqual(text.count("\n"), 2)
            self.gate(bare, bare, "flash=+0", HELD)
        self.gate(run(), suite(with_items("a", 1, 1)), "instructions=+1%", UNDECIDED, "again")
        files = [self.save(f"{n}.json", suite(total=n)) for n in (100, 200)]
        self.assertNotIn("2.00×", self.compare(*files).stdout)

    def test_a_benchmark_that_failed_gives_its_own_cause(self) -> None:
        broken = region("a", 0) | {"counters": {"instructions": unavailable("it threw")}}
        self.gate(suite(with_items("a", 9, 3)), suite(broken), "instructions=+1%", UNDECIDED,
                  "it threw")


class ManyRegionsTest(VerdictTest):
    def save_suite(self, name: str, costs: list[int], stem: str = "BM") -> str:
        return self.save(name, suite(*(with_items(f"{stem}/{index}", 10 * cost, 10)
                                       for index, cost in enumerate(costs))))

    def test_changes_lead_and_the_rest_is_one_line(self) -> None:
        costs = [100] * 50
        base = self.save_suite("a.json", costs + [100])
        costs[7], costs[20], costs[30] = 50, 101, 150
        new = self.save_suite("b.json", costs)
        for form in "text", "markdown":
            text = self.compare(base, new, "--format", form).stdout
            self.assertEqual(re.findall(r"BM/(\d+)", text), ["50", "30", "20", "7"])
            self.assertIn("the other 47: no change in instructions", text)
        self.assertRegex(self.compare(base, new).stdout, r"BM/30 +100 +150 +1.50×")
        self.assertEqual(self.compare(base, new, "--all").stdout.count("BM/"), 51)
        rows = re.findall(r"(\d+) +per iteration +10 +BM/(\d+)", self.harness("report", new).stdout)
        self.assertEqual(rows, [(str(cost), str(index)) for index, cost in enumerate(costs)])

    def test_a_report_of_many_broken_checks_fits_a_comment(self) -> None:
        stem = "BM<" + "a_long_type, " * 40 + ">"
        files = (self.save_suite("a.json", [100] * 300, stem),
                 self.save_suite("b.json", list(range(102, 402)), stem))
        options = ("--limit", "instructions=+1%", "--format", "markdown")
        text = self.compare(*files, *options, status=BROKE).stdout
        self.assertLessEqual(len(text), 65536)
        self.assertIn("300 of 300 checks", text)
        self.assertEqual(re.findall(r">/(\d+)", text)[:2], ["299", "298"])
        self.assertIn("Method:", text)
        self.assertEqual(self.compare(*files, *options, "--all", status=BROKE).stdout.count(">/"),
                         600)


if __name__ == "__main__":
    unittest.main()
