"""The layouts and symbols of other chips and tool chains, made with the tools that are here."""

import unittest

from tests.commands.size.size_case import CORTEX_M4, SizeCase, by_symbol, items_of, script_with
from tests.support.paths import HARNESS
from tests.support.results import read_runs

THUMB = """.syntax unified; .thumb
.macro function name; .globl \\name; .type \\name, %function; \\name:
.endm
"""

ESP32 = """
MEMORY {
  iram0_0_seg (rx) : ORIGIN = 0x40380000, LENGTH = 256K
  iram0_2_seg (rx) : ORIGIN = 0x42000020, LENGTH = 4M
  drom0_0_seg (r) : ORIGIN = 0x3c000020, LENGTH = 4M
  dram0_0_seg (rw) : ORIGIN = 0x3fc80000, LENGTH = 256K
}
SECTIONS {
  .iram0.text : { *(.text.fast) } > iram0_0_seg
  .dram0.dummy (NOLOAD) : { . += 400; } > dram0_0_seg
  .dram0.data : { *(.data) } > dram0_0_seg
  .flash.text : { *(.text) } > iram0_2_seg
  .flash_rodata_dummy (NOLOAD) : { . += 64K; } > drom0_0_seg
  .flash.rodata : { *(.data.table) } > drom0_0_seg
}
"""

AVR = """SECTIONS { .text 0 : { *(.text) } .data 0x800100 : AT(100) { *(.data) }
  .eeprom 0x810000 : AT(0x810000) { *(.eeprom) } .fuse 0x820000 : AT(0x820000) { *(.fuse) } }"""

FLASH_AND_RAM = """MEMORY { FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 64K
  SETTINGS (r) : ORIGIN = 0x08010000, LENGTH = 4K
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 64K
  CCM (rw) : ORIGIN = 0x10000000, LENGTH = 8K }
SECTIONS { .text : { *(.text) } > FLASH %s }"""
MAIN = THUMB + "function main; .space 100; .size main, 100\n"


def section(name: str, flags: str, size: int) -> str:
    kind = "nobits" if flags == "zeros" else "progbits"
    return f'.section {name}, "{flags.replace("zeros", "aw")}", %{kind}; .space {size}\n'


class ChipCase(SizeCase):
    def link(self, assembly: str, script: str, *flags: str) -> str:
        self.tool("arm-none-eabi-gcc", *CORTEX_M4, "-c", self.write("a.s", assembly))
        self.tool("arm-none-eabi-ld", "-e", "main", "-T", self.write("a.ld", script), "a.o",
                  "-o", "a.elf", "-Map=a.map", *flags)
        return "a.elf"

    def patch(self, offset: int, value: int, width: int) -> None:
        image = bytearray((self.folder / "a.elf").read_bytes())
        image[offset:offset + width] = value.to_bytes(width, "little")
        (self.folder / "a.elf").write_bytes(image)

    def set_machine(self, number: int) -> None:
        self.patch(18, number, 2)

    def memories(self, *arguments: str) -> tuple[int, int]:
        size = self.saved(*arguments)["size"]
        return size["flash"], size["ram"]


