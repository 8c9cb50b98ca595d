"""The page claims no more of a probed program than its probes can know."""

import unittest

from tests.commands.html.page_case import PageTest, line_of, page_of, probed, profiled, run_of, save


class ProbedPageTest(PageTest):
    def ran(self, text: str) -> str:
        self.browser.search(text)
        self.browser.press("Enter")
        return next(row["ran"] for row in self.rows("Source") if row["line"] == line_of(text))

    def instructions(self, function: str) -> list[str]:
        self.browser.click("[aria-label=Functions] .body .row", function)
        return self.column("Disassembly", "ran")

    def test_too_short_is_not_a_number(self) -> None:
        run = profiled(["main", "thin", "slow", "tiny"], [500, 7, 400, 93], [None, 0, 1, 0],
                       {"name": "ns", "source": "measured"}, probed=True)
        for index in (1, 3):
            run["profile"]["bodies"][index]["too_short"] = True
        self.open(page_of(save(run)))
        self.assertIn(["tiny", "", "too short", ""], self.table_rows())
        self.browser.click("nav a", "Functions")
        self.assertEqual(
            {row["function"]: (row["self"], row["inclusive"]) for row in self.rows("Functions")},
            {"main": ("500 ns", "1.00 µs"), "slow": ("400 ns", "400 ns"),
             "thin": ("too short", "407 ns"), "tiny": ("too short", "too short")})
        self.assertEqual(self.column("Callees", "inclusive"), ["407 ns", "too short"])
        self.assertNotIn("9.3%", self.text())
        self.browser.click("nav a", "Flame graph")
        self.assertIn("estimated from the calls", self.text())
        self.browser.click(".frame", "thin")
        self.assertRegex(self.text(".status"), r"inclusive 407 ns.*\s+self too short")

    def test_lines_and_instructions_say_only_whether_they_ran(self) -> None:
        self.open(page_of(probed("--coverage")), "source")
        self.assertEqual(list(self.rows("Source")[0]), ["line", "ran", "source"])
        self.assertEqual([self.ran("void bump"), self.ran("void never")], ["yes", "never"])
        self.assertNotRegex(self.text(), "Hottest|branch|measured")
        self.browser.click("nav a", "Functions")
        self.assertEqual(set(self.instructions("bump")), {"yes"})
        self.assertEqual(set(self.instructions("never")), {"never"})

    def test_a_block_without_a_probe_is_unknown(self) -> None:
        run = run_of(probed("--coverage"))
        index = [each["name"] for each in run["functions"]].index("never")
        body = run["profile"]["bodies"][index]
        body["unknown"] = [[run["functions"][index]["address"], 1]]
        del body["instructions_run"]
        for line in (line for file in run["profile"]["files"] for line in file.get("lines", [])):
            if str(line[0]) == line_of("void never"):
                line[2] = None
        self.open(page_of(save(run)), "source")
        self.assertEqual(self.ran("void never"), "?")
        self.assertEqual(self.browser.each(".row.missed"), [])
        self.assertIn("nothing is known of 1 more", self.text(".tiles"))
        self.browser.click("nav a", "Functions")
        self.assertEqual(self.instructions("never")[:2], ["?", "never"])

    def test_without_coverage_every_instruction_is_unknown(self) -> None:
        self.open(page_of(probed()), "functions")
        self.assertEqual(set(self.column("Functions", "ran")), {"?"})
        self.assertEqual(set(self.instructions("main")), {"?"})
        self.assertIn("3,700", self.column("Functions", "calls"))
        self.assertNotIn("Timeline", self.parts())

    def test_without_a_clock_there_are_only_calls(self) -> None:
        self.open(page_of(probed("--clock", "none", "--coverage")))
        self.assertIn("Functions by calls", self.text())
        self.assertFalse({"Flame graph", "Timeline"} & set(self.parts()))
        for part in self.parts():
            self.browser.click("nav a", part)
            self.assertNotRegex(self.text(), r"inclusive|\bself\b|NaN|undefined")
        self.browser.click("nav a", "Functions")
        self.assertEqual([(row["function"], row["calls"]) for row in self.rows("Functions")][:2],
                         [("bump", "3,700"), ("work", "2")])
        self.assertEqual(self.rows("Callers"), [{"function": "work", "calls": "3,700"}])


if __name__ == "__main__":
    unittest.main()
