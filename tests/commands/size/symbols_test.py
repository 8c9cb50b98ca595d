"""Tables that a function reads, names that change or are shared, and other people's code."""

import re
import unittest

from tests.commands.size.size_case import CORTEX_M4, SizeCase, by_symbol, items_of
from tests.support.paths import ROOT, RUNTIME
from tests.support.targets import LINUX

TABLES = """
static const unsigned unread[300] = {7};
static const unsigned table[1024] = {1, 2, 3};
static const short inner[50] = {4};
static const short* const outer[2] = {inner, inner + 1};
unsigned counter[99];
__attribute__((noipa)) unsigned look(unsigned n) { return table[n & 1023] + counter[n]++; }
__attribute__((noipa)) int deep(unsigned n) { return outer[n & 1][n]; }
__attribute__((noipa)) const char* word(void) { return "a string"; }
int main(int n) { return look(n) + deep(n) + unread[n] + *word(); }
"""

RENAMED = """int weights[64], early[%d] = {1};
__attribute__((noipa)) int helper(int n) { return early[n] %s; }
__attribute__((noipa)) int %s(int n) { return helper(n) * weights[n] + 5; }
__attribute__((noipa)) int %s(int n) { return helper(n) * weights[n] + %d; }
int main(void) { return 0; }
"""


class TablesTest(SizeCase):
    def reached(self, path: str, function: str) -> dict[str, int]:
        rows = self.rows(path, "--function", function)
        return {row["name"]: int(row["size"]) for row in rows if row["name"] != function}

    def test_a_function_reaches_the_constants_that_it_reads(self) -> None:
        self.write("a.c", TABLES)
        for triplet in LINUX.values():
            for flags in ("-pie",), ("-fno-pie", "-no-pie"), ("-c",):
                with self.subTest(triplet=triplet, flags=flags):
                    self.tool(f"{triplet}-gcc", "-O2", "-fdata-sections", *flags, "a.c", "-o", "a")
                    self.assertEqual(self.reached("a", "look"), {"table": 4096})
                    self.assertIn("reach: at least", self.size("a", "--function", "word"))
                    if flags != ("-c",):
                        self.assertEqual(set(self.reached("a", "deep")), {"outer", "inner"})

    def test_in_firmware(self) -> None:
        for flags in (), ("-mslow-flash-data",):
            with self.subTest(flags):
                self.firmware(TABLES, "-O2", "-fdata-sections", *flags)
                total = by_symbol(self.saved("fw.elf"))["look"]["size"] + 4096
                self.assertIn(f"reach: {total:,} bytes", self.size("fw.elf", "--function=look"))

    def test_a_table_that_is_found_from_another_makes_a_guess(self) -> None:
        source = """static const int one[100] = {1}, two[100] = {2};
            int main(int n) { return one[n] + two[n]; }"""
        self.firmware(source, "-O2", "-fsection-anchors")
        self.assertEqual(self.reached("fw.elf", "main"), {"one": 400, "two": 400})
        self.assertIn("reach: about", self.size("fw.elf", "--function=main"))


