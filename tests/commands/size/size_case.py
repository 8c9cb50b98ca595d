"""Runs `harness size` and binutils on files in a folder of the test's own."""

import csv
import io

from tests.support.case import FolderTest
from tests.support.process import Done
from tests.support.results import Json, read_runs

VIEWS = ("section", "function", "variable", "file", "library")
CORTEX_M4 = ("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=soft")
BARE = ("-nostartfiles", "--specs=nosys.specs", "-Wl,-e,main,--gc-sections,-z,noexecstack")

Row = dict[str, str]

# A microcontroller's usual script. A test adds output sections at the marks.
SCRIPT = """
MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 512K
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 128K
}
SECTIONS {
  .text : { *(.text .text.*) } > FLASH
  .rodata : { *(.rodata .rodata.*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : { KEEP(*(.init_array)) } > FLASH
  .data : { *(.data .data.*) } > RAM AT > FLASH
  /* stored */
  .bss (NOLOAD) : { *(.bss .bss.* COMMON) /* zeros */ } > RAM AT > RAM
  end = .;
  /* last */
}
"""


def script_with(stored: str = "", zeros: str = "", last: str = "") -> str:
    text = SCRIPT.replace("/* stored */", stored).replace("/* zeros */", zeros)
    return text.replace("/* last */", last)


def items_of(run: Json) -> list[Json]:
    """Each with the keys of its origin, and the name of its section."""
    detail = run["size_detail"]
    return [
        item
        | detail["origins"][item.get("origin", 0)]
        | {"section": detail["sections"][item["section"]]["name"]}
        for item in detail["items"]
    ]


def by_symbol(run: Json) -> dict[str, Json]:
    return {item["symbol"]: item for item in items_of(run) if "symbol" in item}


class SizeCase(FolderTest):
    def attempt(self, *arguments: str, status: int | None = None) -> Done:
        return self.harness(*arguments, status=status, COLUMNS=120, LC_ALL="C")

    def size(self, *arguments: str) -> str:
        return self.attempt("size", *arguments, status=0).stdout

    def saved(self, *arguments: str) -> Json:
        self.size(*arguments, "--save", "result.json", "-o", "/dev/null")
        return read_runs(self.folder / "result.json")[0]

    def rows(self, *arguments: str) -> list[Row]:
        return list(csv.DictReader(io.StringIO(self.size(*arguments, "--format", "csv"))))

    def refusal(self, *arguments: str) -> str:
        done = self.attempt("size", *arguments)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        return done.stderr

    def firmware(self, source: str, *flags: str, script: str = SCRIPT) -> str:
        inputs = (self.write("main.c", source), "-T", self.write("link.ld", script))
        self.tool("arm-none-eabi-gcc", "-O1", *CORTEX_M4, *BARE, *inputs, *flags, "-o", "fw.elf")
        return "fw.elf"

    def gnu_size(self, triplet: str, path: str) -> list[int]:
        """text, data and bss."""
        totals = self.tool(f"{triplet}-size", "--common", "--totals", path).splitlines()[-1]
        return [int(word) for word in totals.split()[:3]]

    def gnu_sections(self, path: str) -> dict[str, int]:
        lines = self.tool("arm-none-eabi-size", "-A", path).splitlines()
        return {line.split()[0]: int(line.split()[1]) for line in lines if line.startswith(".")}
