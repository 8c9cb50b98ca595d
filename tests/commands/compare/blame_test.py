"""The functions of a region, and those that a verdict blames, on real programs."""

import json
import re
import unittest

from tests.commands.compare.compare_case import EXACT_ONLY, CompareTest, instructions
from tests.support.results import Json
from tests.support.targets import HOST

# On each of these targets a function is its nops and one return.
SOURCE = r"""
#include <harness/harness.h>
#define NOPS(name, count) \
  __attribute__((noipa)) void name(void) { __asm__ volatile(".rept " #count "\n nop\n .endr"); }
#ifdef NEW
NOPS(grown, 29) NOPS(added, 39)
#else
NOPS(grown, 9) NOPS(dropped, 49)
#endif
NOPS(same, 19) NOPS(called, 29)
int main(void) {
  grown();
  HARNESS_REGION_ITEMS("work", 100);
  for (int i = 0; i < 100; ++i) {
    grown(); same(); called();
#ifdef NEW
    added(); called();
#else
    dropped();
#endif
  }
  return 0;
}
"""

LIBRARY = r"""
__attribute__((noipa)) static void hidden(void) { __asm__ volatile(".rept " N "\n nop\n .endr"); }
void entry(void) { hidden(); }
"""

CALLER = r"""
#include <harness/harness.h>
void entry(void);
int main(void) { HARNESS_REGION("work"); entry(); return 0; }
"""


def functions_of(run: Json) -> dict[str, int]:
    return {run["function_names"][number]: count
            for number, count in run["regions"][0]["functions"]}


def blamed(text: str) -> list[tuple[str, ...]]:
    """The baseline, value, change and name in each row."""
    return re.findall(r"(\S+) +(\S+) +([-+]\d+) +(?:per item +)?(\S.*)",
                      text.partition("Functions to blame")[2])


class BlameTest(CompareTest):
    def test_each_engine_blames_the_same_functions_against_a_saved_baseline(self) -> None:
        source = self.write("work.c", SOURCE)
        engines = [("--target", "aarch64", *EXACT_ONLY), ("--target", "cortex-m4", *EXACT_ONLY)]
        if HOST == "x86_64":
            engines.append(("--backend", "native", "--dynamic", "--flags=-fcf-protection=none"))
        for engine in engines:
            with self.subTest(engine):
                options = (source, "--no-memory", *engine)
                [old] = self.compare(*options).runs.values()
                functions = functions_of(old)
                self.assertEqual(sum(functions.values()), instructions(old["regions"][0]))
                self.assertEqual((functions["grown"], functions["same"]), (1000, 2000))
                (self.folder / "saved.json").rename(self.folder / "old.json")
                text = self.compare("old.json", *options, "-DNEW", "--limit",
                                    "instructions@work=+1%", status=1).out
                self.assertEqual(blamed(text)[:4],
                                 [("50", "gone", "-50", "dropped"), ("new", "40", "+40", "added"),
                                  ("30", "60", "+30", "called"), ("10", "30", "+20", "grown")])
                self.assertNotIn("same", [row[3] for row in blamed(text)])
        self.assertRegex(self.harness("report", "old.json").stdout,
                         r"work +50 +per item +\d+% +dropped")
        ceiling = self.compare("old.json", "--limit", "instructions/item=5", status=1).out
        self.assertRegex(ceiling, r"work +50 +per item +dropped")

    def test_code_without_a_symbol_is_named_by_its_file(self) -> None:
        self.write("library.c", LIBRARY)
        self.write("caller.c", CALLER)
        for name, nops in ("old", 10), ("new", 510):
            (self.folder / name).mkdir()
            self.tool("gcc", "-O2", "-s", "-shared", "-fPIC", f'-DN="{nops}"', "library.c", "-o",
                      f"{name}/libwork.so")
            self.compare("caller.c", "--dynamic", "--no-memory", *EXACT_ONLY, "-L", name, "-lwork",
                         f"--flags=-Wl,-z,now,-rpath,{self.folder / name}")
            (self.folder / "saved.json").rename(self.folder / f"{name}.json")
        text = self.compare("old.json", "new.json", "--limit", "instructions@work=+0", status=1).out
        self.assertEqual([row[2:] for row in blamed(text)], [("+500", "[unnamed, in libwork.so]")])

        damaged = json.loads((self.folder / "old.json").read_text())
        damaged["runs"][0]["function_names"] = []
        self.assertIn("refers to an entry that is not there",
                      self.compare(self.write("damaged.json", json.dumps(damaged)), status=2).err)


if __name__ == "__main__":
    unittest.main()
