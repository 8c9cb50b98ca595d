"""`profile --sample`, on the kernel's own events, which need no PMU."""

import unittest

from tests.support.case import skip_file
from tests.support.process import harness, run
from tests.support.profiles import build, profile
from tests.support.targets import HOST


class Sampling(unittest.TestCase):
    def setUp(self) -> None:
        self.program = build("shares.c", HOST, "-O2")

    def test_time_falls_in_the_known_shares_by_function_line_and_thread(self) -> None:
        seen = profile("--sample", self.program)
        samples = seen.run["profile"]["samples"]
        self.assertEqual(sum(each["self"]["samples"] for each in seen.functions), samples)
        self.assertAlmostEqual(seen["quarter"]["self"]["samples"] / samples, 0.25, delta=0.08)
        self.assertAlmostEqual(seen["rest"]["self"]["samples"] / samples, 0.75, delta=0.08)
        self.assertRegex(seen.out, rf"samples +{samples:,} +measured\n +lost samples +[\d,]+ ")
        self.assertRegex(seen.out, r"Lines by time\n.*\n.*shares.c:13 +rest")
        self.assertEqual(len(seen.run["profile"]["threads"]), 2)
        self.assertNotIn("calls", seen["rest"])
        self.assertNotIn("inclusive", seen["rest"])
        self.assertNotIn("Coverage", seen.out)

    def test_each_event_of_a_child_is_sampled_at_a_period_of_one(self) -> None:
        seen = profile("--sample", "-e", "page-faults:u", "--period", "1", "sh", "-c", '"$0"; true',
                       self.program)
        with open("/sys/kernel/mm/transparent_hugepage/enabled", encoding="ascii") as setting:
            least = 1 if "[always]" in setting.read() else 1999  # malloc has touched the first
        self.assertIn(seen["touch_pages"]["self"]["samples"], range(least, 2002))

    def test_a_period_of_software_events_is_kept(self) -> None:
        every, tenth = (profile("--sample", "-e", "page-faults:u", "--period", period, self.program)
                        for period in ["1", "10"])
        samples = tenth.run["profile"]["samples"]
        # Each thread may end with a period under way on each CPU.
        self.assertAlmostEqual(samples, every.run["profile"]["samples"] / 10, delta=12)
        self.assertEqual(tenth.run["counters"]["page-faults:u"]["value"], 10 * samples)

    def test_lost_samples_are_told(self) -> None:
        seen = profile("--sample", "--period", "20000", "--buffer", "4K", self.program)
        self.assertGreater(seen.run["profile"]["lost_samples"], 0)
        self.assertFalse(seen.run["complete"])
        self.assertIn("were lost", seen.warnings)

    def test_what_cannot_be_sampled_is_refused(self) -> None:
        program = str(self.program)
        for arguments, words in [(["-e", "duration_time", program], "cannot sample"),
                                 (["--period", "1000", program], "10,000 ns"),
                                 (["--core", "skylake", program], "does not go with"),
                                 (["-F", "2000000000", program], "at most"),
                                 ([str(build("calls.c", "cortex-m4", "-O2"))], "drop --sample"),
                                 ([str(build("calls.c", "riscv64", "-O2"))], "drop --sample")]:
            [line] = harness("profile", "--sample", *arguments, status=125).stderr.splitlines()
            self.assertIn(words, line)


if __name__ == "__main__":
    if run("perf", "stat", "-e", "cpu-clock:u", "true", status=None).returncode:
        skip_file("this kernel gives no perf_event")
    unittest.main()
