"""Which parts a page has; the comparison, regions, mix, size and memory; keys and colours."""

import re
import unittest

from tests.commands.html.page_case import (SELECTED, PageTest, measure, page_of, paged, profiled,
                                           run_of, save)
from tests.support.paths import new_path
from tests.support.process import harness
from tests.support.results import Json


def counted(label: str, instructions: int, **more: object) -> Json:
    return {"label": label, "backend": "qemu", "exit_status": 0,
            "counters": {"instructions": {"value": instructions, "source": "exact"}}, **more}


def luminance(colour: str) -> float:
    """As WCAG 2 defines it."""
    shares = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in shares]
    return float(sum(weight * x for weight, x in zip((0.2126, 0.7152, 0.0722), linear)))


class PartsTest(PageTest):
    def test_a_page_has_only_the_parts_of_its_results(self) -> None:
        size, larger = measure("size", paged()), measure("size", paged("-DTABLE=9000"))
        for results, parts in [
            ([save(counted("a", 1))], ["Summary", "Run details"]),
            ([save(counted("a", 1, warnings=["mind this"]), counted("b", 2))],
             ["Comparison", "Run details", "Warnings"]),
            ([save(profiled(["f"], [1], [None]))],
             ["Summary", "Flame graph", "Functions", "Run details"]),
            ([size], ["Summary", "Size", "Run details"]),
            ([size, larger], ["Comparison", "Size", "Size changes", "Run details"]),
            ([save({"label": "broken", "warnings": ["no compiler"]})],
             ["Summary", "Run details", "Warnings"]),
        ]:
            with self.subTest(parts):
                self.open(page_of(*results))
                self.assertEqual(self.parts(), parts)
        self.assertRegex(self.text(), "Failed: .*no compiler")
        self.browser.press("3")
        self.assertRegex(self.text(), "Failed: .*no compiler")

    def test_the_page_of_a_gate_opens_with_its_verdict(self) -> None:
        page = new_path("gate.html")
        done = harness("compare", save(counted("a", 1000)), save(counted("a", 1020)), "--limit",
                       "instructions=+1%", "-o", page, status=1)
        self.assertIn("Gate failed", done.stderr)
        self.open(page)
        self.assertRegex(self.text(), r"\AGate failed: 1 of 1 check broke a limit\n(.*\n)+"
                                      r"broke\s+instructions=\+1%.*1,000\s+1,020\s.*1,010\n")
        harness("size", paged(), "--limit", "flash=1M", "-o", page)
        self.open(page)
        self.assertEqual(self.parts(), ["Summary", "Size", "Run details"])
        self.assertRegex(self.text(), r"\AGate passed: 1 check")

    def test_keys_reach_every_part(self) -> None:
        self.open(page_of(measure("profile", paged(), "-d"), measure("memory", paged()),
                          measure("size", paged()), measure("size", paged("-DTABLE=9000"))))
        parts = self.parts()
        self.assertEqual(parts[:10], ["Comparison", "Regions", "Instruction mix", "Flame graph",
                                      "Functions", "Source", "Size", "Size changes",
                                      "Stack and heap", "Run details"])
        for title in parts:
            self.assertEqual(self.text("h2"), title)
            self.assertNotRegex(self.text(), r"undefined|NaN|\bnull\b|\[object|^$")
            self.browser.press("]")
        self.browser.press("5", "[")
        self.assertEqual(self.text("h2"), "Flame graph")

    def test_comparison_has_bars_ratios_sources_and_bounds(self) -> None:
        new = counted("new", 1000, bounds={"counters.instructions": "lower"})
        new["counters"]["cycles"] = {"value": None, "source": "unavailable", "reason": "no PMU"}
        self.open(page_of(save(counted("old", 4000), counted("less", 1000), new,
                               {"label": "broken"})))
        rows = self.table_rows()
        self.assertEqual(rows[:2], [["old", "", "4,000", "base"], ["less", "", "1,000", "0.25×"]])
        self.assertEqual(rows[2][2], "≥1,000")
        old, less, _ = self.browser.each(".bar", "e.getBoundingClientRect().width")
        self.assertAlmostEqual(less / old, 0.25, delta=0.01)
        self.assertEqual(self.browser.each(".badge"), ["exact", "unavailable"])
        self.assertIn("unavailable: no PMU", self.text())
        self.assertIn("failed: broken", self.text())

    def test_two_profiles_name_the_functions_that_differ(self) -> None:
        self.open(page_of(*(save(profiled(["main", "f"], [5, cost], [None, 0])) for cost in (10,
                                                                                             70))))
        self.assertIn(["+60", "10", "70", "1", "f"], self.table_rows())
        self.assertRegex(self.text("h3"), r"explain the difference.*\s+exact")

    def test_regions_and_mix_of_each_run(self) -> None:
        def run(label: str, total: int) -> Json:
            mix = {"load": total // 4, "store": 0, "branch": 0, "integer": 3 * total // 4,
                   "float": 0, "vector": 0, "other": 0}
            return counted(label, 9999, regions=[{
                "name": "sum", "calls": 4, "mix": mix,
                "counters": {"instructions": {"value": total, "source": "exact"}}}])

        self.open(page_of(save(run("a", 4000), run("b", 8000))), "regions")
        self.assertEqual(self.table_rows(), [["instructions", "4,000", "1,000", "exact"]])
        self.tab_to("select[name=Run]")
        self.browser.press("ArrowDown")
        self.assertEqual(self.table_rows(), [["instructions", "8,000", "2,000", "exact"]])
        self.browser.click("nav a", "Instruction mix")
        self.assertEqual(self.browser.each(".divided > *"), ["25.0%", "75.0%"] * 2)
        self.assertIn(["b", "2,000", "0", "0", "6,000", "0", "0", "0", "8,000"], self.table_rows())

    def test_treemap_has_every_byte_and_zooms(self) -> None:
        result = measure("size", paged())
        size = run_of(result)["size"]
        total = size["text"] + size["data"] + size["bss"]
        self.open(page_of(result), "size")
        self.assertEqual(self.text(".path b"), f"{total:,} bytes")
        area = "e.offsetWidth * e.offsetHeight"
        whole, = self.browser.each(".treemap", area)
        for title, box in self.browser.each(".treemap > .box", f"[e.title, {area}]"):
            part = int(title.rpartition(": ")[2].split()[0].replace(",", ""))
            self.assertAlmostEqual(box / whole, part / total, delta=0.005)
        self.tab_to("[aria-label=Sizes]")
        self.browser.press(*["ArrowDown"] * (self.column("Sizes", "name").index(".data") + 1),
                           "Enter")
        self.assertEqual([self.rows("Sizes")[0][key] for key in ("name", "bytes")],
                         ["table", "4,000"])
        self.browser.press("Backspace")
        self.assertEqual(self.rows("Sizes", SELECTED)[0]["name"], ".data")
        self.browser.click(".treemap > .box", ".text")
        self.assertEqual(self.browser.each(".path button"), ["all", ".text"])
        self.browser.search("paged.c")
        self.assertLessEqual({"table", "bump"}, set(self.column("Sizes", "name")))

    def test_size_changes(self) -> None:
        self.open(page_of(measure("size", paged()), measure("size", paged("-DTABLE=9000"))),
                  "size-changes")
        self.assertEqual([self.rows("Size changes")[0][key] for key in ("name", "change", "old",
                                                                        "new")],
                         ["table", "+5,000", "4,000", "9,000"])

    def test_stack_and_heap(self) -> None:
        result = measure("memory", paged())
        memory = run_of(result)["memory"]
        self.assertLess(memory["mapped_peak"], 1 << 20)  # the runtime's tables are twice that
        self.open(page_of(result), "memory")
        rows = self.table_rows()
        self.assertIn(["peak", "", f"{memory['stack_peak']:,} B", "exact"], rows)
        self.assertIn(["peak", "", f"{memory['heap_peak']:,} B", "exact"], rows)
        self.assertIn(["static worst case", "", f"≥{memory['stack_static']:,} B",
                       "exact, lower bound"], rows)
        self.assertIn(["12,345", "1", "12,345", "0", "main"], [row[:5] for row in rows])
        self.assertIn("Calls at the peak", self.text())

    def test_text_has_contrast_in_light_and_dark(self) -> None:
        self.open(page_of(save(counted("a", 4), counted("b", 2), counted("c", 8))))
        self.addCleanup(self.browser.prefer, "")
        for scheme, keys, is_dark in [("light", "", False), ("dark", "", True),
                                      ("dark", "t", False)]:
            self.browser.prefer(scheme)
            self.browser.press(*keys)
            ground = luminance(self.browser.each(".card", "getComputedStyle(e).backgroundColor")[0])
            self.assertEqual(ground < 0.5, is_dark)
            for colour in self.browser.each(".card *", "getComputedStyle(e).color"):
                low, high = sorted((ground, luminance(colour)))
                self.assertGreater((high + 0.05) / (low + 0.05), 4.5, colour)


if __name__ == "__main__":
    unittest.main()
