"""The page of a history."""

import unittest

from tests.commands.html.page_case import PageTest, page_of, save
from tests.support.histories import failed_commit, hash_of, run_of_commit
from tests.support.paths import new_path
from tests.support.process import harness

RUNS = [run_of_commit(0, {"a": 100, "<b>": 50}), run_of_commit(1, {"a": 200, "<b>": 50}),
        failed_commit(2), run_of_commit(3, {"a": 200, "<b>": 50}),
        run_of_commit(4, {"a": 400, "<b>": 50}, backend="native"),
        run_of_commit(5, {"a": 400, "<b>": 50}, backend="native")]


class HistoryPage(PageTest):
    def choose(self, title: str) -> None:
        self.browser.evaluate(f"""(() => {{
            const select = document.querySelector('select[name=Plot]');
            select.value = {title!r};
            select.dispatchEvent(new Event('change'));
        }})()""")
        self.browser.settle()

    def test_a_line_is_broken_at_a_gap_and_at_unlike_numbers(self) -> None:
        self.open(page_of("--history", save(*RUNS)))
        self.assertEqual(self.parts(), ["History"])
        self.assertEqual(len(self.browser.each("svg .line")), 3)
        self.assertIn("<b>: instructions", self.text(".legend"))
        self.choose("a: instructions")
        [path] = self.browser.each("svg .line path", "e.getAttribute('d')")
        self.assertEqual([letter for letter in path if letter in "ML"], list("MLMML"))
        heights = self.browser.each("svg circle", "e.cy.baseVal.value")
        self.assertAlmostEqual(heights[0] - heights[3], 3 * (heights[0] - heights[1]), places=2)
        self.assertEqual(self.browser.each("circle.marked title"),
                         [f"x86_64 -O2, {hash_of(1)[:7]} (Change 1): 200 (+100.00%)"])

    def test_the_verdict_and_the_steps_that_matter_come_first(self) -> None:
        page = new_path("history.html")
        harness("compare", "--history", save(*RUNS[:2]), "--limit", "instructions=+1%", "-o", page,
                status=1)
        self.open(page)
        self.assertEqual([title.split(",")[0] for title in self.browser.each(".card h3")],
                         ["Gate failed: 1 of 3 checks broke a limit", "Steps that matter",
                          "From first to last", "Each step"])
        self.assertIn([hash_of(1)[:7], "Change 1", "a", "100", "200", "+100.00%"],
                      self.table_rows())

    def test_a_history_of_failures_has_no_plot(self) -> None:
        self.open(page_of("--history", save(failed_commit(0), failed_commit(1))))
        self.assertEqual(self.browser.each("svg"), [])
        self.assertIn("k.c did not compile", self.text())


if __name__ == "__main__":
    unittest.main()
