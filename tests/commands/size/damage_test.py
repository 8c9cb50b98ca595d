"""What is not a whole ELF file gets one clear line, and nothing crashes or hangs."""

import os
import random
import unittest

from tests.commands.size.size_case import SizeCase

SOURCE = """
int values[25] = {1};
static inline int pick(int n) {
  switch (n) { case 1: return 7; case 2: return n[values]; }
  return 0;
}
int main(int n) { return values[n] + pick(n); }
"""

# More, as with HARNESS_MUTANTS=5000, makes a longer search.
MUTANTS = int(os.environ.get("HARNESS_MUTANTS", "60"))


class DamageTest(SizeCase):
    def test_images_made_from_elf(self) -> None:
        self.firmware(SOURCE)
        for form, name, complaint in (
            ("ihex", "fw.hex", "Intel HEX"),
            ("srec", "fw.srec", "S-record"),
            ("binary", "fw.bin", "raw image"),
        ):
            self.tool("arm-none-eabi-objcopy", "-O", form, "fw.elf", name)
            self.assertRegex(self.refusal(name), complaint + ".*ELF file that it was made from")

    def test_objects_without_machine_code(self) -> None:
        self.write("a.c", "int f(int n) { return n; }")
        for compiler in ("gcc", "clang"):
            self.tool(compiler, "-flto", "-c", "a.c")
            self.tool("ar", "rcS", f"{compiler}.a", "a.o")
            self.assertIn("no machine code", self.refusal("a.o"))
            self.assertRegex(self.refusal(f"{compiler}.a"), r"\(a\.o\).*no machine code")
        self.tool("gcc", "-flto", "-ffat-lto-objects", "-c", "a.c")
        self.assertEqual(self.rows("a.o")[0]["name"], "f")

    def test_other_files(self) -> None:
        self.tool("gcc", "-c", self.write("a.c", SOURCE))
        self.tool("ar", "rcT", "thin.a", "a.o")
        self.tool("ar", "rc", "text.a", "a.c")
        os.mkfifo(self.folder / "pipe")
        for path, complaint in (
            ("thin.a", "thin archive"),
            ("text.a", "no ELF member"),
            ("a.c", "not an ELF file"),
            (self.write("empty", ""), "is empty"),
            ("missing", "No such file"),
            (".", "folder"),
            ("pipe", "not a regular file"),
        ):
            with self.subTest(path):
                self.assertIn(complaint, self.refusal(path))

    def samples(self) -> list[bytes]:
        self.firmware(SOURCE, "-g", "-Wl,-n")
        self.tool("gcc", "-O2", "-g", "main.c", "-o", "host")
        self.tool("riscv64-linux-gnu-gcc", "-O2", "-c", "main.c")
        self.tool("ar", "rcs", "lib.a", "main.o")
        return [(self.folder / name).read_bytes() for name in ("fw.elf", "host", "main.o", "lib.a")]

    def test_a_truncated_file(self) -> None:
        for sample in self.samples():
            for length in (20, 70, len(sample) // 2, len(sample) - 2):
                (self.folder / "cut").write_bytes(sample[:length])
                self.assertRegex(self.refusal("cut"), "truncated|broken")

    def test_files_changed_at_random(self) -> None:
        for number, sample in enumerate(self.samples()):
            used = [place for place in range(4, len(sample)) if any(sample[place - 4:place + 4])]
            for seed in range(MUTANTS):
                chance = random.Random(seed)
                mutant = bytearray(sample)
                for place in chance.sample(used, chance.choice((1, 4, 30))):
                    mutant[place] = chance.choice((0, 1, 0x7F, 0xFF, chance.randrange(256)))
                (self.folder / "mutant").write_bytes(mutant)
                extra = ("--function", "main") if seed % 3 == 0 else ()
                done = self.attempt("size", "mutant", "--save", "mutant.json", *extra)
                with self.subTest(sample=number, seed=seed):
                    self.assertIn(done.returncode, (0, 2), done.stderr)
                    if done.returncode == 2:
                        self.assertRegex(done.stderr, r"\Aharness: .*; .*\n\Z")
                    else:
                        self.size("mutant.json")  # whose reader checks that the items add up


if __name__ == "__main__":
    unittest.main()
