"""Runs harness, and reads its help as a user does."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
HARNESS = os.environ["HARNESS_PROGRAM"]
COMMANDS = ["stat", "compare", "profile", "size", "memory", "instrument", "collect", "report",
            "list", "doctor", "setup"]


def harness(*arguments: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run([HARNESS, *arguments], cwd=cwd, stdin=subprocess.DEVNULL, text=True,
                          capture_output=True, timeout=120)


def options_of(command: str) -> dict[str, str]:
    """Each name of each option in the help, with the name of its value."""
    rows = re.findall(r"^ {2,6}(-\w)?(?:, )?(--[\w-]+)?(?: (\S+))?(?:  |$)",
                      harness(command, "--help").stdout, re.MULTILINE)
    return {name: value for *names, value in rows for name in names if name}


def examples_of(command: str) -> list[str]:
    text = harness(command, "--help").stdout.partition("\nExamples:\n")[2].partition("\n\n")[0]
    return [line.strip() for line in text.splitlines() if not line.startswith("  #")]


def shell_environment(*first_on_path: Path) -> dict[str, str]:
    folders = [*map(str, first_on_path), str(Path(HARNESS).parent), os.environ["PATH"]]
    return dict(os.environ, PATH=":".join(folders))


class KernelTest(unittest.TestCase):
    """Its folder has kernel.c, and the program `kernel`."""

    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.folder / "kernel.c").write_text((ROOT / "tests/commands/help/kernel.c").read_text())
        cls.compile("-g", "-o", "kernel")

    @classmethod
    def compile(cls, *flags: str) -> None:
        subprocess.run(["gcc", "-O1", f"-I{ROOT}", "-DHARNESS_MARKERS_ONLY", "kernel.c", *flags],
                       cwd=cls.folder, check=True)

    def run_line(self, line: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = harness(*line.split(), cwd=self.folder)
        self.assertEqual(done.returncode, status, f"{line}: {done.stderr}")
        return done

    def assert_refused(self, line: str, *parts: str, status: int | None = None) -> None:
        """With one line, and the command's status for bad input."""
        if status is None:
            status = 125 if line.split()[0] in ("stat", "profile", "memory") else 2
        done = self.run_line(line, status)
        self.assertRegex(done.stderr, r"\Aharness: [^\n]+; [^\n]+\n\Z")
        for part in parts:
            self.assertIn(part, done.stderr)
