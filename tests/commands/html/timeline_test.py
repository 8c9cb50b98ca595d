"""The timeline: what is painted where, and moving about in it."""

import unittest
from typing import Any

from tests.commands.html.page_case import PageTest, page_of, probed, save, timed

MARKUP = '<img src=x onerror="alert(1)"></script>'
HEADING, LANE = 28, 20
# Its rows are: the first region, the one that crosses it, main, the calls of main, and theirs.
SPANS = [[0, False, 0, 0, 8000], [0, True, 1, 800, 4000], [1, False, 1, 1000, 3000],
         [2, False, 2, 2000, 2500], [1, True, 1, 3200, 7200], [1, False, 1, 5000, 6000]]


class TimelinePageTest(PageTest):
    def show(self, metric: str = "ns") -> None:
        run = timed(["main", "step", MARKUP], ["load", "store"],
                    {"name": MARKUP, "lost": 1234, "spans": [[1, False, 0, 4000, 4400]]},
                    {"name": "first", "spans": SPANS}, metric=metric)
        run["profile"]["bodies"][2]["too_short"] = True
        self.open(page_of(save(run)), "timeline")

    def mouse(self, kind: str, share: float, row: int, **more: Any) -> None:
        box = self.browser.each("canvas", "e.getBoundingClientRect().toJSON()")[0]
        self.browser.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + share * box["width"],
                          y=box["y"] + HEADING + (row + 0.5) * LANE, **more)
        self.browser.settle()

    def tip(self, share: float, row: int) -> list[str]:
        self.mouse("mouseMoved", share, row)
        return self.browser.each(".tip > *")

    def pixel(self, share: float, row: int) -> list[int]:
        return list(self.browser.evaluate(f"""(() => {{
            const e = document.querySelector('canvas');
            const copy = new OffscreenCanvas(1, 1).getContext('2d');
            copy.drawImage(e, -Math.round({share} * e.width), -{HEADING + row * LANE + 2});
            return [...copy.getImageData(0, 0, 1, 1).data];
        }})()"""))

    def assert_range(self, start: int, end: int) -> None:
        """To within two pixels or so."""
        words = self.text(".range").replace(",", "").split()
        self.assertAlmostEqual(int(words[0]), start, delta=16)
        self.assertAlmostEqual(int(words[2]), end, delta=16)

    def test_spans_are_where_their_times_and_depths_say(self) -> None:
        self.show()
        self.assertEqual(self.tip(0.3, 0), ["load", "region of 3.20 µs", "at 800 ns"])
        self.assertEqual(self.tip(0.7, 1)[0], "store")
        self.assertEqual(self.tip(0.7, 3), ["step", "call of 1.00 µs", "at 5,000 ns"])
        self.assertEqual(self.tip(0.28, 4),
                         [MARKUP, "call of 500 ns", "at 2,000 ns", "self: too short"])
        self.assertEqual(self.tip(0.55, 3), [])
        self.assertEqual([self.pixel(share, 3)[3] for share in (0.12, 0.13, 0.37, 0.38)],
                         [0, 255, 255, 0])
        self.assertEqual(self.browser.each(".axis > *"), [f"{n} µs" for n in range(8)])
        self.assertEqual(self.browser.each(".thread > *"),
                         ["first", "6 spans", MARKUP, "1 span", "1,234 later spans lost"])
        self.assertEqual(self.browser.each("main .badge"), ["measured"])

    def test_another_clock_has_its_own_unit(self) -> None:
        self.show("cycles")
        self.assertEqual(self.tip(0.7, 3), ["step", "call of 1,000 cycles", "at 5,000 cycles"])
        self.assertIn("2,000", self.browser.each(".axis > *"))

    def test_the_keyboard_zooms_pans_and_selects(self) -> None:
        self.show()
        self.tab_to(".timeline")
        for keys, shown in (("+", "2,000 to 6,000"), ("d", "3,000 to 7,000"),
                            ("ddd", "4,000 to 8,000"), ("a", "3,000 to 7,000"),
                            ("--", "0 to 8,000")):
            self.browser.press(*keys)
            self.assertEqual(self.text(".range"), f"{shown} ns")
        self.browser.press(*["ArrowDown"] * 4, "ArrowRight", "Enter")
        self.assertEqual(self.text(".range"), "5,000 to 6,000 ns")
        self.browser.press("Escape")
        self.assert_range(0, 8000)
        self.browser.search("STEP")
        self.assertEqual(self.text(".found"), "3 spans")
        self.browser.press("Enter", "n")
        self.assertIn("at 4,000 ns", self.text(".status"))
        self.browser.press("f")
        self.assertEqual(self.text(".detail h3 .code"), "step")

    def test_the_mouse_zooms_around_the_pointer_and_drags(self) -> None:
        self.show()
        self.mouse("mouseWheel", 0.25, 2, deltaX=0, deltaY=-200)
        self.assert_range(1000, 5000)
        self.mouse("mousePressed", 0.75, 2, button="left", clickCount=1)
        self.mouse("mouseMoved", 0.25, 2, button="left", buttons=1)
        self.mouse("mouseReleased", 0.25, 2, button="left", clickCount=1)
        self.assert_range(3000, 7000)
        for count in (1, 2):
            for kind in ("mousePressed", "mouseReleased"):
                self.mouse(kind, 0.6, 3, button="left", clickCount=count)
        self.assert_range(5000, 6000)

    def test_is_painted_again_in_the_other_theme(self) -> None:
        self.browser.prefer("light")
        self.show()
        self.assertGreater(sum(self.pixel(0.55, 2)[:3]), 3 * 128)
        self.browser.press("t")
        self.assertLess(sum(self.pixel(0.55, 2)[:3]), 3 * 128)

    def test_shows_the_threads_of_a_real_program(self) -> None:
        self.open(page_of(probed("--timeline", "1000")), "timeline")
        self.assertEqual(self.browser.each(".thread > *"), [
            "thread 1", "1,000 spans", "2,003 later spans lost", "thread 2", "702 spans"])
        self.browser.search("working")
        self.browser.press("Enter")
        self.assertRegex(self.text(".status"), r"working\s+region of")

    def test_paints_no_more_than_pixels_of_many_spans(self) -> None:
        spans = [[0, False, 0, 10 * index, 10 * index + 6] for index in range(200_000)]
        self.open(page_of(save(timed(["f"], [], {"name": "t", "spans": spans}))), "timeline")
        self.tab_to(".timeline")
        self.browser.evaluate("""{
            const pen = document.querySelector('canvas').getContext('2d');
            const paint = pen.fillRect;
            window.boxes = 0;
            pen.fillRect = (...box) => (++window.boxes, paint.apply(pen, box));
        }""")
        self.browser.press("Escape")
        self.assertIn(self.browser.evaluate("boxes"), range(500, 1280))
        self.assertEqual({self.pixel(share / 7, 0)[3] for share in range(7)}, {255})
        self.browser.press(*"+" * 20)
        self.assertEqual(self.text(".range"), "999,993 to 1,000,003 ns")
        self.assertEqual(self.tip(0.9, 0), ["f", "call of 6 ns", "at 1,000,000 ns"])


if __name__ == "__main__":
    unittest.main()