class MemoryKindTest(ChipCase):
    def test_an_esp32_maps_flash_and_loads_iram(self) -> None:
        self.write("a.s", ".globl main; main: .space 1000\n" + section(".text.fast", "ax", 400)
                   + section(".data.table", "aw", 30000) + section(".data", "aw", 100))
        self.tool("riscv64-linux-gnu-gcc", "-march=rv32imc", "-mabi=ilp32", "-c", "a.s")
        self.tool("riscv64-linux-gnu-ld", "-m", "elf32lriscv", "-e", "main", "a.o", "-o", "a.elf",
                  "-T", self.write("a.ld", ESP32), "-Map=a.map")
        for arguments in ("a.elf",), ("a.map",), ("a.elf", "--map", "a.map"):
            with self.subTest(arguments):
                self.assertEqual(self.memories(*arguments), (1000 + 400 + 30000 + 100, 400 + 100))
                self.assertNotIn(".bin", self.size(*arguments))

    def test_an_esp8266_runs_its_plain_text_from_ram(self) -> None:
        self.link(MAIN + section(".irom0.text", "awx", 5000) + section(".data", "aw", 40),
                  "SECTIONS { .data 0x3ffe8000 : { *(.data) } .text 0x40100000 : { *(.text) } "
                  ".irom0.text 0x40201010 : { *(.irom0.text) } }")
        self.set_machine(94)
        self.assertEqual(self.memories("a.elf"), (100 + 5000 + 40, 100 + 40))
        self.assertIn("executable for xtensa", self.size("a.elf"))

    def test_an_avr_has_eeprom_and_fuses_apart(self) -> None:
        self.link(MAIN + section(".data", "aw", 2) + section(".eeprom", "aw", 512)
                  + section(".fuse", "aw", 3), AVR)
        self.set_machine(83)
        self.assertEqual(self.memories("a.elf"), (100 + 2, 2))
        self.assertEqual(self.saved("a.elf")["size"]["eeprom"], 512)
        self.assertRegex(self.size("result.json"), r"(?s)executable for avr.*EEPROM +512")
        self.assertEqual(self.attempt("size", "a.elf", "--limit=eeprom=511").returncode, 1)

    def test_an_msp430_keeps_persistent_variables_in_fram(self) -> None:
        self.link(MAIN + section(".bss", "zeros", 20) + section(".persistent", "aw", 60),
                  "SECTIONS { .bss 0x1c00 : { *(.bss) } .persistent 0x4400 : { *(.persistent) } "
                  ".text : { *(.text) } }")
        self.set_machine(105)
        self.assertEqual(self.memories("a.elf"), (160, 20))
        self.assertIn("executable for msp430", self.size("a.elf"))

    def test_room_that_is_kept_in_flash_is_no_ram(self) -> None:
        for region in "FLASH", "SETTINGS":
            self.link(MAIN + section(".bss", "zeros", 8), FLASH_AND_RAM % (
                f".settings (NOLOAD) : {{ . += 1K; }} > {region} .bss : {{ *(.bss) }} > RAM"))
            for arguments in ("a.elf",), ("a.map",), ("a.elf", "--map", "a.map"):
                with self.subTest(region=region, arguments=arguments):
                    self.assertEqual(self.memories(*arguments), (100, 8))

    def test_firmware_that_is_loaded_into_ram_has_its_code_there(self) -> None:
        self.link(MAIN + section(".data", "aw", 40), "SECTIONS { .text 0x100000 : { *(.text) } "
                  ".data : { *(.data) } .stack (NOLOAD) : { . += 1K; } }")
        self.assertEqual(self.memories("a.elf"), (140, 140 + 1024))

    def test_armlink_stores_compressed_data_in_the_segment_of_the_code(self) -> None:
        self.link(MAIN + section(".data", "aw", 60) + section(".bss", "zeros", 1000),
                  "SECTIONS { ER 0x08000000 : { *(.text) } RW 0x20000000 : AT(0x08000064) "
                  "{ *(.data) } ZI 0x20000140 : { *(.bss) } }", "-n")
        self.tool("arm-none-eabi-objcopy", "--rename-section", "ZI=RW", "a.elf")
        self.patch(44, 1, 2)  # one program header,
        self.patch(52 + 16, 100 + 60, 4)  # which holds both stored sections
        run = self.saved("a.elf")
        self.assertEqual((run["size"]["flash"], run["size"]["ram"]), (160, 0x140 + 1000))
        self.assertEqual(run["warnings"], [])

    def test_a_gap_in_a_region_is_free(self) -> None:
        self.link(MAIN + section(".bss", "zeros", 100) + section(".noinit", "zeros", 16),
                  FLASH_AND_RAM % ".bss : { *(.bss) } > RAM .noinit 0x2000fff0 : { *(.noinit) }")
        self.assertRegex(self.size("a.elf", "--map", "a.map"),
                         r"RAM +0x20000000 +116 +65,536 +0.18% +65,420")


