"""Flash and RAM by load and run address, reserved memory, regions, and harmful layouts."""

import re
import unittest

from tests.commands.size.size_case import BARE, SizeCase, by_symbol, items_of, script_with
from tests.support.targets import LINUX

REGIONS = ("--region", "FLASH=0x08000000:512K", "--region", "RAM=0x20000000:128K")

PLAIN = """
int values[250] = {1};
char zeros[112];
int main(int n) { return values[n] + zeros[n]; }
"""

ZYNQ = """
_STACK_SIZE = 0x2000; _HEAP_SIZE = 0x4000; _IRQ_STACK_SIZE = 1024;
MEMORY { ps7_ddr_0 : ORIGIN = 0x100000, LENGTH = 0x3FF00000 }
SECTIONS {
  .text : { *(.text .text.*) } > ps7_ddr_0
  .data : { *(.data .data.*) } > ps7_ddr_0
  .bss (NOLOAD) : { *(.bss .bss.*) } > ps7_ddr_0
  .heap (NOLOAD) : { . = ALIGN(16); _heap_start = .; . += _HEAP_SIZE; _heap_end = .; } > ps7_ddr_0
  .stack (NOLOAD) : {
    . = ALIGN(16); _stack_end = .; . += _STACK_SIZE; _stack = .; __stack = _stack;
    _irq_stack_end = .; . += _IRQ_STACK_SIZE; __irq_stack = .;
  } > ps7_ddr_0
}
"""


