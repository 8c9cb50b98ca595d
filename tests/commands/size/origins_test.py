"""Where functions and variables came from, and whose they are."""

import os
import unittest
from unittest import mock

from tests.commands.size.size_case import SizeCase, by_symbol, items_of
from tests.support.paths import ROOT, RUNTIME
from tests.support.targets import LINUX

MAIN = r"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int table[64] = {1};
static inline int square(int n) { return n * n + table[n & 63]; }
__attribute__((noinline)) static int order(const void* a, const void* b) { return strcmp(a, b); }
int string_length(const char*), _private(int);
int main(int n, char** words) {
  qsort(words, n, sizeof *words, order);
  return printf("%d %g\n", square(n) + _private(n), strtod(words[1], 0) + string_length(*words));
}
"""

OTHER = """char buffer[4096];
__attribute__((noinline)) static int order(int n) { return buffer[n]++ * 7; }
int string_length(const char* text) { return order(*text) + order(text[1]); }
int _private(int n) { return order(n) - 1; }
"""

TEMPLATES = """#include <algorithm>
#include <iostream>
#include <map>
#include <vector>
static std::map<std::string, int> counts;
int main(int n, char** words) {
  std::vector<int> all;
  while (n-- > 0) all.push_back(++counts[words[n]]);
  std::sort(all.begin(), all.end());
  std::cout << all.at(0);
}
"""

OWN = ["_private", "buffer", "main", "order", "order", "string_length", "table"]


class OriginsTest(SizeCase):
    def program(self, *flags: str, compiler: str = "gcc") -> str:
        sources = (self.write("src/main.c", MAIN), self.write("src/other.c", OTHER))
        self.tool(compiler, "-O1", *sources, *flags)
        return "a.out"

    def own(self, path: str) -> list[str]:
        items = items_of(self.saved(path))
        return sorted(each["symbol"].split(".")[0] for each in items if each["owner"] == "user")

    def test_files_lines_and_inlining_from_dwarf(self) -> None:
        variants = ("gcc -g", "gcc -gdwarf-4 -gz", "gcc -g -flto", "gcc -g -gsplit-dwarf",
                    "clang -g")
        for variant in variants:
            with self.subTest(variant):
                compiler, *flags = variant.split()
                run = self.saved(self.program(*flags, compiler=compiler))
                items = by_symbol(run)
                self.assertEqual((items["main"]["file"], items["main"]["line"]), ("src/main.c", 8))
                self.assertEqual((items["buffer"]["file"], items["buffer"]["line"]),
                                 ("src/other.c", 1))
                self.assertIn("square", [each["symbol"] for each in items["main"]["inlined"]])
                statics = [each["file"] for each in run["functions"] if "order" in each["name"]]
                self.assertCountEqual(statics, ["src/main.c", "src/other.c"])

    def test_whose_it_is_without_dwarf(self) -> None:
        for triplet in LINUX.values():
            for flags in ((), ("-static",)):
                with self.subTest(triplet=triplet, flags=flags):
                    self.assertEqual(self.own(self.program(*flags, compiler=f"{triplet}-gcc")), OWN)
        self.assertEqual(self.saved("a.out")["bounds"]["size.user_flash"], "approximate")
        self.assertIn("partly a guess", self.size("a.out"))

    def test_whose_it_is_in_firmware_with_and_without_dwarf(self) -> None:
        self.firmware(MAIN, self.write("other.c", OTHER), "-g")
        self.assertEqual(self.own("fw.elf"), OWN)
        self.assertNotIn("guess", self.size("fw.elf"))
        self.tool("arm-none-eabi-strip", "--strip-debug", "--keep-file-symbols", "fw.elf")
        self.assertEqual(self.own("fw.elf"), OWN)
        self.assertEqual(by_symbol(self.saved("fw.elf"))["string_length"]["file"], "other.c")

    def test_a_build_with_dwarf_is_not_told_to_add_it(self) -> None:
        source = ('#include "harness/harness.h"\n'
                  'int main(void) { HARNESS_BEGIN("r"); HARNESS_END("r"); }\n')
        flags = (f"-I{ROOT}", str(RUNTIME), "-DHARNESS_SINK_SEMIHOSTING")
        self.assertIn("compile with -g", self.size(self.firmware(source, *flags)))
        self.assertNotIn("guess", self.size(self.firmware(source, *flags, "-g")))
        self.tool("gcc", "-O1", "-c", self.write("other.c", OTHER))
        self.tool("gcc", "-O1", "-g", self.write("main.c", MAIN), "other.o")
        self.assertIn("To be sure, give --map.", " ".join(self.size("a.out").split()))

    def test_a_static_cxx_program_is_nearly_all_library(self) -> None:
        source = "#include <iostream>\nint main(int n, char**) { std::cout << 1.5 * n; }"
        self.tool("g++", "-O1", "-static", self.write("a.cpp", source))
        size = self.saved("a.out")["size"]
        self.tool("g++", "-O1", "-c", "a.cpp")
        self.assertLess(size["user_flash"], 2 * sum(self.gnu_size("x86_64-linux-gnu", "a.o")))

    def test_templates_and_inline_functions_belong_to_who_instantiated_them(self) -> None:
        """The linker's map says whose each byte is; the guess is made without it."""
        self.write("a.cpp", TEMPLATES)
        for level in ("-O0", "-O2"):
            self.tool("g++", level, "-c", "a.cpp")
            for linker in ("bfd", "lld"):
                with self.subTest(level=level, linker=linker):
                    self.tool("g++", "a.o", "-static", f"-fuse-ld={linker}", "-Wl,-Map=a.map")
                    mapped = self.saved("a.out", "--map", "a.map")
                    known = mapped["size"]["user_static_instructions"]
                    guessed = self.saved("a.out")["size"]["user_static_instructions"]
                    self.assertAlmostEqual(guessed, known, delta=known / 10)

    def test_one_function_between_the_parts_of_a_large_library_is_the_users(self) -> None:
        source = """#include <iostream>
            extern "C" __attribute__((noinline)) void show(int n) { std::cout << n; }
            int main(int n, char**) { show(n); }"""
        self.tool("g++", "-O2", "-static", self.write("a.cpp", source))
        self.assertIn("show", self.own("a.out"))

    def test_a_caller_of_a_static_function_is_of_its_source(self) -> None:
        items = by_symbol(self.saved(self.program()))
        self.assertEqual([items[name]["file"] for name in ("string_length", "_private")],
                         ["other.c"] * 2)

    def test_the_dwarf_of_a_run_time_library_is_read_for_a_table_of_files(self) -> None:
        self.write("src/sin.c", "int sine(int n) { return n + 1; }")
        self.tool("gcc", "-g", "-shared", "src/sin.c", "-o", "libm.so")
        self.assertIn("sine", [row["name"] for row in self.rows("libm.so")])
        self.assertIn("src/sin.c", [row["name"] for row in self.rows("libm.so", "--by", "file")])

    def test_sources_of_one_name_stay_apart(self) -> None:
        for part in ("one", "two"):
            self.write(f"{part}/util.c", f"int {part}(int n) {{ return n + 1; }}")
            self.tool("gcc", "-g", "-fPIC", "-c", "util.c", cwd=part)
        self.tool("gcc", "-shared", "one/util.o", "two/util.o")
        items = by_symbol(self.saved("a.out"))
        for part in ("one", "two"):
            self.assertTrue(items[part]["file"].endswith(f"/{part}/util.c"))

    def test_what_was_discarded_is_not_taken_for_code_at_address_0(self) -> None:
        self.write("gone.c", "\n\nint gone(int n) { return n * n * n + 12345; }")
        script = "SECTIONS { .text 0 : { *(.text.*) } }"
        self.firmware("int main() { return 0; }", "gone.c", "-g", "-ffunction-sections",
                      script=script)
        main = by_symbol(self.saved("fw.elf"))["main"]
        self.assertEqual((main["address"], main["file"], main["line"]), (0, "main.c", 1))

    def test_a_separate_debug_file(self) -> None:
        for build_id in ("none", "sha1"):
            with self.subTest(build_id):
                self.program("-g", f"-Wl,--build-id={build_id}")
                self.tool("objcopy", "--only-keep-debug", "a.out", "a.debug")
                self.tool("objcopy", "--strip-all", "--add-gnu-debuglink=a.debug", "a.out", "thin")
                items = by_symbol(self.saved("thin"))
                self.assertEqual((items["main"]["line"], items["buffer"]["size"]), (8, 4096))
                self.assertEqual(self.rows("thin"), self.rows("a.out"))
                self.assertEqual(self.rows("thin", "--function", "main"),
                                 self.rows("a.out", "--function", "main"))
                self.program("-g", "-O0", f"-Wl,--build-id={build_id}")
                self.tool("objcopy", "--only-keep-debug", "a.out", "a.debug")
                self.assertNotIn("main", by_symbol(self.saved("thin")))

    def test_a_debug_file_by_build_id(self) -> None:
        self.program("-g", "-Wl,--build-id=0xabcdef0123456789")
        self.write("debug/.build-id/ab/cdef0123456789.debug", "")
        self.tool("objcopy", "--only-keep-debug", "a.out",
                  "debug/.build-id/ab/cdef0123456789.debug")
        self.tool("strip", "a.out")
        self.assertNotIn("src/main.c", self.size("a.out"))
        with mock.patch.dict(os.environ, HARNESS_DEBUG_PATH="nowhere:debug"):
            self.assertIn("src/main.c:8", self.size("a.out"))


if __name__ == "__main__":
    unittest.main()
