"""Runs a page's blocks as its reader would, in a scratch checkout."""

import functools
import os
import platform
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.commands.manual.pages import Block, shell_blocks
from tests.commands.manual.shown_output import agrees
from tests.support.paths import CACHE_HOME, HARNESS, ROOT
from tests.support.process import harness

# What the examples build with. Nothing writes there.
LINKED = ("CMakeLists.txt", "backends", "bench", "cmake", "harness")
SECONDS = 200
# A page that forgot its mark must not install anything, or reach a device or another machine.
REACHES_OUT = re.compile(r"\b(?:sudo|apt-get|cpack|ssh|scp)\b|--install|/dev/tty|tcp://|scripts/")


@functools.cache
def perf_counts(event: str) -> bool:
    return harness("stat", "--backend", "perf", "-e", event, "true", status=None).returncode == 0


def can_run(block: Block) -> bool:
    if block.mark == "needs":
        if block.reason != "perf_event":
            raise ValueError(f"line {block.line}: a block can need only perf_event")
        return perf_counts("cpu-clock")
    return block.mark != "not run"


def is_like_the_manuals_machine() -> bool:
    """Other compilers give other counts, and a PMU gives other columns."""
    system = platform.freedesktop_os_release()
    machine = (system["ID"], system.get("VERSION_ID"), platform.machine())
    return machine == ("debian", "12", "x86_64") and not perf_counts("instructions")


class Shell:
    """Keeps its working folder from one script to the next."""

    def __init__(self, scratch: Path):
        self.folder = scratch / "checkout"
        self.folder_file = scratch / "folder"
        shutil.copytree(ROOT / "examples", self.folder / "examples",
                        ignore=shutil.ignore_patterns("build", "*.o", "*.d", "*.elf"))
        for name in LINKED:
            (self.folder / name).symlink_to(ROOT / name)
        self.environment = {"PATH": f"{Path(HARNESS).parent}:{os.environ['PATH']}",
                            "LC_ALL": "C.UTF-8", "HOME": str(scratch),
                            "FOLDER_FILE": str(self.folder_file), "XDG_CACHE_HOME": CACHE_HOME}

    def run(self, script: str) -> tuple[int, str]:
        command = ["bash", "-e", "-o", "pipefail", "-c",
                   f"trap 'pwd > \"$FOLDER_FILE\"' EXIT\n{script}"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, start_new_session=True) as process:
            try:
                printed, _ = process.communicate(timeout=SECONDS)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        self.folder = Path(self.folder_file.read_text().rstrip("\n"))
        return process.returncode, printed


class PageTest(unittest.TestCase):
    def follow(self, page: Path) -> None:
        """Stops at a command that ends otherwise than shown, since later ones need its files."""
        with self.subTest(page=page.name), tempfile.TemporaryDirectory() as scratch:
            shell = Shell(Path(scratch))
            for block in filter(can_run, shell_blocks(page.read_text())):
                for step in block.steps():
                    self.assertNotRegex(step.script, REACHES_OUT,
                                        f"line {block.line} needs <!-- not run: REASON -->")
                    status, printed = shell.run(step.script)
                    story = f"\n{page.relative_to(ROOT)}:{block.line}: {step.script}\n{printed}"
                    self.assertEqual(status, step.status, story)
                    if block.language == "console" and is_like_the_manuals_machine():
                        with self.subTest(line=block.line):
                            self.assertTrue(agrees(step.shown, printed, block.mark == "varies"),
                                            f"{story}but the page shows\n" + "\n".join(step.shown))
