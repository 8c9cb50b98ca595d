"""The help, the manual page and the reference agree with the program."""

import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from tests.commands.help.help_case import COMMANDS, examples_of, options_of
from tests.support.paths import HARNESS, ROOT
from tests.support.process import Done, harness, run

PAGE = ROOT / "packaging/harness.1"


def check(root: Path) -> Done:
    return run(sys.executable, root / "packaging/generate", "--check", HARNESS, status=None)


class ManualsTest(unittest.TestCase):
    def test_the_committed_copies_are_current(self) -> None:
        checked = check(ROOT)
        self.assertEqual((checked.returncode, checked.stderr), (0, ""))

    def test_a_stale_copy_is_noticed(self) -> None:
        for name in "packaging/harness.1", "docs/commands.md":
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                root = Path(folder)
                shutil.copytree(ROOT / "packaging", root / "packaging")
                (root / "docs").mkdir()
                run(sys.executable, root / "packaging/generate", HARNESS)
                (root / name).write_text((root / name).read_text().replace("timeout", "limit"))
                self.assertEqual(check(root).stderr, f"{name} is stale; run packaging/generate\n")

    def test_the_page_renders_without_warnings_and_has_everything(self) -> None:
        shown = run("man", "--warnings=w", "-l", PAGE, MANWIDTH=120, LC_ALL="C.UTF-8")
        self.assertEqual(shown.stderr, "")
        sections = dict(re.findall(r"^HARNESS (\w+)\n((?:(?: .*)?\n)*)", shown.stdout, re.M))
        self.assertEqual(list(sections), [command.upper() for command in COMMANDS])
        for command in COMMANDS:
            section = sections[command.upper()]
            self.assertLessEqual(set(options_of(command)), set(re.split(r"[\s,]+", section)))
            for example in examples_of(command):
                self.assertIn(example, section)

    def test_every_way_to_ask_for_help_gives_the_same(self) -> None:
        overview = harness("--help").stdout
        for words in ["help"], ["-h"], ["help", "help"]:
            self.assertEqual(harness(*words).stdout, overview)
        bare = harness(status=None)
        self.assertEqual((bare.returncode, bare.stderr), (2, overview))
        self.assertEqual(re.findall(r"^  (\w+)  +[A-Z]", overview, re.MULTILINE), COMMANDS)
        for command in COMMANDS:
            asked = harness(command, "--help")
            self.assertEqual((asked.returncode, asked.stderr), (0, ""))
            self.assertEqual(harness("help", command).stdout, asked.stdout)
            self.assertEqual(harness(command, "-h").stdout, asked.stdout)
            self.assertIn(f"\n  {examples_of(command)[0]}\n", overview)

    def test_the_help_fits_a_terminal(self) -> None:
        for command in COMMANDS:
            text = harness(command, "--help").stdout.partition("Examples:")[0]
            self.assertLessEqual(max(map(len, text.splitlines())), 80, command)

    def test_the_version_is_the_project_s(self) -> None:
        [version] = re.findall(r"project\(harness VERSION (\S+)",
                               (ROOT / "CMakeLists.txt").read_text())
        self.assertEqual(harness("--version").stdout, f"harness {version}\n")


if __name__ == "__main__":
    unittest.main()
