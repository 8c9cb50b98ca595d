"""Builds and boots images as the manual does by hand, and returns what their consoles show."""

import re
from pathlib import Path
from typing import NamedTuple

from tests.support.compiler import build
from tests.support.firmware import emulator, semihosting
from tests.support.paths import programs_beside
from tests.support.process import Word, run
from tests.support.targets import tool

PROGRAMS = programs_beside(__file__)
WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str = ""


def run_cleanly(*command: Word) -> str:
    """The command must succeed without a warning."""
    done = run(*command)
    assert done.stderr == "", f"{command}:\n{done.stderr}"
    return done.stdout


def clean_image(board: str, driver: str, source: Path, *arguments: Word) -> Path:
    """Neither the compiler nor the linker may warn."""
    return build(source, board, *WARNINGS, *arguments, driver=driver, silent=True)


def boot(board: str, image: Path, *arguments: str, machine_options: str = "",
         text: str = "") -> Outcome:
    """The program's files are in the folder of the image, and `text` is its standard input."""
    done = run(*emulator(board, image, machine_options), *semihosting(*arguments), status=None,
               cwd=image.parent, input=text, timeout=100)
    # QEMU warns of the network chips that some machines have built in.
    return Outcome(done.returncode, done.stdout, re.sub(r".*has no peer\n", "", done.stderr))


def address_of(board: str, image: Path, symbol: str) -> int:
    found = re.search(rf"^(\w+) . {symbol}$", run_cleanly(tool(board, "nm"), image), re.MULTILINE)
    assert found, f"{image} has no symbol {symbol}"
    return int(found[1], 16)
