"""Names that look like markup, the largest counts, samples, and very large profiles."""

import unittest

from tests.commands.html.page_case import (SELECTED, PageTest, measure, page_of, paged, profiled,
                                           run_of, save)
from tests.support.paths import new_path

MARKUP = ["</script><script>document.title='run'</script>", "<!--<script>", "<img src=x> &amp;",
          "\"'`${x}\\", "a\u2028b", "__proto__", "{} {0}"]
MANY = 20_000
MOST_ELEMENTS = 3000


class ExtremesTest(PageTest):
    def elements(self) -> int:
        return int(self.browser.evaluate("document.querySelectorAll('*').length"))

    def test_names_stay_text_in_every_part(self) -> None:
        text = " ".join(MARKUP[:4])
        run = profiled(MARKUP, list(range(70, 0, -10)), [None] * len(MARKUP),
                       files=[{"path": text, "lines": [[1, True, 1, 1]]}])
        run |= {"label": text, "warnings": [text], "command": [text],
                "regions": [{"name": text, "calls": 1, "counters": run["counters"]}],
                "size_detail": run_of(measure("size", paged()))["size_detail"] | {"path": text}}
        self.open(page_of(save(run)))
        for _ in self.parts():
            self.assertIn(text, self.browser.each("main")[0])
            self.browser.press("]")
        self.assertEqual(self.browser.evaluate("document.title"), f"{text} · harness")
        self.assertEqual(self.browser.evaluate("[document.scripts.length, document.images.length]"),
                         [2, 0])
        self.browser.click("nav a", "Functions")
        shown = [name.replace("\\xe2\\x80\\xa8", "\u2028")
                 for name in self.column("Functions", "function")]
        self.assertEqual(shown, MARKUP)

    def test_invalid_utf8_is_spelled_out(self) -> None:
        result = new_path("bad\udcff.json")
        result.write_bytes(save(profiled(["f"], [1], [None])).read_bytes())
        self.open(page_of(result), "runs")
        self.assertIn("bad\\xff.json", self.text())
        self.assertIn("bad", page_of(result).read_text(encoding="utf-8"))

    def test_the_policy_forbids_any_other_resource(self) -> None:
        self.browser.open(page_of(save(profiled(["f"], [1], [None]))))
        self.assertEqual(self.browser.evaluate("""new Promise(done => {
            addEventListener('securitypolicyviolation', event => done(event.effectiveDirective));
            fetch('data:,x').then(() => done('fetched'), () => {});
        })"""), "connect-src")
        self.assertRegex(self.browser.each("meta[http-equiv]", "e.content")[0],
                         r"^default-src 'none';(?!.*(unsafe|http|\*))")

    def test_counts_above_2_to_the_53_are_exact(self) -> None:
        costs = [1, 2**62 + 1, 2**62 + 2, 2**53 + 1]
        self.open(page_of(save(profiled(list("abcd"), costs, [None, 0, 0, 0]))), "functions")
        self.assertEqual(self.column("Functions", "self"), [f"{n:,}" for n in sorted(costs)[::-1]])
        self.assertEqual(self.column("Functions", "inclusive")[-1], f"{sum(costs):,}")
        self.browser.click("nav a", "Flame graph")
        self.assertIn(f"inclusive {sum(costs):,} ", self.text(".status"))

    def test_bounds_are_shown_on_the_costs_that_have_them(self) -> None:
        metric = {"name": "instructions", "source": "exact", "inclusive_bound": "approximate"}
        self.open(page_of(save(profiled(["f"], [7], [None], metric))), "functions")
        row, = self.rows("Functions")
        self.assertEqual((row["self"], row["inclusive"]), ("7", "≈7"))

    def test_samples_have_no_calls(self) -> None:
        run = profiled(["f", "g"], [3_000_000, 1_000_000], [None, None],
                       {"name": "ns", "source": "measured"},
                       has_calls=False, samples=4, lost_samples=2, calls=[])
        for function in run["functions"]:
            del function["calls"], function["inclusive"]
        self.open(page_of(save(run)), "functions")
        self.assertEqual(self.rows("Functions")[0], {
            "function": "f", "self": "3.00 ms", "%": "75.0%", "static": "", "where": "made"})
        self.assertRegex(self.text(".totals"), r"measured\s+estimated from 4 samples, 2 lost")
        self.assertNotIn("Callers", self.text())

    def test_a_line_without_hits_is_unknown(self) -> None:
        lines = [[1, True, 5, 9], [2, True, None, 0], [3, True, 0, 0]]
        run = profiled(["f"], [9], [None], files=[{"path": "a.c", "lines": lines}],
                       bodies=[{"module": 0, "user": True, "covered": True}])
        self.open(page_of(save(run)), "source")
        self.assertEqual(self.column("Source", "ran"), ["5", "?", "never"])
        self.assertEqual([row["line"] for row in self.rows("Source", ".missed")], ["3"])
        self.assertRegex(self.text(".tiles"), r"50.0% 1/2\s+exact nothing is known of 1 more")

    def test_many_functions_take_few_elements(self) -> None:
        names = [f"f{index}" for index in range(MANY)]
        run = profiled(names, [MANY + index for index in range(MANY)], [None] + [0] * (MANY - 1))
        self.open(page_of(save(run)), "functions")
        self.tab_to("[aria-label=Functions]")
        self.assertEqual(self.rows("Functions", SELECTED)[0]["function"], names[-1])
        self.browser.press("End")
        self.assertEqual(self.rows("Functions", SELECTED)[0]["function"], "f0")
        self.assertEqual(self.column("Callees", "function")[0], names[-1])
        self.browser.evaluate("document.activeElement.scrollTop = 24 * 10000")
        self.browser.settle()
        self.assertIn("f9999", self.column("Functions", "function"))
        self.browser.click("nav a", "Flame graph")
        self.assertEqual(self.browser.each(".frame")[-1], "19,999 narrow frames")
        self.browser.search("f12345")
        self.assertEqual(len(self.browser.each(".frame.match")), 1)
        self.browser.press("Enter")
        self.assertEqual(self.browser.each(f".frame{SELECTED}"), ["f12345"])
        self.assertLess(self.elements(), MOST_ELEMENTS)

    def test_a_deep_chain_takes_few_elements(self) -> None:
        run = profiled([f"f{index}" for index in range(MANY)], [0] * (MANY - 1) + [1],
                       [None, *range(MANY - 1)])
        self.open(page_of(save(run)), "flame")
        self.browser.search(f"f{MANY - 1}")
        self.browser.press("Enter")
        self.assertEqual(self.browser.each(f".frame{SELECTED}"), [f"f{MANY - 1}"])
        self.assertLess(self.elements(), MOST_ELEMENTS)


if __name__ == "__main__":
    unittest.main()
