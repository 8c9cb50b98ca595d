"""The plot of a sweep."""

import unittest

from tests.commands.compare.sweep_test import swept
from tests.commands.compare.table_case import modelled, unavailable
from tests.commands.html.page_case import PageTest, page_of, save


class PlotTest(PageTest):
    def dots(self, line: int) -> list[list[float]]:
        dots = self.browser.each(f".plot .hue{line} circle",
                                 "[e.cx.baseVal.value, e.cy.baseVal.value]")
        ticks = self.browser.each(".plot .rule", "e.getBBox().y")
        top = float(self.browser.each(".plot .tick")[-1])
        return [[x, round((ticks[0] - y) / (ticks[0] - ticks[-1]) * top, 2)] for x, y in dots]

    def test_a_line_for_each_series_with_gaps_and_a_choice_of_quantity(self) -> None:
        sizes = 4096, 1024, 16384, 65536
        self.open(page_of(save(
            *(swept("pc <b>", size, 2, cycles=modelled(size * size // 1024)) for size in sizes),
            *(swept("arm", size, 3, cycles=unavailable("none") if size == 4096 else modelled(size))
              for size in sizes))))
        self.assertEqual(self.browser.each(".plot .step"), ["1K", "4K", "16K", "64K"])
        self.assertEqual(self.browser.each(".swatch"), ["pc <b>modelled", "armmodelled"])
        self.assertIn("N (logarithmic)", self.text())
        places, values = zip(*self.dots(0))
        self.assertEqual(values, (1, 4, 16, 64))
        self.assertAlmostEqual(places[1] - places[0], places[3] - places[2], places=2)
        self.assertEqual(self.dots(1), [[places[at], 1] for at in (0, 2, 3)])
        self.assertEqual(self.browser.each(".plot .hue1 path",
                                           "e.getAttribute('d').replace(/[^ML]/g, '')"), ["MML"])
        self.tab_to("select[name=Quantity]")
        self.browser.press("Home")
        self.assertEqual([value for _, value in self.dots(1)], [3] * 4)
        self.assertEqual(self.browser.each(".swatch .badge"), ["exact"] * 2)

    def test_even_steps_are_linear_and_another_parameter_gives_more_lines(self) -> None:
        self.open(page_of(save(*(
            swept("pc", size, each) | {"label": f"pc {size} {mode}",
                                       "parameters": {"MODE": mode, "N": str(size)}}
            for size in (10, 20, 30) for mode, each in (("fast", 1), ("slow", 5))))))
        self.assertNotIn("(logarithmic)", self.text())
        self.assertEqual(self.browser.each(".swatch"), ["pc MODE=fastexact", "pc MODE=slowexact"])
        self.tab_to("select[name=Against]")
        self.browser.press("End")
        self.assertEqual(self.browser.each(".plot .step"), ["fast", "slow"])
        self.assertEqual([value for _, value in self.dots(2)], [1, 5])


if __name__ == "__main__":
    unittest.main()
