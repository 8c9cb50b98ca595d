"""Totals are those of binutils, and the rows of every view sum to them."""

import re
import sys
import unittest
from pathlib import Path

from tests.commands.size.size_case import CORTEX_M4, SCRIPT, VIEWS, SizeCase, by_symbol, items_of
from tests.support.paths import HARNESS
from tests.support.results import Json
from tests.support.targets import LINUX

PROGRAM = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int counts[100] = {1};
char zeros[3000];
int main(int n, char** words) {
  counts[n] += zeros[n]++;
  return printf("%f %d %p", sin(atof(words[n])), counts[n / 2], malloc(n));
}
"""

PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime)
"""


class TotalsTest(SizeCase):
    def check(self, triplet: str, path: str) -> Json:
        expected = self.gnu_size(triplet, path)
        run = self.saved(path)
        size = run["size"]
        self.assertEqual([size["text"], size["data"], size["bss"]], expected)
        self.assertEqual(sum(item["size"] for item in items_of(run)), sum(expected))
        self.assertGreater(size["static_instructions"], 0)
        counts = [function["static_instructions"] for function in run["functions"]]
        self.assertEqual(sum(counts), size["static_instructions"])
        return run

    def check_views(self, run: Json, path: str) -> None:
        size = run["size"]
        for view in VIEWS:
            for cut in ((), ("--top", "3")):
                rows = self.rows(path, "--by", view, *cut)
                self.assertEqual(
                    [sum(int(row[key]) for row in rows) for key in ("size", "instructions")],
                    [size["text"] + size["data"] + size["bss"], size["static_instructions"]],
                    view,
                )

    def check_tiling(self, run: Json) -> None:
        sections = run["size_detail"]["sections"]
        reached = [section["address"] for section in sections]
        for item in run["size_detail"]["items"]:
            self.assertEqual(item["address"], reached[item["section"]])
            reached[item["section"]] += item["size"]
        self.assertEqual(reached, [section["address"] + section["size"] for section in sections])

    def test_the_c_library_of_each_instruction_set(self) -> None:
        for triplet in LINUX.values():
            for name in ("libc.so.6", "libc.a"):
                with self.subTest(triplet=triplet, name=name):
                    path = self.tool(f"{triplet}-gcc", f"-print-file-name={name}").strip()
                    run = self.check(triplet, path)
                    self.assertEqual(run["size"].get("user_flash", 0), 0)
                    if name == "libc.so.6":
                        self.check_tiling(run)

    def test_newlib_images_from_both_compilers(self) -> None:
        def library(name: str) -> str:
            return self.tool("arm-none-eabi-gcc", *CORTEX_M4, f"-print-file-name={name}").strip()

        archives = [library(name) for name in ("libm.a", "libc.a", "libnosys.a", "libgcc.a")]
        clang = ("clang", "--target=arm-none-eabi", *CORTEX_M4, "-isystem", "/usr/include/newlib")
        for lto in ((), ("-flto",)):
            self.firmware(PROGRAM, "-g", "-lm", *lto)
            self.tool(*clang, "-O2", "-g", *lto, "-c", "main.c")
            self.write("link.ld", SCRIPT)
            link = ("-T", "link.ld", "-e", "main", "--gc-sections", "-o", "clang.elf")
            self.tool("ld.lld", "main.o", *archives, *link)
            for path in ("fw.elf", "clang.elf"):
                with self.subTest(path=path, lto=lto):
                    run = self.check("arm-none-eabi", path)
                    self.check_tiling(run)
                    self.check_views(run, path)
                    items = by_symbol(run)
                    own = {name for name, item in items.items() if item["owner"] == "user"}
                    self.assertEqual(own, {"main", "counts", "zeros"})
                    self.assertEqual({items[name]["file"] for name in own}, {"main.c"})
                    self.assertEqual(items["sin"]["library"], "libm")
                    self.assertNotIn("size.static_instructions", run.get("bounds", {}))

    def test_an_archive_and_an_object(self) -> None:
        self.write("a.c", "int shared; static int f(int x) { return x; } int g() { return f(1); }")
        self.write("b.c", "static int f(int x) { return 3 * x; } int h() { return f(2); }")
        self.write("notes.txt", "not an object\n")
        self.tool("arm-none-eabi-gcc", "-fcommon", "-ffunction-sections", "-c", "a.c", "b.c")
        self.tool("arm-none-eabi-ar", "rcs", "libmine.a", "a.o", "b.o")
        for path in ("a.o", "libmine.a"):
            run = self.check("arm-none-eabi", path)
            self.check_views(run, path)
            self.assertEqual([item["size"] for item in items_of(run)
                              if item["section"] == "COMMON"], [4])
        statics = [row["file"] for row in self.rows("libmine.a") if row["name"] == "f"]
        self.assertCountEqual(statics, ["a.c", "b.c"])
        self.tool("arm-none-eabi-ar", "r", "libmine.a", "notes.txt")
        self.assertIn("'notes.txt'", self.size("libmine.a"))

    def test_aliases_overlaps_and_odd_addresses_count_once(self) -> None:
        self.write(
            "data.s",
            """.data
            .byte 1
            .type odd, %object; .type twin, %object; .type inner, %object; .globl odd, twin, inner
            odd: twin: .byte 2, 3
            inner: .byte 4
            .size odd, 3; .size twin, 3; .size inner, 1
            .type sizeless, %object; .globl sizeless
            sizeless: .fill 20, 1, 7
            """,
        )
        source = "extern char odd; double volatile x; int main() { return x - odd + x * x; }"
        run = self.check("arm-none-eabi", self.firmware(source, "data.s"))
        self.check_tiling(run)
        items = by_symbol(run)
        self.assertEqual((items["odd"]["address"], items["odd"]["size"]), (0x20000001, 3))
        self.assertEqual(items["odd"]["aliases"], ["twin"])
        self.assertEqual((items["sizeless"]["size"], items["sizeless"]["guessed"]), (20, True))

    def test_a_stripped_file_says_what_is_a_guess(self) -> None:
        whole = self.saved(self.firmware(PROGRAM, "-lm"))["size"]
        self.tool("arm-none-eabi-strip", "fw.elf")
        run = self.check("arm-none-eabi", "fw.elf")
        self.assertEqual(run["bounds"]["size.static_instructions"], "approximate")
        self.assertNotIn("user_flash", run["size"])
        self.assertEqual((run["size"]["flash"], run["size"]["ram"]), (whole["flash"], whole["ram"]))
        self.assertRegex(self.size("fw.elf"), r"instructions +~[\d,]+ .*(.|\n)*is stripped")

    def test_a_file_with_only_segments(self) -> None:
        whole = self.saved(self.firmware(PROGRAM, "-lm", "-Wl,-n"))["size"]
        self.tool(str(max(Path("/usr/bin").glob("llvm-objcopy-*"))), "--strip-sections", "fw.elf")
        run = self.saved("fw.elf")
        self.assertAlmostEqual(run["size"]["flash"], whole["flash"], delta=16)
        self.assertAlmostEqual(run["size"]["ram"], whole["ram"], delta=16)
        self.assertIn("no table of sections", run["warnings"][0])

    def test_another_machine_has_sizes_but_no_count(self) -> None:
        self.write("a.c", "int v[9] = {1}; int f(int i) { return v[i]; }")
        self.tool("clang", "--target=powerpc-none-eabi", "-O1", "-c", "a.c")
        run = self.saved("a.o")
        self.assertEqual((run["size"]["data"], run["size"]["static_instructions"]), (36, None))
        self.assertEqual([row["instructions"] for row in self.rows("a.o") if row["name"] == "f"],
                         [""])
        self.assertEqual(self.attempt("size", "a.o", "--limit",
                                      "static_instructions=9").returncode, 2)

    def test_the_rows_of_the_text_report_add_up(self) -> None:
        tables = self.size(self.firmware(PROGRAM, "-lm")).split("\n\n")
        totalled = [table for table in tables if "\n  total " in table]
        self.assertEqual(len(totalled), 4)
        for table in totalled:
            has_note = "\n  Unattr" in table
            lines = table[:table.index("\n", table.index("\n  total ") + 1) if has_note else None]
            sizes = [re.split(r"  +", line)[2] for line in lines.splitlines()[2:]]
            *parts, total = [int(size.replace(",", "")) for size in sizes]
            self.assertEqual(sum(parts), total, table)


