"""A figure that misses part of its function is a bound, and shared code has all of its names."""

import unittest
from pathlib import Path

from tests.support.compiler import compile_and_link
from tests.support.paths import new_path
from tests.support.process import harness
from tests.support.profiles import PROGRAMS, build, profile


def program(work: int) -> Path:
    return build("partial.c", "x86_64", "-O2", "-g", "-pthread", f"-DWORK={work}")


def with_probes(plain: Path, *options: str) -> Path:
    probed = new_path("probed")
    harness("instrument", plain, "-o", probed, *options)
    return probed


class PartialFigures(unittest.TestCase):
    def test_no_limit_passes_on_part_of_a_function(self) -> None:
        old, new = (profile("-d", program(work)) for work in (1, 10))
        whole = ["instructions@whole", "modelled-cycles@whole", "calls@starts",
                 "self.instructions@asks"]
        partial = ["instructions@inlined", "calls@inlined", "self.instructions@inlined",
                   "modelled-cycles@inlined", "instructions@starts", "instructions@asks",
                   "instructions@sends"]
        for limit in whole + partial:
            with self.subTest(limit=limit):
                harness("compare", old.path, new.path, "--limit", f"{limit}=+500%",
                        status=2 if limit in partial else 0)
        self.assertRegex(harness("report", new.path, "--all").stdout, r">=1 .* inlined ")
        rows = harness("report", new.path, "--format", "csv").stdout
        self.assertRegex(rows, r"(?m)^inlined,.*exact, lower")
        self.assertNotRegex(rows, r"(?m)^whole,.*lower")

    def test_nor_on_a_function_that_probes_miss(self) -> None:
        old, new = (profile(with_probes(program(work), "--exclude", "whole")) for work in (1, 10))
        for limit in ["calls@whole", "calls@inlined", "time@inlined", "instructions@inlined"]:
            with self.subTest(limit=limit):
                harness("compare", old.path, new.path, "--limit", f"{limit}=+1%", status=2)
        self.assertEqual(new.run["profile"]["bodies"][new["inlined"]["id"]]["calls_bound"], "lower")

    def test_a_function_that_ran_only_inlined_did_not_never_run(self) -> None:
        source = new_path("only.c")
        source.write_text("volatile int sink;\nvoid used(void) { sink += 3; }\n"
                          "void unused(void) { sink += 5; }\nint main(void) { used(); }\n")
        plain = build(source, "x86_64", "-O2", "-g")
        for options in [(), ("--coverage",)]:
            self.assertIn("never ran: unused\n", profile(with_probes(plain, *options)).out)

    def test_folded_functions_have_both_names(self) -> None:
        plain = new_path("folded")
        compile_and_link("clang", "-O1", "-g", "-ffunction-sections", "-fuse-ld=lld",
                         "-Wl,--icf=all", PROGRAMS / "folded.c", result=plain)
        for file in (plain, with_probes(plain, "--coverage")):
            seen = profile(file)
            self.assertEqual(seen.calls("called | cold"), [100])
            for form in ["text", "csv", "callgrind", "lcov"]:
                text = harness("report", seen.path, "--all", "--format", form).stdout
                self.assertIn("called | cold", text, form)
                self.assertNotRegex(text, r"(?<!called \| )\bcold\b(?![._/])", form)
            self.assertNotRegex(text, "DA:[67],")
            asked = harness("report", seen.path, "--function", "called")
            self.assertIn("called | cold", asked.stdout)
            harness("compare", seen.path, seen.path, "--limit", "calls@cold=+1%", status=2)


if __name__ == "__main__":
    unittest.main()
