"""stb_image, Debian's SQLite and C++ exceptions, with probes and without."""

import re
import unittest

from tests.commands.instrument.probed_case import (LEVELS, PROCESSES, PROGRAMS, ProbedTest,
                                                   build_pair, profile)
from tests.support.matrix import each_value
from tests.support.paths import BUILD


class RealCode(ProbedTest):
    def test_stb_image(self) -> None:
        for (target, mode), level in each_value(PROCESSES, LEVELS[::-1]):
            with self.subTest(target=target, mode=mode, level=level):
                pair = build_pair(PROGRAMS / "image.c", target, mode, level, "-idirafter",
                                  "/usr/include")
                self.assertIn("48 by 48", self.assert_as_exact(pair).out)

    def test_exceptions_across_threads(self) -> None:
        for (target, mode), level in each_value(PROCESSES, LEVELS[::-1]):
            with self.subTest(target=target, mode=mode, level=level):
                pair = build_pair(PROGRAMS / "throwing.cpp", target, mode, level)
                seen = self.assert_as_exact(pair)
                self.assertEqual(seen.out, "300 unwound, 50 caught, turn 99\n" * 4)
                self.assertEqual(seen.calls("works", "throws"), [4, 400])
                self.assertEqual(seen.callers("recovers"), {"works": 200})

    def test_every_function_of_sqlite(self) -> None:
        # The tests of the guest fetch the library for arm64.
        arm64 = BUILD / "arm64-root/usr/lib/aarch64-linux-gnu/libsqlite3.a"
        libraries = {"x86_64": "-l:libsqlite3.a", "aarch64": str(arm64)}
        for (target, library), level in each_value(libraries.items(), LEVELS):
            with self.subTest(target=target, level=level):
                pair = build_pair(PROGRAMS / "database.c", target, level, library, "-idirafter",
                                  "/usr/include", options=("--include", "*", "--exclude", "*@plt"))
                counts = re.search(r"probes in ([\d,]+) of ([\d,]+)", pair.summary)
                assert counts
                done, total = (int(count.replace(",", "")) for count in counts.groups())
                self.assertGreater(done, max(1000, 0.95 * total))
                exact, probed = profile(pair.plain), profile(pair.probed)
                self.assertIn(f"total={500 * 501 // 2}\nwords=101\n", probed.out)
                self.assertEqual(probed.out, exact.out)
                got = {each["address"]: each["calls"] for each in probed.functions
                       if each["name"].startswith("sqlite3")}
                wanted = {each["address"]: each["calls"] for each in exact.functions
                          if each["module"] == "plain" and each.get("address") in got}
                self.assertGreater(len(wanted), 200)
                self.assertEqual({key: calls for key, calls in got.items() if calls},
                                 {key: calls for key, calls in wanted.items() if calls})


if __name__ == "__main__":
    unittest.main()
