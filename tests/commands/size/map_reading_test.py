"""Maps of GNU ld and lld against binutils on the file that the same link wrote."""

import re
import resource
import unittest

from tests.commands.size.map_case import ARM, SCRIPT, LinkTest

MAIN = r"""
int common_thing[10];
static int hidden[100];
int seed = 3;
const char table[33] = {1};
__attribute__((section(".noinit"))) int kept[4];
const char* greeting(void);
int helper(int);
static __attribute__((noinline)) int a_static_with_a_long_name(int x) { return hidden[x]++; }
int never_called(int x) { return x * 77 + table[x]; }
const char* reset(int x) {
  kept[x] = a_static_with_a_long_name(x) + seed + common_thing[x] + table[x] + helper(x);
  return x ? "hello, world" : greeting();
}
"""
# Its string is merged away, and keeps a size in GNU ld's map.
WORDS = 'const char* greeting(void) { return "hello, world"; }\n'
HELPER = "int weights[50] = {1}; int helper(int x) { return weights[x]; }\n"
OBJECTS = ("my (old) main.o", "words.o", "my libs/libhelp.a")
FLAGS = ("-O2", "-fcommon", "-ffunction-sections", "-fdata-sections")
LINKERS = {"gnu": "arm-none-eabi-ld", "lld": "ld.lld"}


