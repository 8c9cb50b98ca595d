"""Programs and results as inputs, and what is refused."""

import shutil
import unittest

from tests.commands.compare.compare_case import EMPTY, EXACT_ONLY, CompareTest, instructions
from tests.support.paths import HARNESS
from tests.support.targets import HOST


class Inputs(CompareTest):
    def test_all_kinds_mix_in_the_order_given(self) -> None:
        source = self.write("empty.c", EMPTY)
        built = self.compare(source, "--target", "armv7,cortex-m0", "--keep", "kept", *EXACT_ONLY)
        (self.folder / "saved.json").rename(self.folder / "old.json")
        shutil.copy(self.folder / "kept/armv7-O2", self.folder / "a program with a longer name")
        perf = self.write("board.txt", "1234,,instructions:u,1000,100.00,,\n")
        runs = self.compare("kept/cortex-m0-O2.elf", "old.json", source, perf, *EXACT_ONLY,
                            "a program with a longer name").runs
        labels = list(runs)
        self.assertEqual(labels[:4],
                         ["cortex-m0-O2.elf", "armv7 -O2", "cortex-m0 -O2", f"{HOST} -O2"])
        self.assertEqual([each["value"] for each in runs[labels[4]]["counters"].values()], [1234])
        for binary, label in (labels[0], "cortex-m0 -O2"), (labels[5], "armv7 -O2"):
            self.assertEqual(runs[binary]["target"], built.runs[label]["target"])
            self.assertEqual(instructions(runs[binary]), instructions(built.runs[label]))

    def test_a_dynamic_program_finds_the_library_beside_it(self) -> None:
        self.tool("gcc", "-shared", "-fPIC", "-o", "libzero.so",
                  self.write("zero.c", "int zero(void) { return 0; }\n"))
        self.tool("gcc", self.write("main.c", "int zero(void); int main(void) { return zero(); }"),
                  "-L.", "-lzero", "-Wl,-rpath,$ORIGIN", "-o", "main")
        runs = self.compare("main", "main", "-r", "2").runs
        self.assertEqual(list(runs), ["main", "main #2"])
        self.assertEqual(len(runs["main"]["times"]["elapsed"]["samples"]), 2)

    def test_what_a_failing_program_said_is_shown(self) -> None:
        source = self.write("sad.c", '#include <stdio.h>\n'
                            'int main(void) { fputs("no data\\n", stderr); return 3; }\n')
        done = self.compare(source, "--opt", "0,1", *EXACT_ONLY)
        self.assertEqual([run["exit_status"] for run in done.runs.values()], [3, 3])
        self.assertEqual(done.err.count("no data"), 1)

    def test_bad_usage_gets_one_line_and_nothing_is_run(self) -> None:
        source = self.write("empty.c", EMPTY)
        self.tool("gcc", "-c", source)
        self.write("cut", "\x7fELF\2\1\1")
        result = self.write("perf.csv", "1234,,instructions,1000,100.00,,\n")
        cases: list[tuple[list[str], str]] = [
            ([], "nothing to compare"),
            (["absent.c"], "'absent.c'"),
            (["tmp"], "name the files in it"),
            ([self.write("notes.txt", "some words\n")], "notes.txt"),
            ([self.write("k.h", "")], "is a header"),
            ([self.write("k.sh", "#!/bin/sh\n")], "is a script"),
            (["empty.o"], "not a program"),
            (["cut"], "cut short"),
            ([HARNESS, "--opt", "O3"], "--opt is for sources"),
            ([result, "--target", "armv7"], "every input is a result"),
            ([source, "--opt", "O9"], "'O9'"),
            ([source, "--target", "z80"], "'z80'"),
            ([source, "--variant=-O3 -mcpu=cortex-a9"], "has no name"),
            ([source, "--variant", "a=-DX='1"], "not closed"),
            ([source, "--variant", "a=-O1", "--variant", "a=-O2"], "two variants"),
            ([source, "--cache", "L1D=3"], "--cache"),
            ([source, "-e", "instrucions"], "'instructions'"),
            ([source, "--ssh=-V"], "--ssh-options"),
            ([source, "--input", "absent"], "'absent'"),
            ([source, "--keep", source], "--keep"),
            ([source, "--save", source], "is the input itself")]
        for arguments, words in cases:
            with self.subTest(arguments):
                done = self.compare(*arguments, status=2)
                self.assertEqual((done.out, done.err.count("\n"), done.runs), ("", 1, {}))
                self.assertIn(words, done.err)
        self.assertEqual((self.folder / source).read_text(), EMPTY)

    def test_doctor_names_the_package_of_a_missing_compiler(self) -> None:
        self.assertRegex(self.tool(HARNESS, "doctor"), r"ok +compiler riscv64 ")
        report = self.tool("env", f"PATH={self.temporary}", HARNESS, "doctor")
        for package in "gcc-riscv64-linux-gnu", "gcc-arm-none-eabi", "openssh-client":
            self.assertIn(f"apt-get install {package}\n", report)


if __name__ == "__main__":
    unittest.main()
