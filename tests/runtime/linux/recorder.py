"""Builds the programs of this folder with the region runtime, and reads what they record."""

import functools
from pathlib import Path

from tests.support.compiler import WARNINGS, compile_and_link, compile_object
from tests.support.paths import RUNTIME, new_path, programs_beside
from tests.support.process import Word, run
from tests.support.wire import ProcessReport, parse

PROGRAMS = programs_beside(__file__)
GCC = "gcc -std=c99"
CLANG = "clang -std=c99"
GXX = "g++ -std=c++14"
CLANGXX = "clang++ -std=c++14"


def compiled(compiler: str, source: Path) -> Path:
    """Any warning is a failure. A compiler for C++ takes C files as C++."""
    return compile_object(f"{compiler} {WARNINGS}" + " -x c++" * ("++" in compiler), source)


@functools.cache
def linked(compiler: str, *sources: str, link: tuple[str, ...] = (), runtime: bool = True) -> Path:
    """A program or a library, named after its first source."""
    paths = [PROGRAMS / source for source in sources] + [RUNTIME] * runtime
    program = new_path(paths[0].stem)
    warnings = compile_and_link(*compiler.split(), *(compiled(compiler, path) for path in paths),
                                *link, "-pthread", result=program)
    assert "harness" not in warnings, warnings
    return program


def reports_of(*command: Word, events: str = "page-faults") -> list[ProcessReport]:
    """The command must write nothing to standard error."""
    output = new_path("wire")
    errors = run(*command, HARNESS_EVENTS=events, HARNESS_OUTPUT=output).stderr
    assert errors == "", errors
    return parse(output.read_text())


def report_of(*command: Word, events: str = "page-faults") -> ProcessReport:
    [report] = reports_of(*command, events=events)
    return report
