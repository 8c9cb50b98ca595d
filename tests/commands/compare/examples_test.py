"""The examples, with the commands that the documentation gives."""

import ctypes
import unittest

from tests.commands.compare.compare_case import CompareTest, instructions
from tests.support.compiler import CACHED_COMPILERS
from tests.support.paths import ROOT
from tests.support.results import named

LINUX = ("--target", "x86_64,aarch64,armv7,riscv64", "--flags", "-idirafter /usr/include")


class Kernels(CompareTest):
    variables = CACHED_COMPILERS

    def test_the_headline(self) -> None:
        targets = ["x86_64", "aarch64", "armv7", "cortex-m4"]
        done = self.compare(ROOT / "examples/kernel.cpp", "--target", ",".join(targets),
                            "--opt", "O0,O3")
        self.assertEqual(list(done.runs), [f"{t} -O{level}" for t in targets for level in (0, 3)])
        checksum = 2166136261
        for i in range(65536):
            checksum = (checksum ^ (i % 256 * 96 + i // 256 * 159) // 256) * 16777619 % 2**32
        for label, run in done.runs.items():
            with self.subTest(label):
                self.assertIn(label, done.out)
                self.assert_printed(run, f"{checksum:08x}\n")
                blend = named(run["regions"], "blend")
                uses_vectors = label.endswith("-O3") and run["target"] != "cortex-m4"
                self.assertEqual(blend["mix"]["vector"] >= 65536 // 16, uses_vectors)
                self.assertGreater(blend["counters"]["cycles"]["value"], 0)

    def test_xxhash_gives_what_its_library_does(self) -> None:
        library = ctypes.CDLL("libxxhash.so.0")
        data = bytes((i * 7 + i // 256) % 256 for i in range(65536))
        library.XXH32.restype = ctypes.c_uint32
        library.XXH64.restype = library.XXH3_64bits.restype = ctypes.c_uint64
        size, seed = ctypes.c_size_t(len(data)), ctypes.c_uint64(0)
        expected = (f"{library.XXH32(data, size, 0):08x} {library.XXH64(data, size, seed):016x} "
                    f"{library.XXH3_64bits(data, size):016x}\n")
        runs = self.compare(ROOT / "examples/xxhash.c", *LINUX, "-r", "0").runs
        self.assertEqual(len(runs), 4)
        for run in runs.values():
            self.assert_printed(run, expected)
            # Each 4 bytes are multiplied twice, rotated and added.
            self.assertGreater(instructions(named(run["regions"], "XXH32")), len(data) // 4)

    def test_stb_image_decodes_what_was_drawn(self) -> None:
        runs = self.compare(ROOT / "examples/stb_image.c", *LINUX, "--opt", "O1", "-r", "0").runs
        self.assertEqual(len(runs), 4)
        for run in runs.values():
            self.assert_printed(run, "png exact, jpeg close\n")
            for name in "png", "jpeg":
                self.assertGreater(instructions(named(run["regions"], name)), 128 * 128)


if __name__ == "__main__":
    unittest.main()
