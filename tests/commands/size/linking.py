"""Links programs with maps in a folder of a test class's own, and runs `harness size` there."""

import csv
import io
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HARNESS = os.environ["HARNESS_PROGRAM"]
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


class LinkTest(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)

    @classmethod
    def write(cls, name: str, content: str | bytes) -> str:
        path = cls.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    @classmethod
    def tool(cls, *command: str) -> str:
        return subprocess.run(command, cwd=cls.folder, check=True, stdout=subprocess.PIPE,
                              text=True).stdout

    def size(self, *arguments: str, status: int = 0) -> str:
        """Standard output; for a failure, standard error after it."""
        done = subprocess.run([HARNESS, "size", *arguments], cwd=self.folder, check=False,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=200)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + (done.stderr if status else "")

    def rows(self, *arguments: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.size(*arguments, "--format", "csv"))))

    def totals(self, *arguments: str) -> dict[str, int | None]:
        self.size(*arguments, "--save", "totals.json")
        [run] = json.loads((self.folder / "totals.json").read_text())["runs"]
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