class NamesTest(SizeCase):
    def changed(self, *files: str) -> dict[str, tuple[int, int]]:
        return {row["name"]: (int(row["old"]), int(row["new"]))
                for row in self.rows(*files) if row["old"] != row["new"]}

    def test_a_static_variable_is_one_row_under_gcc_and_clang(self) -> None:
        self.write("k.c", "int look(int n) { static const int table[64] = {1}; return table[n]; }")
        self.tool("gcc", "-c", "k.c", "-o", "gcc.o")
        self.tool("clang", "-c", "k.c", "-o", "clang.o")
        self.assertEqual([(row["old"], row["new"]) for row in self.rows("gcc.o", "clang.o")
                          if "table" in row["name"]], [("256", "256")])

    def test_a_renamed_function_is_known_by_its_code_though_it_moved(self) -> None:
        for triplet in LINUX.values():
            with self.subTest(triplet):
                for name, parts in (("old", (10, "", "before", "gone", 6)),
                                    ("new", (3000, "* n / 7", "after", "fresh", 9))):
                    self.tool(f"{triplet}-gcc", "-O1", self.write("a.c", RENAMED % parts),
                              "-o", name)
                self.saved("old")
                for old in "old", "result.json":
                    changed = set(self.changed(old, "new"))
                    self.assertEqual(changed & {"before", "after", "gone", "fresh"},
                                     {"gone", "fresh"})

    def test_folded_functions_are_shown_under_all_their_names(self) -> None:
        self.write("a.c", """
            __attribute__((noinline)) int cold(int x) { return x * x * 7; }
            __attribute__((noinline)) int called(int x) { return x * x * 7; }
            int main(int n, char** words) { return cold(n) + called(n + 1); }""")
        self.tool("clang", "-O1", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all", "a.c")
        self.saved("a.out")
        for path in "a.out", "result.json":
            self.assertIn("called | cold", self.size(path))
        self.write("a.csv", self.size("a.out", "--format", "csv"))
        self.assertEqual(self.changed("a.csv", "a.out"), {})

    def test_thread_local_variables_with_split_dwarf(self) -> None:
        self.write("a.c", "int main(void) { return 0; }")
        self.write("b.c", "__thread int first[9000] = {1};\n__thread int slots[64];")
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                self.tool(compiler, "-g", "-gsplit-dwarf", "-c", "a.c", "b.c")
                self.tool(compiler, "a.o", "b.o")
                items = by_symbol(self.saved("a.out"))
                self.assertEqual([(items[name].get("file"), items[name].get("line"))
                                  for name in ("first", "slots")], [("b.c", 1), ("b.c", 2)])


class OwnersTest(SizeCase):
    def owners(self, *arguments: str) -> dict[str, str]:
        return {name: item["owner"] for name, item in by_symbol(self.saved(*arguments)).items()}

    def test_a_vendors_library_is_not_your_code(self) -> None:
        sources = {
            "Drivers/STM32F4xx_HAL_Driver/Src/stm32f4xx_hal_gpio.c": "vendor",
            "Core/Src/stm32f4xx_it.c": "user",
            "Core/Src/stm32f4xx_hal_msp.c": "user",
            "esp-idf-v5.1/components/log/log.c": "vendor",
            "esp-idf-v5.1/examples/blink/components/led/led.c": "user",
            "stm32f4xx_project/motor.c": "user",
        }
        objects = []
        for number, path in enumerate(sources):
            objects.append(self.write(path, f"int f{number}(void) {{ return 1; }}")[:-1] + "o")
            self.tool("arm-none-eabi-gcc", *CORTEX_M4, "-g", "-c", path, "-o", objects[-1])
        expected = {f"f{number}": owner for number, owner in enumerate(sources.values())}
        calls = " + ".join(f"{name}()" for name in expected)
        self.firmware(f"int main(void) {{ return {calls}; }}", "-w", "-g", "-Wl,-Map=fw.map",
                      *objects)
        for arguments in ("fw.elf",), ("fw.map",), ("fw.elf", "--map", "fw.map"):
            with self.subTest(arguments):
                self.assertEqual(self.owners(*arguments), expected | {"main": "user"})
                self.assertIn("vendors' libraries", self.size(*arguments))

    def test_the_runtime_of_harness_is_not_your_code(self) -> None:
        self.write("main.c", '#include "harness/harness.h"\n'
                   'int main(void) { HARNESS_BEGIN("r"); HARNESS_END("r"); }\n')
        for debug in "-g", "-g0":
            self.tool("arm-none-eabi-gcc", *CORTEX_M4, "-O1", debug, f"-I{ROOT}", "-c",
                      "-DHARNESS_SINK_SEMIHOSTING", str(RUNTIME))
            self.firmware((self.folder / "main.c").read_text(), debug, f"-I{ROOT}", "harness.o",
                          "-Wl,-Map=fw.map")
            defined = re.findall(r" [tT] (\S+)", self.tool("arm-none-eabi-nm", "harness.o"))
            for arguments in ("fw.elf",), ("fw.map",), ("fw.elf", "--map", "fw.map"):
                with self.subTest(debug=debug, arguments=arguments):
                    items = items_of(self.saved(*arguments))
                    self.assertEqual({item["owner"] for item in items
                                      if item.get("symbol") in defined}, {"runtime"})
                    self.assertEqual(self.owners(*arguments)["main"], "user")

    def test_a_harness_of_your_own_is(self) -> None:
        self.write("harness.c", "int check(void) { return 1; }")
        self.firmware("int check(void); int main(void) { return check(); }", "-g", "harness.c")
        self.assertEqual(self.owners("fw.elf")["check"], "user")


if __name__ == "__main__":
    unittest.main()
