"""Runs harness, and reads its help as a user does."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HARNESS = os.environ["HARNESS_PROGRAM"]
COMMANDS = ["stat", "compare", "profile", "size", "memory", "instrument", "collect", "report",
            "list", "doctor"]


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
