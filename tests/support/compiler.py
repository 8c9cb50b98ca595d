"""Builds the programs that tests measure.

Each source in the checkout is compiled through ccache, whose objects all test processes share.
Its key covers the compiler, the arguments and every file that is read. Linking is quick, so it is
done afresh, and each process has its own copy of a program.
"""

import functools
import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from tests.support.paths import BUILD, ROOT, SCRATCH, new_path
from tests.support.process import Word, run
from tests.support.targets import HOST, LINUX, board_source, compile_flags, link_flags, tool

WARNINGS = "-Wall -Wextra -pedantic -Wconversion -Wshadow -Werror"

_CCACHE = ["ccache"] if shutil.which("ccache") else []
# The scripts let ccache rewrite paths, but tests compare those in the debug information.
_EXACT_PATHS = {"CCACHE_BASEDIR": "", "CCACHE_SLOPPINESS": "", "CCACHE_HASHDIR": "1"}
_LINK_FLAG = re.compile(r"-(Wl,.*|[lLT].+|fuse-ld=.*|static(-pie)?|(no-)?pie|shared|rdynamic|s)")

# With these variables, the compilers that harness itself starts go through ccache too.
CACHED_COMPILERS = {"PATH": f"/usr/lib/ccache:{os.environ['PATH']}", **_EXACT_PATHS}


def _is_source(word: Word) -> bool:
    return not str(word).startswith("-") and Path(word).suffix in (".c", ".cpp", ".s", ".S")


def _is_for_the_linker(word: Word) -> bool:
    return bool(_LINK_FLAG.fullmatch(str(word))) or os.path.isfile(word)


def _compile(command: Sequence[Word], source: Path, result: Path) -> str:
    """Returns the compiler's messages. A generated source has a new path each time, so it would
    only fill the cache."""
    launcher = [] if source.is_relative_to(SCRATCH) else _CCACHE
    return run(*launcher, *command, "-c", source, "-o", result, cwd=BUILD,
               env=os.environ | _EXACT_PATHS).stderr


@functools.cache
def compile_object(compiler: str, source: Path) -> Path:
    """`compiler` is a command with its flags, such as "clang -O2"."""
    result = new_path(f"{source.stem}.o")
    _compile([*compiler.split(), f"-I{ROOT}"], source, result)
    return result


def compile_and_link(compiler: Word, *arguments: Word, result: Path) -> str:
    """Does what the command line would with `-o result`, and returns the compiler's messages.

    Files need absolute paths. The objects, and any files of -fstack-usage, stay beside `result`.
    """
    flags = [word for word in arguments if not _is_for_the_linker(word)]
    messages, link = "", list(arguments)
    for place, word in enumerate(arguments):
        if _is_source(word):
            link[place] = compiled = result.with_name(f"{Path(word).stem}.o")
            messages += _compile([compiler, *flags], Path(word), compiled)
    return messages + run(compiler, *link, "-o", result).stderr


@functools.cache
def build(source: Path, target: str = HOST, *arguments: Word, driver: str = "",
          name: str = "program", silent: bool = False) -> Path:
    """A program from GCC, for a Linux target or for a board with its start-up code.

    `arguments` are flags and further inputs. `driver` is "gcc" or "g++", if not the one for the
    source's suffix. With `silent`, any warning is a failure. Equal calls give the same file.
    """
    program = new_path(name)
    compiler = tool(target, driver or ("g++" if source.suffix == ".cpp" else "gcc"))
    board: list[Word] = [] if target in LINUX else [board_source(target), *link_flags(target)]
    messages = compile_and_link(compiler, *compile_flags(target), f"-I{ROOT}", source, *arguments,
                                *board, result=program)
    assert not (silent and messages), messages
    return program


def builder(folder: Path, *flags: str) -> Callable[..., Path]:
    """`build` for sources that are named relative to `folder`, and that all take `flags`."""
    return lambda source, target, *more: build(folder / source, target, *flags, *more)