class ScaleTest(SizeCase):
    def cost(self, *arguments: str) -> tuple[float, float]:
        peak, seconds = self.tool(sys.executable, "-c", PEAK, HARNESS, "size", *arguments).split()
        return float(peak), float(seconds)

    def test_a_huge_library_takes_less_memory_than_twice_its_size(self) -> None:
        path = max(Path("/usr/lib").glob("*/libLLVM*.so*"), key=lambda each: each.stat().st_size)
        peak, _ = self.cost(str(path), "--save", "result.json")
        self.assertLess(peak, 2 * path.stat().st_size)

    def test_cost_grows_as_the_number_of_functions(self) -> None:
        costs = []
        for count in (25_000, 200_000):
            lines = (f".type f{n}, %function; f{n}: nop; ret; .size f{n}, 8\n"
                     for n in range(count))
            self.tool("aarch64-linux-gnu-as", self.write("many.s", "".join(lines)), "-o", "many.o")
            self.tool("aarch64-linux-gnu-ld", "-e0", "many.o", "-o", "many")
            costs.append(self.cost("many", "--save", "result.json", "--format=csv", "-o", "rows"))
            self.assertEqual(len((self.folder / "rows").read_text().splitlines()), 2 + count)
        self.assertLess(costs[1][0], 10 * costs[0][0])
        self.assertLess(costs[1][1], 24 * costs[0][1])


if __name__ == "__main__":
    unittest.main()
