"""Links programs with maps in a folder that a class's tests share, and runs `harness size`."""

import csv
import io

from tests.support.case import SharedFolderTest
from tests.support.results import read_runs

ARM = ("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb")

SCRIPT = """
MEMORY { FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 256K
         RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 64K }
ENTRY(reset)
SECTIONS {
  .vectors : { LONG(0x20010000) LONG(reset) } > FLASH
  .text : { *(.text*) *(.rodata*) . = ALIGN(16); } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : { *(.data*) } > RAM AT> FLASH
  .bss : { *(.bss*) *(COMMON) } > RAM
  .kept_over_a_reset (NOLOAD) : { *(.noinit) } > RAM
  .stack (NOLOAD) : { . = ALIGN(8); . += 0x600; } > RAM
}
"""


class LinkTest(SharedFolderTest):
    def size(self, *arguments: str, status: int = 0) -> str:
        """Standard output; for a failure, standard error after it."""
        done = self.harness("size", *arguments, status=status)
        return done.stdout + (done.stderr if status else "")

    def rows(self, *arguments: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.size(*arguments, "--format", "csv"))))

    def totals(self, *arguments: str) -> dict[str, int | None]:
        self.size(*arguments, "--save", "totals.json")
        [run] = read_runs(self.folder / "totals.json")
        return dict(run["size"])

    def refused(self, *arguments: str) -> str:
        message = self.size(*arguments, status=2)
        self.assertEqual(len(message.splitlines()), 1, message)
        return message

    def gnu_size(self, path: str) -> list[int]:
        """text, data and bss."""
        return [int(word) for word in self.tool("size", path).splitlines()[1].split()[:3]]

    def symbol_sizes(self, path: str) -> list[tuple[str, int]]:
        lines = (line.split() for line in self.tool("nm", "-S", path).splitlines())
        return [(words[3], int(words[1], 16)) for words in lines if len(words) == 4]
