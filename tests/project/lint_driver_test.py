"""The lint driver finds faults, and its cache hides none, in a small made-up checkout."""

import json
import os
import shutil
import subprocess
import sys
import unittest

from lint.tools import clang_tool
from tests.support.case import ScriptTest, skip_file
from tests.support.paths import ROOT

LINTERS = [clang_tool("format"), clang_tool("tidy"), "flake8", "git", "mypy", "shellcheck"]
SOURCE = '#include "a.hpp"\n\n#ifdef FAULTY\nint BadName();\n#endif\n'


class LintDriver(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("one/a.hpp", "int answer();\n")
        self.write("one/a.cpp", SOURCE)
        for name in (".clang-format", ".clang-tidy"):
            shutil.copy(ROOT / name, self.folder / "one")
        subprocess.run(["git", "init", "--quiet", self.folder / "one"], check=True)

    def lint(self, *arguments: str, checkout: str = "one", flags: str = "",
             unit: str = "") -> tuple[int, str]:
        root = self.folder / checkout
        command = f'c++ "-I{root}" {flags} -o a.o -c "{root}/a.cpp"'
        self.write(f"{checkout}/build/compile_commands.json",
                   json.dumps([{"file": unit or f"{root}/a.cpp", "command": command}]))
        run = subprocess.run(
            [sys.executable, "-B", "-m", "lint", f"--root={root}", f"--build={root}/build",
             f"--cache={self.folder}/cache", *arguments],
            cwd=root, env={**os.environ, "PYTHONPATH": str(ROOT / "scripts/lib")},
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        return run.returncode, run.stdout

    def assert_outcome(self, outcome: tuple[int, str], status: int, text: str) -> None:
        self.assertEqual(outcome[0], status, outcome[1])
        self.assertIn(text, outcome[1])

    def test_a_pass_is_remembered_across_checkouts(self) -> None:
        self.assert_outcome(self.lint(), 0, "1 checked, 0 unchanged")
        (self.folder / "one").rename(self.folder / "two")
        self.assert_outcome(self.lint(checkout="two"), 0, "0 checked, 1 unchanged")

    def test_a_changed_header_is_checked_until_it_is_mended(self) -> None:
        self.assert_outcome(self.lint(), 0, "1 checked")
        self.write("one/a.hpp", "int BadName();\n")
        for _ in range(2):
            self.assert_outcome(self.lint("a.cpp"), 1, "invalid case style for function 'BadName'")

    def test_a_finding_in_a_shared_header_is_printed_once(self) -> None:
        self.write("one/a.hpp", "int BadName();\n")
        self.write("one/b.cpp", SOURCE)
        self.assertEqual(self.lint()[1].count("invalid case style"), 1)

    def test_a_header_alone_is_parsed_with_the_default_flags(self) -> None:
        self.write("one/sub/b.hpp", '#pragma once\n\n#include "a.hpp"\n\nconsteval int f();\n')
        self.assert_outcome(self.lint("sub"), 0, "1 checked")

    def test_concepts_of_the_standard_library_pass(self) -> None:
        self.write("one/a.hpp", "#include <string>\n")
        self.assert_outcome(self.lint(flags="-std=c++20"), 0, "1 checked")

    def test_changed_flags_are_checked(self) -> None:
        self.assert_outcome(self.lint(), 0, "1 checked")
        self.assert_outcome(self.lint(flags="-DFAULTY"), 1, "'BadName'")

    def test_a_changed_configuration_is_checked(self) -> None:
        self.assert_outcome(self.lint(), 0, "1 checked")
        strict = (ROOT / ".clang-tidy").read_text().replace("lower_case", "UPPER_CASE")
        self.write("one/.clang-tidy", strict)
        self.assert_outcome(self.lint(), 1, "'answer'")

    def test_a_broken_configuration_fails(self) -> None:
        self.write("one/.clang-tidy", "Chekcs: '*'\n")
        self.assert_outcome(self.lint(), 1, "Error parsing")

    def test_each_linter_can_fail(self) -> None:
        for name, text, finding in [
            ("uncompiled.c", "int f(void) {\n  int* p = 0;\n  return *p;\n}\n", "NullDereference"),
            ("unused.hpp", "struct lower {};\n", "'lower'"),
            ("untidy.c", "int  x;\n", "failed: clang-format"),
            ("script", "#!/bin/sh\necho $1\n", "failed: shellcheck"),
            ("style.py", "import os\n", "failed: flake8"),
            ("typed.py", "x: int = ''\n", "failed: mypy"),
        ]:
            with self.subTest(name):
                path = self.write(f"one/{name}", text)
                self.assert_outcome(self.lint(), 1, finding)
                path.unlink()

    def test_sources_that_the_build_joins_are_checked_as_one_and_in_full(self) -> None:
        root = self.folder / "one"
        unit = self.write("one/build/Unity/unity_0_cxx.cxx",
                          f'#include "{root}/a.cpp"\n#include "{root}/b.cpp"\n')
        self.write("one/b.cpp", "int f();\n")
        self.assert_outcome(self.lint(unit=str(unit)), 0, "1 checked, 0 unchanged")
        self.write("one/b.cpp", "int f() {\n  int* p = nullptr;\n  return *p;\n}\n")
        self.assert_outcome(self.lint(unit=str(unit)), 1, "NullDereference")
        self.write("one/b.cpp", "int BadName();\n")
        self.assert_outcome(self.lint(unit=str(unit)), 1, "'BadName'")

    def test_fix_formats_only_the_files_named(self) -> None:
        named, other = (self.write(f"one/{name}", "int  x;\n") for name in ("named.c", "other.c"))
        self.assert_outcome(self.lint("--fix", "named.c"), 0, "clang-format: 1 file")
        self.assertEqual((named.read_text(), other.read_text()), ("int x;\n", "int  x;\n"))

    def test_a_misspelt_file_is_an_error(self) -> None:
        self.assert_outcome(self.lint("b.cpp"), 1, "b.cpp is not a file or folder of the project")


if __name__ == "__main__":
    if absent := [name for name in LINTERS if not shutil.which(name)]:
        skip_file(f"scripts/lint installs {', '.join(absent)}")
    unittest.main()
