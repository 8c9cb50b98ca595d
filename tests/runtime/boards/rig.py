"""Builds images for the emulated boards and boots them, as the manual does by hand."""

import itertools
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[3]
BOARDS = ROOT / "backends/boards"
PROGRAMS = Path(__file__).resolve().parent / "programs"
TABLE = json.loads((BOARDS / "boards.json").read_text())
WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]

# The machines come from the table in the documentation, which is thereby tested too.
MACHINES = dict(re.findall(r"^\| `(cortex-\w+)` \| `([^`]+)` \|",
                           (ROOT / "docs/reference/targets.md").read_text(), re.MULTILINE))

# Where picolibc takes the place of newlib, the manual says to wrap what the A53's board wraps.
HAS_NEWLIB = "__PICOLIBC__" not in subprocess.check_output(
    "arm-none-eabi-gcc -E -dM -include sys/types.h -xc /dev/null".split(), text=True)
if not HAS_NEWLIB:
    _wraps = next(flag for flag in TABLE["cortex-a53"]["link_flags"] if "--wrap=" in flag)
    for _row in TABLE.values():
        _row["link_flags"] = [_wraps if "--wrap=" in flag else flag for flag in _row["link_flags"]]

_scratch = tempfile.TemporaryDirectory()
_numbers = itertools.count()


class Outcome(NamedTuple):
    status: int
    out: str
    err: str = ""


def new_folder() -> Path:
    folder = Path(_scratch.name) / str(next(_numbers))
    folder.mkdir()
    return folder


def run(*command: str | Path, folder: Path | None = None, text: str = "") -> Outcome:
    done = subprocess.run(command, cwd=folder, input=text, capture_output=True, encoding="utf-8",
                          timeout=100, check=False)
    # QEMU warns of the network chips that some machines have built in.
    return Outcome(done.returncode, done.stdout, re.sub(r".*has no peer\n", "", done.stderr))


def run_cleanly(*command: str | Path) -> str:
    """The command must succeed without a warning."""
    outcome = run(*command)
    assert (outcome.status, outcome.err) == (0, ""), f"{command}:\n{outcome.out}{outcome.err}"
    return outcome.out


def tool(target: str, name: str) -> str:
    return f"{TABLE[target]['triplet']}-{name}"


def link_flags(target: str) -> list[str]:
    return [f"-L{BOARDS}", f"-T{BOARDS / target / 'board.ld'}", *TABLE[target]["link_flags"]]


def build(target: str, compiler: str, *arguments: str | Path) -> Path:
    board, image = TABLE[target], new_folder() / "image.elf"
    folders = [f"-I{BOARDS / folder}" for folder in board.get("include_folders", [])]
    run_cleanly(tool(target, compiler), *board["compile_flags"], *folders, f"-I{ROOT}", *WARNINGS,
                *arguments, BOARDS / target / "board.c", *link_flags(target), "-o", image)
    return image


def emulator(target: str, image: Path, machine_options: str = "") -> list[str]:
    program = "qemu-system-" + TABLE[target]["triplet"].split("-")[0]
    machine, *options = MACHINES[target].split()
    return [program, "-M", machine + machine_options, *options, "-nodefaults", "-display", "none",
            "-no-reboot", "-icount", "shift=0,sleep=off", "-kernel", str(image)]


def boot(target: str, image: Path, *arguments: str, machine_options: str = "",
         text: str = "") -> Outcome:
    """The program's files are in the folder of the image, and `text` is its standard input."""
    semihosting = ",arg=".join(["enable=on,target=native", "image", *arguments])
    return run(*emulator(target, image, machine_options), "-semihosting-config", semihosting,
               folder=image.parent, text=text)


def address_of(target: str, image: Path, symbol: str) -> int:
    found = re.search(rf"^(\w+) . {symbol}$", run_cleanly(tool(target, "nm"), image), re.MULTILINE)
    assert found, f"{image} has no symbol {symbol}"
    return int(found[1], 16)
