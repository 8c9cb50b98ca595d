"""Usage: kernels_test.py TARGET. Builds and runs every kernel of bench/kernels for one target."""

import os
import platform
import re
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "bench" / "kernels"
TRIPLETS = {"x86_64": "x86_64-linux-gnu", "aarch64": "aarch64-linux-gnu",
            "armv7": "arm-linux-gnueabihf", "riscv64": "riscv64-linux-gnu"}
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


class Kernels(unittest.TestCase):
    target: str
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.tool("gcc", "-O1", "-c", str(ROOT / "harness" / "harness.c"), "-o", "harness.o")

    @classmethod
    def tool(cls, name: str, *arguments: str) -> str:
        return subprocess.run([f"{TRIPLETS[cls.target]}-{name}", *arguments], cwd=cls.folder,
                              stdout=subprocess.PIPE, text=True, check=True).stdout

    def build_and_run(self, source: Path, *flags: str) -> tuple[int, str]:
        """The exit status and output. Leaves kernel.o and the regions' records in the folder."""
        self.tool("gcc", *flags, *WARNINGS, f"-I{ROOT}", f"-I{SOURCES}", "-c", str(source),
                  "-o", "kernel.o")
        self.tool("g++" if "c++" in flags else "gcc", "-pthread", "kernel.o", "harness.o",
                  "-o", "kernel")
        triplet = TRIPLETS[self.target]
        emulator = [f"qemu-{triplet.split('-')[0]}", "-L", f"/usr/{triplet}"]
        prefix = [] if self.target == platform.machine() else emulator
        environment = {"PATH": os.environ["PATH"], "HARNESS_EVENTS": "time",
                       "HARNESS_OUTPUT": "records"}
        (self.folder / "records").unlink(missing_ok=True)
        run = subprocess.run([*prefix, "./kernel"], cwd=self.folder, env=environment,
                             stdout=subprocess.PIPE, text=True, timeout=60)
        return run.returncode, run.stdout

    def test_every_source_is_listed(self) -> None:
        self.assertCountEqual([source.stem for source in SOURCES.glob("*.c")], KERNELS)

    def test_c99_with_the_default_sizes(self) -> None:
        for name, kernel in KERNELS.items():
            with self.subTest(name):
                self.assertEqual(self.build_and_run(SOURCES / f"{name}.c", "-std=c99", "-O2"),
                                 (0, f"{name} {kernel.size}: ok\n"))
                regions = re.findall(r" region .*name=(\S+) calls=(\d+) .*items=(\d+)",
                                     (self.folder / "records").read_text())
                self.assertEqual(
                    regions, [(name, str(DEFAULT_ROUNDS), str(DEFAULT_ROUNDS * kernel.items))])
                _, data, bss, *_ = self.tool("size", "kernel.o").splitlines()[1].split()
                self.assertLessEqual(int(data) + int(bss), MOST_DATA)

    def test_cxx_with_sizes_that_no_vector_or_block_divides(self) -> None:
        for name, kernel in KERNELS.items():
            with self.subTest(name):
                size = 2 * kernel.size + 5
                self.assertEqual(
                    self.build_and_run(SOURCES / f"{name}.c", "-x", "c++", "-std=c++14", "-O3",
                                       f"-DSIZE={size}", "-DROUNDS=2", "-DTAPS=7", "-DSTRIDE=16"),
                    (0, f"{name} {size}: ok\n"))

    def test_a_bug_in_the_hot_part_is_caught(self) -> None:
        for name, kernel in KERNELS.items():
            with self.subTest(name):
                text = (SOURCES / f"{name}.c").read_text()
                self.assertEqual(text.count(kernel.bug[0]), 1)
                broken = self.folder / "broken.c"
                broken.write_text(text.replace(*kernel.bug))
                self.assertEqual(self.build_and_run(broken, "-std=c99", "-O0"),
                                 (1, f"{name} {kernel.size}: WRONG\n"))


if __name__ == "__main__":
    Kernels.target = sys.argv.pop(1)
    unittest.main()
