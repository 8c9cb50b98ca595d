"""A new user's mistakes each get one line, with a remedy that would help."""

import unittest

from tests.commands.help.help_case import COMMANDS, KernelTest, options_of


class MistakesTest(KernelTest):
    def test_a_mistyped_name_gets_the_nearest(self) -> None:
        self.assert_refused("porfile", "did you mean 'profile'?")
        self.assert_refused("help stats", "did you mean 'stat'?")
        self.assert_refused("--verison", "did you mean '--version'?")
        self.assert_refused("list targts", "did you mean 'targets'?")
        self.assert_refused("stat -output x ./kernel", "did you mean '--output'?")
        self.assert_refused("kernel", "name a command before the file")
        for command in COMMANDS:
            self.assert_refused(f"{command} --hlep", "did you mean '--help'")

    def test_an_option_of_another_command_is_told_as_that(self) -> None:
        self.assert_refused("stat --opt O2 ./kernel", "'--opt' for stat", "belongs to compare;")

    def test_a_value_that_is_missing_or_unwanted(self) -> None:
        for command in COMMANDS:
            for name, value in options_of(command).items():
                if value:
                    self.assert_refused(f"{command} {name}", f"{name} needs a value", value)
                elif name.startswith("--"):
                    self.assert_refused(f"{command} {name}=3", f"{name} takes no value")
        self.assert_refused("stat --label= ./kernel", "--label needs a value")
        self.assert_refused("stat --save --mix ./kernel", "--save needs a value")

    def test_a_number_that_is_too_large_gets_the_limit(self) -> None:
        for number in 10_000_001, 99_999_999_999, 10**30:
            self.assert_refused(f"instrument kernel -o out --timeline {number}", "1 to 10000000\n")
        self.assert_refused("stat -r 99999999999 ./kernel", f"1 to {2**31 - 1}\n")
        self.assert_refused("stat --timeout 1e30 ./kernel", "under 100 years")

    def test_an_image_is_told_as_one_whatever_its_mode(self) -> None:
        for name, kind in ("k.hex", "ihex"), ("k.srec", "srec"), ("k.bin", "binary"):
            self.tool("objcopy", "-O", kind, "kernel", name)
            remedy = "name the ELF file that it was made from"
            for mode in 0o644, 0o755:
                (self.folder / name).chmod(mode)
                for line in f"stat ./{name}", f"stat {name}", f"profile ./{name}", f"memory {name}":
                    self.assert_refused(line, remedy, status=126)
                self.assert_refused(f"stat --target cortex-m4 {name}", remedy, status=126)
            for line in f"compare {name}", f"size {name}", f"instrument {name} -o out":
                self.assert_refused(line, remedy)

    def test_an_object_file_needs_linking_and_a_program_chmod(self) -> None:
        self.compile("-c")
        self.assert_refused("stat ./kernel.o", "link it", status=126)
        (self.folder / "copy.bin").write_bytes((self.folder / "kernel").read_bytes())
        self.assert_refused("stat ./copy.bin", "chmod +x", status=126)

    def test_a_compiler_that_is_not_there(self) -> None:
        self.assert_refused("instrument kernel -o out --compiler nope", "'nope'", "give --compiler")
        self.assert_refused("instrument kernel -o out --compiler gcc-99", "install gcc-99")

    def test_a_profile_without_lines_is_told_just_what_it_lacks(self) -> None:
        self.compile("-o", "bare")
        for made, remedy in [("kernel", "instrument with --coverage"),
                             ("bare --coverage", "build with -g"),
                             ("bare", "build with -g and instrument with --coverage")]:
            self.run_line(f"instrument {made} -o probed")
            self.assertIn(f"for lines, {remedy}\n",
                          self.run_line("profile --save p.json ./probed").stdout)
            self.assert_refused("report p.json --format lcov", f"; {remedy}\n")
        self.assert_refused("profile --format lcov ./bare", "; build with -g\n")
        self.assert_refused("profile --sample --format lcov ./kernel 200000",
                            "profile without --sample",
                            "text, md, csv, html, gbench, callgrind, folded\n")


if __name__ == "__main__":
    unittest.main()