class MapAloneTest(ChipCase):
    def test_what_is_not_loaded_counts_for_nothing(self) -> None:
        for name in ".note.gnu.avr.deviceinfo", ".rodata.log_strings", "anything":
            with self.subTest(name):
                self.link(MAIN + section(name, "", 64), FLASH_AND_RAM % f"out 0 : {{ *({name}) }}")
                self.assertEqual(self.memories("a.map"), (100, 0))

    def test_a_note_when_the_memory_at_0_is_empty(self) -> None:
        self.link(MAIN + section(".note.chip", "", 64),
                  "MEMORY { text (rx) : ORIGIN = 0, LENGTH = 32K } SECTIONS "
                  "{ .text 0x7e00 : { *(.text) } .note.chip 0 : { *(.note.chip) } }")
        self.assertEqual(self.memories("a.map"), (100, 0))

    def test_what_has_no_image_in_flash_takes_none(self) -> None:
        for name in ".ccmram", ".data.fast":
            with self.subTest(name):
                self.link(MAIN + section(name, "aw", 4000) + section(".data", "aw", 8),
                          FLASH_AND_RAM % (".data : { *(.data) } > RAM AT > FLASH "
                                           f".ccmram (NOLOAD) : {{ *({name}) }} > CCM"))
                self.assertEqual(self.memories("a.map"), (108, 4008))
                self.assertNotIn(".bin", self.size("a.map", "--limit", "flash=1K"))

    def test_a_far_section_in_no_known_memory_leaves_both_totals_open(self) -> None:
        for memory in "", "MEMORY { ROM : o = 0, l = 1M  QSPI (rwx) : o = 0x90000000, l = 1M }":
            self.link(MAIN + section(".fonts", "a", 4000), memory + "SECTIONS { .text 0 : "
                      "{ *(.text) } .fonts 0x90000000 : { *(.fonts) } }")
            bounds = self.saved("a.map")["bounds"]
            self.assertEqual([bounds["size.flash"], bounds["size.ram"]], ["approximate"] * 2)

    def test_a_stack_and_a_heap_that_are_only_measured(self) -> None:
        self.link(MAIN + section(".heap", "", 512) + section(".stack", "", 512), FLASH_AND_RAM % (
            ".heap (COPY) : { *(.heap) } > RAM .stack_dummy (COPY) : { *(.stack) } > RAM"))
        self.assertEqual(self.memories("a.map"), self.memories("a.elf"))

    def test_a_fixed_area_outside_the_sections_is_ram(self) -> None:
        top = "__StackTop = 0x20010000; "
        copies = (".heap (COPY) : { %s *(.heap) __HeapLimit = .; } > RAM "
                  ".stack_dummy (COPY) : { *(.stack) } > RAM " + top +
                  "__StackLimit = __StackTop - SIZEOF(.stack_dummy);")
        symbols = ("/DISCARD/ : { *(.heap .stack) } " + top + "__StackLimit = __StackTop - 2000; "
                   "__heap_start = ADDR(.bss) + SIZEOF(.bss); __heap_end = %s;")
        for script, heap in ((copies % "__HeapBase = .;", 512), (copies % "", 512),
                             (symbols % "__heap_start + 512", 512), (symbols % "__StackLimit", 0)):
            for variables in 104, 304:
                with self.subTest(script=script, variables=variables):
                    self.link(MAIN + section(".bss", "zeros", variables)
                              + section(".heap", "", 512) + section(".stack", "", 2000),
                              FLASH_AND_RAM % (".bss : { *(.bss) } > RAM " + script))
                    for path in "a.map", "a.elf":
                        size = self.saved(path)["size"]
                        self.assertEqual([size["ram"], size["bss"], size["reserved_stack"]],
                                         [variables + heap + 2000, variables, 2000])
        self.size("result.json", "a.elf", "--limit", "ram=+0")

    def test_a_total_that_the_map_leaves_open_passes_no_limit(self) -> None:
        self.link(MAIN + section(".heap", "", 512),
                  FLASH_AND_RAM % ".heap (COPY) : { *(.heap) } > RAM")
        self.saved("a.map")
        for path in "a.map", "result.json":
            statuses = [self.attempt("size", path, "--limit", f"{total}=1K").returncode
                        for total in ("flash", "ram")]
            self.assertEqual(statuses, [0, 2])


