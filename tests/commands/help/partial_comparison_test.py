"""What compare says and keeps when it lacks some of its numbers."""

import json
import signal
import subprocess
import unittest

from tests.commands.help.help_case import KernelTest
from tests.support.paths import HARNESS
from tests.support.process import wait_until

# Once it is optimised, it says that it runs and never ends.
STUCK = """
#include <stdio.h>
#include <unistd.h>
int main(void) {
#ifdef __OPTIMIZE__
  fclose(fopen("running", "w"));
  for (;;) pause();
#endif
}
"""


class PartialComparisonTest(KernelTest):
    def interrupt(self, *options: str) -> tuple[str, str]:
        """The report, and what is then in the file of --save."""
        (self.folder / "stuck.c").write_text(STUCK)
        (self.folder / "saved.json").write_text("older")
        (self.folder / "running").unlink(missing_ok=True)
        process = subprocess.Popen([HARNESS, "compare", "stuck.c", "-j1", "--no-memory", "--save",
                                    "saved.json", *options], cwd=self.folder, text=True,
                                   stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        self.addCleanup(process.kill)
        wait_until(lambda: (self.folder / "running").exists() or process.poll() is not None,
                   "the program runs")
        self.assertIsNone(process.poll())
        process.terminate()
        report = process.communicate(timeout=60)[0]
        self.assertEqual(process.returncode, -signal.SIGTERM)
        return report, (self.folder / "saved.json").read_text()

    def test_an_interrupt_keeps_the_runs_that_were_finished(self) -> None:
        report, saved = self.interrupt("--target", "aarch64", "--opt", "O0,O1,O2")
        finished, *others = json.loads(saved)["runs"]
        self.assertTrue(finished["complete"])
        self.assertIn(f"{finished['counters']['instructions']['value']:,}", report)
        self.assertEqual([(run["complete"], run["warnings"]) for run in others],
                         [(False, ["interrupted before it was measured"])] * 2)
        self.run_line("compare saved.json --limit instructions=1G", status=2)

    def test_a_run_that_was_counted_but_not_timed_is_incomplete(self) -> None:
        counted = json.loads(self.interrupt("--opt", "O0,O1")[1])["runs"][0]
        self.assertEqual(counted["counters"]["instructions"]["source"], "exact")
        self.assertFalse(counted["complete"])

    def test_with_nothing_measured_an_older_result_stays(self) -> None:
        self.assertEqual(self.interrupt("--opt", "O1"), ("", "older"))

    def test_a_function_that_is_too_short_to_time_is_marked(self) -> None:
        self.run_line("instrument kernel -o probed")
        self.run_line("profile --save base.json ./probed")
        result = json.loads((self.folder / "base.json").read_text())
        [run] = result["runs"]
        for name, costs in ("old", {"fir": 5000, "idle": 1}), ("new", {"fir": 7000, "idle": 31}):
            for function, body in zip(run["functions"], run["profile"]["bodies"]):
                if function["name"] in costs:
                    function["self"]["ns"] = costs[function["name"]]
                    body["too_short"] = function["name"] == "idle"
            (self.folder / f"{name}.json").write_text(json.dumps(result))
        report = self.run_line("compare old.json new.json").stdout
        rows = [line.split() for line in report.splitlines()]
        self.assertIn(["+2,000", "5,000", "7,000", "1", "fir"], rows)
        self.assertIn(["~+30", "too", "short", "too", "short", "1", "idle"], rows)


if __name__ == "__main__":
    unittest.main()