class MemoryTest(SizeCase):
    def test_data_takes_both_memories_and_constructors_only_flash(self) -> None:
        source = PLAIN + "__attribute__((constructor)) void early(void) { zeros[0] = 1; }"
        size = self.saved(self.firmware(source))["size"]
        self.assertEqual((size["data"], size["bss"]), (1000 + 4, 112))
        self.assertEqual(size["flash"], self.gnu_sections("fw.elf")[".text"] + 1000 + 4)
        self.assertEqual(size["ram"], 1000 + 112)

    def test_a_function_in_ram(self) -> None:
        fast = '__attribute__((section("%s"), noinline)) int fast(int n) { return n * n; }'
        source = "int fast(int);" + PLAIN.replace("values[n]", "values[fast(n)]") + fast
        script = script_with(stored=".ramfunc : { *(.ramfunc) } > RAM AT > FLASH")
        for section in (".ramfunc", ".data.fast"):
            with self.subTest(section):
                size = self.saved(self.firmware(source % section, script=script))["size"]
                sections = self.gnu_sections("fw.elf")
                copied = sections[".data"] + sections.get(".ramfunc", 0)
                self.assertGreater(copied, 1000)
                self.assertEqual(size["ram"], copied + 112)
                self.assertEqual(size["flash"], copied + sections[".text"])
                gnu = self.gnu_size("arm-none-eabi", "fw.elf")
                self.assertEqual([size["text"], size["data"], size["bss"]], gnu)

    def test_overlays_share_their_ram(self) -> None:
        source = PLAIN.replace("return", "extern char a[], b[]; return a[n] + b[n] +")
        source += '__attribute__((section(".one"))) char a[400] = {1};'
        source += '__attribute__((section(".two"))) char b[600] = {2};'
        overlay = "OVERLAY : { .one { *(.one) } .two { *(.two) } } > RAM AT > FLASH"
        run = self.saved(self.firmware(source, "-g", script=script_with(stored=overlay)))
        self.assertEqual(run["size"]["ram"], 1000 + 600 + 112)
        self.assertEqual(run["size"]["flash"], self.gnu_sections("fw.elf")[".text"] + 1000 + 1000)
        self.assertEqual([by_symbol(run)[name]["size"] for name in "ab"], [400, 600])
        self.assertIn("400 that overlays share", self.size("fw.elf"))

    def test_thread_local_variables(self) -> None:
        source = "__thread int set[5] = {1}; __thread char clear[80];\n"
        self.write("a.c", source + "int main(int n) { return set[n]++ + clear[n]++; }")
        for triplet in LINUX.values():
            with self.subTest(triplet):
                self.tool(f"{triplet}-gcc", "-O1", "-g", "a.c")
                run = self.saved("a.out")
                found = [
                    [by_symbol(run)[name][key] for key in ("section", "size", "file")]
                    for name in ("set", "clear")
                ]
                self.assertEqual(found, [[".tdata", 20, "a.c"], [".tbss", 80, "a.c"]])
                text, data, bss = self.gnu_size(triplet, "a.out")
                self.assertEqual((run["size"]["flash"], run["size"]["ram"]),
                                 (text + data, data + bss))

    def test_the_arrays_of_a_zynq_image_are_named(self) -> None:
        self.write(
            "main.c",
            """double frames[3][4096][2048];
            static volatile int history[24 << 20];
            int main(int n) { return frames[n][n][n] + history[n]; }""",
        )
        inputs = ("main.c", "-T", self.write("lscript.ld", ZYNQ))
        self.tool("arm-none-eabi-gcc", "-mcpu=cortex-a9", "-O2", "-g", *BARE, *inputs)
        run = self.saved("a.out")
        self.assertEqual(run["size"]["bss"], self.gnu_size("arm-none-eabi", "a.out")[2])
        self.assertEqual(run["size"]["bss"] // 10**6, 302)
        self.assertEqual(run["size"]["reserved_stack"], 0x2000 + 1024)
        self.assertEqual(run["size"]["reserved_heap"], 0x4000)
        self.assertEqual(run["warnings"], [])
        report = self.size("a.out")
        self.assertRegex(report, r"frames +201,326,592 +67% +RAM +main.c:1")
        self.assertRegex(report, r"history +100,663,296 +33% +RAM +main.c:2")


class ReservationTest(SizeCase):
    def reserved(self, zeros: str = "", last: str = "") -> tuple[int, int]:
        run = self.saved(self.firmware(PLAIN, script=script_with(zeros=zeros, last=last)))
        self.assertEqual(by_symbol(run)["zeros"]["size"], 112)
        self.assertEqual(run["size"]["ram"], 1000 + 112 + 512 + 32768)
        self.assertIn("112", re.findall(r"\n  RAM .*", self.size("fw.elf"))[0])
        return run["size"]["reserved_stack"], run["size"]["reserved_heap"]

    def test_sections_of_their_own(self) -> None:
        for stack in (".stack", ".stack_dummy"):
            last = (".heap (NOLOAD) : { . += 512; } > RAM\n"
                    f"{stack} (NOLOAD) : {{ . += 32K; }} > RAM")
            self.assertEqual(self.reserved(last=last), (32768, 512))

    def test_one_section_for_both(self) -> None:
        last = """_Min_Heap_Size = 512; _Min_Stack_Size = 32K;
            ._user_heap_stack : { . += _Min_Heap_Size; . += _Min_Stack_Size; } > RAM"""
        self.assertEqual(self.reserved(last=last), (32768, 512))
        self.assertIn("start as zero (112)", self.size("fw.elf"))

    def test_symbols_inside_bss(self) -> None:
        zeros = ("__HeapBase = .; . += 512; __HeapLimit = .; "
                 "__StackLimit = .; . += 32K; __StackTop = .;")
        self.assertEqual(self.reserved(zeros=zeros), (32768, 512))

    def test_a_stack_in_no_section_is_ram_but_no_bss(self) -> None:
        last = "__StackTop = 0x20020000; __StackLimit = __StackTop - 2K;"
        run = self.saved(self.firmware(PLAIN, script=script_with(last=last)))
        self.assertEqual(run["size"]["ram"], 1112 + 2048)
        self.assertEqual(run["size"]["bss"], self.gnu_size("arm-none-eabi", "fw.elf")[2])
        self.assertIn("1,112 variables + 2,048 reserved stack", self.size("fw.elf"))

    def test_variables_with_such_names_are_variables(self) -> None:
        source = "int stack[64], heap[32]; int main(int n) { return stack[n] + heap[n]; }"
        run = self.saved(self.firmware(source, "-fdata-sections"))
        self.assertEqual({item["kind"] for item in items_of(run)} & {"stack", "heap"}, set())


class RegionTest(SizeCase):
    def test_use_is_what_the_linker_prints(self) -> None:
        self.firmware(PLAIN + "char aligned[3] __attribute__((aligned(256), used, retain));")
        again = ("main.c", "-O1", "-T", "link.ld", "-Wl,--print-memory-usage", "-o", "fw.elf")
        printed = self.tool("arm-none-eabi-gcc", *BARE, *again)
        expected = {name: int(used) for name, used in re.findall(r"(\w+): +(\d+) B", printed)}
        regions = self.saved("fw.elf", *REGIONS)["size_detail"]["regions"]
        self.assertEqual({region["name"]: region["used"] for region in regions}, expected)

    def test_inferred_regions_have_no_capacity(self) -> None:
        run = self.saved(self.firmware(PLAIN))
        self.assertEqual(
            run["size_detail"]["regions"],
            [
                {"name": "flash", "origin": 0x08000000, "used": run["size"]["flash"]},
                {"name": "RAM", "origin": 0x20000000, "used": 1112},
            ],
        )

    def test_a_region_that_is_too_small(self) -> None:
        report = self.size(self.firmware(PLAIN), "--region", "SRAM=0x20000000:1K")
        self.assertIn("'SRAM' is overfull by 88 bytes", report)

    def test_a_ram_section_without_noload(self) -> None:
        source = PLAIN.replace("return", "extern char dma[]; return dma[n] +")
        source += '__attribute__((section(".dma"))) char dma[2048];'
        script = script_with(last=".dma : { *(.dma) } > RAM AT > RAM")
        (warning,) = self.saved(self.firmware(source, script=script))["warnings"]
        self.assertIn(f"{0x20000000 + 1112 + 2048 - 0x08000000:,} bytes", warning)
        self.assertRegex(warning, r"\.bin.*'\.dma'.*NOLOAD")

        script = script_with(stored=".dma : { *(.dma) } > RAM AT > FLASH")
        (warning,) = self.saved(self.firmware(source, script=script))["warnings"]
        self.assertIn("'.dma' stores 2,048 zeros in flash", warning)

        script = script_with(last=".dma (NOLOAD) : { *(.dma) } > RAM")
        run = self.saved(self.firmware(source, script=script))
        self.assertEqual((run["warnings"], run["size"]["ram"]), ([], 1112 + 2048))
        self.tool("arm-none-eabi-objcopy", "-O", "binary", "fw.elf", "fw.bin")
        self.assertEqual(run["size"]["flash"], (self.folder / "fw.bin").stat().st_size)


if __name__ == "__main__":
    unittest.main()
