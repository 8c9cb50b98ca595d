"""Usage: kernels_test.py TARGET. Builds and runs every kernel of bench/kernels for one target."""

import re
import shutil
import sys
import unittest
from dataclasses import dataclass
from pathlib import Path

from tests.support.case import FolderTest
from tests.support.compiler import compile_object
from tests.support.paths import KERNEL_SOURCES, RUNTIME, new_file
from tests.support.process import run
from tests.support.targets import HOST, tool, user_emulator

WARNINGS = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
DEFAULT_ROUNDS = 8
MOST_DATA = 40_000


@dataclass(frozen=True)
class Kernel:
    size: int
    items: int  # in one round
    bug: tuple[str, str]  # a piece of the hot part, and a wrong one to put in its place


KERNELS = {
    "vector_add": Kernel(2048, 2048, ("i < SIZE; ++i) sums", "i < SIZE - 1; ++i) sums")),
    "dot_product": Kernel(4096, 4096, ("left[i] * right[i]", "left[i] * left[i]")),
    "matrix_naive": Kernel(48, 48**3, ("left[i][k]", "left[k][i]")),
    "matrix_blocked": Kernel(48, 48**3, ("product[i][j] += ", "product[i][j] = ")),
    "crc32": Kernel(16384, 16384, ("i < size;", "i < size % 256;")),
    "fir": Kernel(2048, 2048, ("input[i + TAPS - 1 - k]", "input[i + k]")),
    "sort": Kernel(2048, 2048, ("end > 0;", "end > 2;")),
    "pointer_chase": Kernel(512, 512, ("node = node->next;", "node = node->next->next;")),
}


class Kernels(FolderTest):
    target: str

    def build_and_run(self, source: Path, *flags: str) -> tuple[int, str]:
        """The exit status and output. Leaves kernel.o and the regions' records in the folder."""
        gcc = tool(self.target, "gcc")
        code = compile_object(" ".join([gcc, *flags, *WARNINGS, f"-I{KERNEL_SOURCES}"]), source)
        shutil.copy(code, self.folder / "kernel.o")
        self.tool(tool(self.target, "g++") if "c++" in flags else gcc, "-pthread", "kernel.o",
                  compile_object(f"{gcc} -O1", RUNTIME), "-o", "kernel")
        (self.folder / "records").unlink(missing_ok=True)
        emulator = [] if self.target == HOST else user_emulator(self.target)
        done = run(*emulator, "./kernel", status=None, cwd=self.folder, timeout=60,
                   HARNESS_EVENTS="time", HARNESS_OUTPUT="records")
        return done.returncode, done.stdout

    def test_every_source_is_listed(self) -> None:
        self.assertCountEqual([source.stem for source in KERNEL_SOURCES.glob("*.c")], KERNELS)

    def test_c99_with_the_default_sizes(self) -> None:
        for name, kernel in KERNELS.items():
            with self.subTest(name):
                source = KERNEL_SOURCES / f"{name}.c"
                self.assertEqual(self.build_and_run(source, "-std=c99", "-O2"),
                                 (0, f"{name} {kernel.size}: ok\n"))
                regions = re.findall(r" region .*name=(\S+) calls=(\d+) .*items=(\d+)",
                                     (self.folder / "records").read_text())
                self.assertEqual(
                    regions, [(name, str(DEFAULT_ROUNDS), str(DEFAULT_ROUNDS * kernel.items))])
                sizes = self.tool(tool(self.target, "size"), "kernel.o")
                _, data, bss, *_ = sizes.splitlines()[1].split()
                self.assertLessEqual(int(data) + int(bss), MOST_DATA)

    def test_cxx_with_sizes_that_no_vector_or_block_divides(self) -> None:
        for name, kernel in KERNELS.items():
            with self.subTest(name):
                size = 2 * kernel.size + 5
                self.assertEqual(
                    self.build_and_run(KERNEL_SOURCES / f"{name}.c", "-x", "c++", "-std=c++14",
                                       "-O3", f"-DSIZE={size}", "-DROUNDS=2", "-DTAPS=7",
                                       "-DSTRIDE=16"),
                    (0, f"{name} {size}: ok\n"))

    def test_a_bug_in_the_hot_part_is_caught(self) -> None:
        for name, kernel in KERNELS.items():
            with self.subTest(name):
                text = (KERNEL_SOURCES / f"{name}.c").read_text()
                self.assertEqual(text.count(kernel.bug[0]), 1)
                broken = new_file("broken.c", text.replace(*kernel.bug))
                self.assertEqual(self.build_and_run(broken, "-std=c99", "-O0"),
                                 (1, f"{name} {kernel.size}: WRONG\n"))


if __name__ == "__main__":
    Kernels.target = sys.argv.pop(1)
    unittest.main()