class Firmware(LinkTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        for name, text in ("my (old) main", MAIN), ("words", WORDS), ("my libs/helper", HELPER):
            cls.tool(*ARM, *FLAGS, "-c", cls.write(f"{name}.c", text), "-o", f"{name}.o")
        cls.tool("ar", "rcs", OBJECTS[2], "my libs/helper.o")
        for name, linker in LINKERS.items():
            cls.link(linker, name, SCRIPT, *OBJECTS)

    @classmethod
    def link(cls, linker: str, name: str, script: str, *inputs: str) -> None:
        cls.tool(linker, "-T", cls.write(f"{name}.ld", script), *inputs, "--gc-sections", "--cref",
                 f"-Map={name}.map", "-o", f"{name}.elf")

    def test_a_map_alone_has_the_totals_of_its_file(self) -> None:
        for name in LINKERS:
            text, data, bss = self.gnu_size(f"{name}.elf")
            for arguments in (f"{name}.map",), ("--map", f"{name}.map"):
                with self.subTest(arguments):
                    totals = self.totals(*arguments)
                    self.assertEqual([totals[key]
                                      for key in ("text", "data", "bss", "flash", "ram")],
                                     [text, data, bss, text + data, data + bss])
                    self.assertIsNone(totals.get("static_instructions"))
            self.assertIn("instructions are not counted", self.size(f"{name}.map"))

    def test_the_notes_of_markers_take_no_flash(self) -> None:
        note = self.write("note.s", '.section .note.harness, "", %note\n.long 0, 0, 0\n')
        self.tool(*ARM, "-c", note, "-o", "note.o")
        self.link(LINKERS["gnu"], "noted", SCRIPT, *OBJECTS, "note.o")
        self.assertEqual(self.totals("noted.map")["text"], self.gnu_size("noted.elf")[0])

    def test_every_division_sums_to_the_total(self) -> None:
        for name in LINKERS:
            for source in (f"{name}.map",), (f"{name}.elf", "--map", f"{name}.map"):
                for by in "section", "file", "library":
                    with self.subTest(source=source, by=by):
                        rows = self.rows(*source, "--by", by)
                        self.assertEqual(sum(int(row["size"]) for row in rows),
                                         sum(self.gnu_size(f"{name}.elf")))

    def test_symbols_are_those_of_nm(self) -> None:
        for name in LINKERS:
            with self.subTest(name):
                rows = self.rows(f"{name}.map", "--by", "function")
                rows += self.rows(f"{name}.map", "--by", "variable")
                found = {row["name"]: int(row["size"]) for row in rows if row["name"][0] != "["}
                self.assertEqual(found, dict(self.symbol_sizes(f"{name}.elf")))

    def test_a_library_has_the_size_of_its_member(self) -> None:
        expected = sum(self.gnu_size("my libs/helper.o"))
        for name in LINKERS:
            for source in (f"{name}.map",), (f"{name}.elf", "--map", f"{name}.map"):
                with self.subTest(source):
                    sizes = {row["name"]: row["size"]
                             for row in self.rows(*source, "--by", "library")}
                    self.assertEqual(int(sizes["libhelp.a"]), expected)

    def test_regions_and_the_stack(self) -> None:
        text, data, _ = self.gnu_size("gnu.elf")
        # The section also holds the bytes that align its start.
        [stack] = (int(line.split()[1]) for line in self.tool("size", "-A", "gnu.elf").splitlines()
                   if line.startswith(".stack"))
        self.assertIn(stack, range(0x600, 0x608))
        for source in ("gnu.map",), ("gnu.elf", "--map", "gnu.map"):
            report = self.size(*source)
            self.assertRegex(report, rf"FLASH.*\b{text + data:,}\b.*262,144")
            self.assertRegex(report, rf"RAM .*{stack:,} reserved stack")

    def test_however_it_was_saved_or_translated(self) -> None:
        for name in LINKERS:
            text = (self.folder / f"{name}.map").read_text()
            headings = r"(?m)^(Archive m|Allocating|Discarded|Memory C|Linker s|Name  | +VMA).*\n"
            forms = {
                "windows": "\ufeff".encode() + text.replace("\n", "\r\n").encode(),
                "utf-16": text.encode("utf-16"),
                "bare": re.sub(headings, "", text).encode(),
                "french": text.replace("load address", "adresse de chargement")
                .replace("size before relaxing", "taille avant relâchement")
                .replace("Discarded input sections", "Sections d'entrée écartées")
                .replace("Memory Configuration", "Configuration mémoire")
                .replace("Linker script and memory map", "Script de l'éditeur").encode("latin-1"),
            }
            for form, content in forms.items():
                with self.subTest(name=name, form=form):
                    self.write("form.txt", content)
                    self.assertEqual(self.rows("form.txt"), self.rows(f"{name}.map"))
                    self.size(f"{name}.elf", "--map", "form.txt")

    def test_the_map_of_another_build_is_refused(self) -> None:
        self.link("arm-none-eabi-ld", "larger", SCRIPT.replace("0x600", "0x608"), *OBJECTS)
        self.link("arm-none-eabi-ld", "moved", SCRIPT.replace("0x20000000", "0x20000100"), *OBJECTS)
        self.link("arm-none-eabi-ld", "turned",
                  SCRIPT.replace("*(.bss*) *(COMMON)", "*(COMMON) *(.bss*)"),
                  *OBJECTS)
        for name, words in (("larger", r"'.stack' has 1,54\d bytes in the map and 1,5\d\d in"),
                            ("moved", "'.data' is at 0x20000100 in the map and at 0x20000000"),
                            ("turned", "'common_thing' is at")):
            self.assertRegex(self.refused("gnu.elf", "--map", f"{name}.map"), words)

    def test_a_stripped_file_still_agrees(self) -> None:
        self.tool("arm-none-eabi-strip", "gnu.elf", "-o", "stripped.elf")
        self.assertIn("libhelp.a", self.size("stripped.elf", "--map", "gnu.map", "--by", "library"))
        sizes = {row["name"]: row["size"] for row in self.rows("stripped.elf", "--map", "gnu.map")}
        self.assertEqual(int(sizes["helper"]), dict(self.symbol_sizes("gnu.elf"))["helper"])

    def test_a_map_that_is_cut_short_is_refused(self) -> None:
        for name in LINKERS:
            text = (self.folder / f"{name}.map").read_text()
            self.write("cut.map", text[:text.index(".kept_over_a_reset")])
            self.assertIn("cut short", self.refused("cut.map"))

    def test_other_files_are_refused_by_name(self) -> None:
        iar = "####\n#\n# IAR ELF Linker V9.30 for ARM\n#\n*** PLACEMENT SUMMARY\n"
        keil = "Component: ARM Compiler\n\n=====\n\nMemory Map of the image\n"
        self.assertIn("IAR", self.refused(self.write("iar.map", iar)))
        self.assertIn("armlink", self.refused("gnu.elf", "--map", self.write("keil.map", keil)))
        self.assertIn("not a map", self.refused("--map", "words.c"))
        self.assertIn("cannot read", self.refused("--map", "absent.map"))


class Hosted(LinkTest):
    SOURCE = """
        #include <stdio.h>
        thread_local int zeroed[10];
        thread_local int filled = 4;
        template <class T> __attribute__((noinline)) T twice(T x) { return x + x; }
        int main(int n, char**) { printf("%d", twice(n) + zeroed[n] + filled++); }
    """

    def test_programs_for_linux(self) -> None:
        self.tool("g++", "-O2", "-c", self.write("a.cpp", self.SOURCE))
        for flags in (("-fuse-ld=bfd",), ("-fuse-ld=lld",), ("-static",),
                      ("-static", "-fuse-ld=lld")):
            with self.subTest(flags):
                self.tool("gcc", "a.o", *flags, "-Wl,-Map=a.map", "-o", "a")
                for source in ("a.map",), ("a", "--map", "a.map"):
                    totals = self.totals(*source)
                    self.assertEqual([totals[key] for key in ("text", "data", "bss")],
                                     self.gnu_size("a"))
                sizes = {row["name"]: row["size"] for row in self.rows("a.map", "--by", "variable")}
                self.assertEqual((sizes["zeroed"], sizes["filled"]), ("40", "4"))

    def test_what_has_no_lasting_name(self) -> None:
        source = self.write("b.c", "int main(void) { return 0; }\n")
        self.tool("gcc", source, "-Wl,-Map=plain.map", "-o", "plain")
        self.assertIn("temporary names", self.size("plain.map"))
        self.tool("gcc", source, "-g", "-flto", "-Wl,-Map=lto.map", "-o", "lto")
        for arguments, file in ((("lto.map",), "[link-time optimisation]"),
                                (("lto", "--map", "lto.map"), "b.c")):
            [row] = [row for row in self.rows(*arguments, "--by", "function")
                     if row["name"] == "main"]
            self.assertTrue(row["file"].endswith(file), row)

    def test_gold_is_refused_by_name(self) -> None:
        self.tool("gcc", self.write("c.c", "int main(void) { return 0; }\n"), "-fuse-ld=gold",
                  "-Wl,-Map=gold.map", "-o", "gold")
        self.assertIn("a map of gold", self.refused("gold", "--map", "gold.map"))

    def test_time_is_linear(self) -> None:
        def seconds(count: int) -> float:
            lines = [f".text 0x1000 {count * 8:#x}\n"]
            lines += (f" .text.f{n}\n  {0x1000 + n * 8:#x} 0x8 lib.a(m{n // 8}.o)\n"
                      f"  {0x1000 + n * 8:#x}   f{n}\n" for n in range(count))
            self.write("big.map", "".join(lines) + "OUTPUT(big elf32-littlearm)\n")
            start = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
            [row] = self.rows("big.map", "--by", "section")
            self.assertEqual(int(row["size"]), count * 8)
            return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start

        self.assertLess(seconds(100_000), 30 * max(seconds(10_000), 0.03))


if __name__ == "__main__":
    unittest.main()
