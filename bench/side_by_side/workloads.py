"""The programs that tools are compared on. Each is deterministic and prints its result."""

from dataclasses import dataclass
from pathlib import Path

from .workspace import PROGRAMS, Workspace, system_program


@dataclass(frozen=True)
class Workload:
    name: str
    command: list[str]
    stdin: Path | None = None


def own(workspace: Workspace, name: str, *arguments: int) -> Workload:
    return Workload(name, [workspace.program(name), *map(str, arguments)])


def debian(name: str, *arguments: str, stdin: Path | None = None) -> Workload:
    return Workload(name, [system_program(name), *arguments], stdin)


def integer_set(workspace: Workspace) -> list[Workload]:
    """Each runs somewhat over a billion instructions on x86-64."""
    return [
        debian("gzip", "-6", "--no-name", stdin=workspace.text(6500)),
        debian("bzip2", "-9", stdin=workspace.text(3800)),
        debian("xz", "-6", "--threads=1", stdin=workspace.text(900)),
        debian("sqlite3", "-init", "/dev/null", ":memory:", stdin=PROGRAMS / "orders.sql"),
        debian("perl", str(PROGRAMS / "word_pairs.pl"), stdin=workspace.text(1500)),
        own(workspace, "queens", 12, 32),
        own(workspace, "hash_table", 35_000_000),
    ]


def floating_point_set(workspace: Workspace) -> list[Workload]:
    """Shorter, because an emulator computes floating point in software."""
    return [
        own(workspace, "matrix_product", 80),
        own(workspace, "gravity", 2000),
        own(workspace, "mandelbrot", 500),
    ]


def long_floating_point_set(workspace: Workspace) -> list[Workload]:
    """The same programs, for over a billion instructions."""
    return [
        own(workspace, "matrix_product", 320),
        own(workspace, "gravity", 8000),
        own(workspace, "mandelbrot", 1100),
    ]


def python(workspace: Workspace) -> Workload:
    """An interpreter with much code, and a computed branch every few instructions."""
    script = ("import collections, sys; words = sys.stdin.read().split(); "
              "print(collections.Counter(a + ' ' + b.upper() for a, b in zip(words, words[1:]))"
              ".most_common(3))")
    return debian("python3", "-I", "-c", script, stdin=workspace.text(6500))