class ToolChainTest(ChipCase):
    def test_stacks_and_heaps(self) -> None:
        def bounded(name: str, size: int) -> str:
            return f'"{name}$$Base": .space {size}; "{name}$$Limit":\n'

        def array(name: str, size: int) -> str:
            return f".type {name}, %object; {name}: .space {size}; .size {name}, {size}\n"

        for tools, areas in {
            "IAR": bounded("CSTACK", 768) + bounded("IRQ_STACK", 256) + bounded("HEAP", 512),
            "Keil": array("Heap_Mem", 512) + array("Stack_Mem", 1024),
            "Zephyr and TI": array("z_main_stack", 1024) + section(".sysmem", "zeros", 512),
        }.items():
            with self.subTest(tools):
                self.link(MAIN + section("P4", "zeros", 8) + areas, FLASH_AND_RAM
                          % "P4 : { *(P4) } > RAM .sysmem : { *(.sysmem) } > RAM")
                size = self.saved("a.elf")["size"]
                self.assertEqual([size[key] for key in ("ram", "reserved_stack", "reserved_heap")],
                                 [8 + 1024 + 512, 1024, 512])

    def test_a_label_is_no_function(self) -> None:
        for label, sized in ("$C$L1", True), ("$C$L1", False), ("??main_0", False), ("lap", True):
            with self.subTest(label=label, sized=sized):
                self.link(THUMB + f'function main; movs r1, #0; .type "{label}", %function\n'
                          f'"{label}": subs r0, #1; bne "{label}"; bx lr\n'
                          + ".size main, . - main" * sized, FLASH_AND_RAM % "")
                self.assertEqual([(row["name"], row["size"], row["instructions"])
                                  for row in self.rows("a.elf")],
                                 [("main", "8", "4"), ("[unattributed]", "0", "0")])

    def test_fill_is_padding(self) -> None:
        source = THUMB + ('.section .early, "ax"; function early; bx lr; .size early, 2\n'
                          ".text; function main; bx lr; .size main, 2")
        for fill, end in ("0xff", 0x400), ("0xff", 8), ("0xdeadbeef", 0x400):
            self.link(source, f"SECTIONS {{ .text 0x8000 : {{ FILL({fill}) *(.early) . = {end}; "
                              "*(.text) } }")
            for arguments in ("a.elf",), ("a.elf", "--map", "a.map"):
                with self.subTest(fill=fill, end=end, arguments=arguments):
                    run = self.saved(*arguments)
                    self.assertEqual([(item["kind"], item["size"]) for item in items_of(run)],
                                     [("function", 2), ("padding", end - 2), ("function", 2)])
                    self.assertEqual((run["size"]["static_instructions"], run["warnings"]), (2, []))

    def test_handlers_are_found_without_attributes_or_said_to_be_missing(self) -> None:
        code = ("function main; b main; .size main, 2\n"
                "function tick; sub sp, #400; add sp, #400; bx lr; .size tick, 6\n")
        for table in ".word 0x20001000, main; .fill 13, 4, 0; .word tick\n", "":
            self.link(THUMB + table + code, FLASH_AND_RAM % "")
            self.tool("arm-none-eabi-objcopy", "-R", ".ARM.attributes", "a.elf")
            report = self.tool(HARNESS, "memory", "--static", "a.elf")
            self.assertRegex(report, "400 +0 +tick +handler" if table else "no vector table")
            self.assertEqual("no vector table" in report, not table)

    def test_a_file_is_not_guessed_where_inputs_lost_their_order(self) -> None:
        static = '.section .text.{0}, "ax"; .type {0}, %function; {0}: bx lr; .size {0}, 2\n'
        self.write("div.s", '.file "div"\n' + THUMB + '.section .text.b, "ax"\n'
                   "function main; bx lr; .size main, 2")
        self.tool("arm-none-eabi-gcc", *CORTEX_M4, "-c", "div.s")
        self.link('.file "add"\n' + THUMB + static.format("a") + static.format("c"),
                  "SECTIONS { .text 0x8000 : { *(.text.a) *(.text.b) *(.text.c) } }", "div.o")
        self.tool("arm-none-eabi-objcopy", "--wildcard", "-N", "$t*", "a.elf")
        items = by_symbol(self.saved("a.elf"))
        self.assertEqual([items[name].get("file") for name in ("a", "main", "c")],
                         ["add", None, "add"])


class NoContentsTest(SizeCase):
    def test_a_debug_file_is_refused_by_every_command(self) -> None:
        self.write("p.c", "char big[100000] = {1}; int main(int n) { return big[n]; }")
        self.tool("gcc", "-g", "-gsplit-dwarf", "-c", "p.c")
        self.tool("gcc", "p.o", "-o", "fw")
        self.tool("objcopy", "--only-keep-debug", "fw", "fw.debug")
        for arguments in ("fw.debug", "--limit=flash=10K"), ("fw", "fw.debug"), ("p.dwo",):
            self.assertIn("only debug information", self.refusal(*arguments))
        for command in (("memory", "--static", "./fw.debug"), ("memory", "./fw.debug"),
                        ("compare", "./fw", "./fw.debug", "--limit=flash=+1%")):
            with self.subTest(command):
                done = self.attempt(*command)
                self.assertNotIn(done.returncode, (0, 1), done.stdout)
                self.assertIn("only debug information", done.stdout + done.stderr)

    def test_a_link_that_discarded_everything_passes_no_limit(self) -> None:
        self.tool("cp", self.firmware("int main(void) { return 0; }"), "whole.elf")
        self.firmware("int other(void) { return 0; }", "-Wl,-Map=fw.map",
                      script=script_with(last=".stack (NOLOAD) : { . += 1K; } > RAM"))
        for files in ("fw.elf",), ("fw.map",), ("whole.elf", "fw.elf"):
            with self.subTest(files):
                done = self.attempt("size", *files, "--limit=flash=10K", "--save=r.json")
                self.assertEqual(done.returncode, 2, done.stdout)
                runs = read_runs(self.folder / "r.json")
                self.assertFalse(runs[-1]["complete"])


if __name__ == "__main__":
    unittest.main()
