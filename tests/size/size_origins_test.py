"""Where functions and variables came from, and whose they are."""

import os
import unittest
from unittest import mock

from measuring import LINUX, SizeCase, items_of, named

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

OWN = ["_private", "buffer", "main", "order", "order", "string_length", "table"]


class OriginsTest(SizeCase):
    def build(self, *flags: str, compiler: str = "gcc") -> str:
        sources = (self.write("src/main.c", MAIN), self.write("src/other.c", OTHER))
        self.tool(compiler, "-O1", *sources, *flags)
        return "a.out"

    def own(self, path: str) -> list[str]:
        items = items_of(self.saved(path))
        return sorted(each["symbol"].split(".")[0] for each in items if each["owner"] == "user")

    def test_files_lines_and_inlining_from_dwarf(self) -> None:
        variants = ("gcc -g", "gcc -gdwarf-4 -gz", "gcc -g -flto", "gcc -g -gsplit-dwarf", "clang -g")
        for variant in variants:
            with self.subTest(variant):
                compiler, *flags = variant.split()
                run = self.saved(self.build(*flags, compiler=compiler))
                items = named(run)
                self.assertEqual((items["main"]["file"], items["main"]["line"]), ("src/main.c", 8))
                self.assertEqual((items["buffer"]["file"], items["buffer"]["line"]), ("src/other.c", 1))
                self.assertIn("square", [each["symbol"] for each in items["main"]["inlined"]])
                statics = [each["file"] for each in run["functions"] if "order" in each["name"]]
                self.assertCountEqual(statics, ["src/main.c", "src/other.c"])

    def test_whose_it_is_without_dwarf(self) -> None:
        for triplet in LINUX:
            for flags in ((), ("-static",)):
                with self.subTest(triplet=triplet, flags=flags):
                    self.assertEqual(self.own(self.build(*flags, compiler=f"{triplet}-gcc")), OWN)
        self.assertEqual(self.saved("a.out")["bounds"]["size.user_flash"], "approximate")
        self.assertIn("partly a guess", self.size("a.out"))

    def test_whose_it_is_in_firmware_with_and_without_dwarf(self) -> None:
        self.firmware(MAIN, self.write("other.c", OTHER), "-g")
        self.assertEqual(self.own("fw.elf"), OWN)
        self.assertNotIn("guess", self.size("fw.elf"))
        self.tool("arm-none-eabi-strip", "--strip-debug", "--keep-file-symbols", "fw.elf")
        self.assertEqual(self.own("fw.elf"), OWN)
        self.assertEqual(named(self.saved("fw.elf"))["string_length"]["file"], "other.c")

    def test_a_static_cxx_program_is_nearly_all_library(self) -> None:
        source = "#include <iostream>\nint main(int n, char**) { std::cout << 1.5 * n; }"
        self.tool("g++", "-O1", "-static", self.write("a.cpp", source))
        size = self.saved("a.out")["size"]
        self.tool("g++", "-O1", "-c", "a.cpp")
        self.assertLess(size["user_flash"], 2 * sum(self.gnu_size("x86_64-linux-gnu", "a.o")))

    def test_sources_of_one_name_stay_apart(self) -> None:
        for part in ("one", "two"):
            self.write(f"{part}/util.c", f"int {part}(int n) {{ return n + 1; }}")
            self.tool("gcc", "-g", "-fPIC", "-c", "util.c", cwd=part)
        self.tool("gcc", "-shared", "one/util.o", "two/util.o")
        items = named(self.saved("a.out"))
        for part in ("one", "two"):
            self.assertTrue(items[part]["file"].endswith(f"/{part}/util.c"))

    def test_what_was_discarded_is_not_taken_for_code_at_address_0(self) -> None:
        self.write("gone.c", "\n\nint gone(int n) { return n * n * n + 12345; }")
        script = "SECTIONS { .text 0 : { *(.text.*) } }"
        self.firmware("int main() { return 0; }", "gone.c", "-g", "-ffunction-sections", script=script)
        main = named(self.saved("fw.elf"))["main"]
        self.assertEqual((main["address"], main["file"], main["line"]), (0, "main.c", 1))

    def test_a_separate_debug_file(self) -> None:
        for build_id in ("none", "sha1"):
            with self.subTest(build_id):
                self.build("-g", f"-Wl,--build-id={build_id}")
                self.tool("objcopy", "--only-keep-debug", "a.out", "a.debug")
                self.tool("objcopy", "--strip-all", "--add-gnu-debuglink=a.debug", "a.out", "thin")
                items = named(self.saved("thin"))
                self.assertEqual((items["main"]["line"], items["buffer"]["size"]), (8, 4096))
                self.build("-g", "-O0", f"-Wl,--build-id={build_id}")
                self.tool("objcopy", "--only-keep-debug", "a.out", "a.debug")
                self.assertNotIn("main", named(self.saved("thin")))

    def test_a_debug_file_by_build_id(self) -> None:
        self.build("-g", "-Wl,--build-id=0xabcdef0123")
        self.write("debug/.build-id/ab/cdef0123.debug", "")
        self.tool("objcopy", "--only-keep-debug", "a.out", "debug/.build-id/ab/cdef0123.debug")
        self.tool("strip", "a.out")
        self.assertNotIn("src/main.c", self.size("a.out"))
        with mock.patch.dict(os.environ, HARNESS_DEBUG_PATH="nowhere:debug"):
            self.assertIn("src/main.c:8", self.size("a.out"))


if __name__ == "__main__":
    unittest.main()
