"""Builds and runs the programs of this folder. Each thing is compiled once in a test process."""

import itertools
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PROGRAMS = Path(__file__).resolve().parent / "programs"
WARNINGS = "-Wall -Wextra -pedantic -Wconversion -Wshadow -Werror"
GCC = "gcc -std=c99"
CLANG = "clang -std=c99"
GXX = "g++ -std=c++14"
CLANGXX = "clang++ -std=c++14"

Outcome = subprocess.CompletedProcess[str]

_folder = tempfile.TemporaryDirectory()
_numbers = itertools.count()


def new_path(name: str) -> Path:
    folder = Path(_folder.name) / str(next(_numbers))
    folder.mkdir()
    return folder / name


def run(*command: str | Path, **variables: str) -> Outcome:
    """The command must succeed. Of harness's variables, it sees only those given."""
    inherited = {key: text for key, text in os.environ.items() if not key.startswith("HARNESS_")}
    outcome = subprocess.run(command, env=inherited | variables, capture_output=True, check=False,
                             encoding="utf-8", timeout=200, cwd=_folder.name)
    assert outcome.returncode == 0, f"{command}: {outcome.returncode}\n{outcome.stderr}"
    return outcome


@cache
def compiled(compiler: str, source: Path) -> Path:
    """`compiler` is a command with its flags. One for C++ takes C files as C++."""
    output = new_path(source.stem + ".o")
    language = ["-x", "c++"] if "++" in compiler else []
    run(*compiler.split(), *WARNINGS.split(), f"-I{ROOT}", "-c", *language, source, "-o", output)
    return output


@cache
def build(compiler: str, *sources: str, link: tuple[str, ...] = (), runtime: bool = True) -> Path:
    """A program or a library, named after its first source. Any warning is a failure."""
    paths = [PROGRAMS / source for source in sources] + [ROOT / "harness/harness.c"] * runtime
    output = new_path(paths[0].stem)
    objects = [compiled(compiler, path) for path in paths]
    warnings = run(*compiler.split(), *objects, *link, "-pthread", "-o", output).stderr
    assert "harness" not in warnings, warnings
    return output
