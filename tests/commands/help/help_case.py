"""Reads the help as a user does, and runs harness on a small kernel."""

import functools
import os
import re
from pathlib import Path

from tests.support.case import SharedFolderTest
from tests.support.paths import HARNESS, ROOT
from tests.support.process import Done, harness

COMMANDS = ["stat", "compare", "profile", "size", "memory", "instrument", "collect", "report",
            "list", "doctor", "setup"]


@functools.cache
def help_of(command: str) -> str:
    return harness(command, "--help").stdout


def options_of(command: str) -> dict[str, str]:
    """Each name of each option in the help, with the name of its value."""
    rows = re.findall(r"^ {2,6}(-\w)?(?:, )?(--[\w-]+)?(?: (\S+))?(?:  |$)",
                      help_of(command), re.MULTILINE)
    return {name: value for *names, value in rows for name in names if name}


def examples_of(command: str) -> list[str]:
    text = help_of(command).partition("\nExamples:\n")[2].partition("\n\n")[0]
    return [line.strip() for line in text.splitlines() if not line.startswith("  #")]


def shell_environment(*first_on_path: Path) -> dict[str, str]:
    folders = [*map(str, first_on_path), str(Path(HARNESS).parent), os.environ["PATH"]]
    return dict(os.environ, PATH=":".join(folders))


class KernelTest(SharedFolderTest):
    """Its folder has kernel.c, and the program `kernel`."""

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.write("kernel.c", Path(__file__).with_name("kernel.c").read_text())
        cls.compile("-g", "-o", "kernel")

    @classmethod
    def compile(cls, *flags: str) -> None:
        cls.tool("gcc", "-O1", f"-I{ROOT}", "-DHARNESS_MARKERS_ONLY", "kernel.c", *flags)

    def run_line(self, line: str, status: int = 0) -> Done:
        return self.harness(*line.split(), status=status)

    def assert_refused(self, line: str, *parts: str, status: int | None = None) -> None:
        """With one line, and the command's status for bad input."""
        if status is None:
            status = 125 if line.split()[0] in ("stat", "profile", "memory") else 2
        done = self.run_line(line, status)
        self.assertRegex(done.stderr, r"\Aharness: [^\n]+; [^\n]+\n\Z")
        for part in parts:
            self.assertIn(part, done.stderr)
