"""Builds programs for any target with probes and without, and compares the two."""

import subprocess
import sys
import unittest
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "profile"))
import profiling  # noqa: E402
from following import BOARD_TABLE, BOARDS, HARNESS, LINUX, ROOT, new_folder  # noqa: E402
from profiling import Profiled, harness  # noqa: E402

__all__ = ["BOARD_TABLE", "HARNESS", "LINUX", "ROOT", "Profiled", "harness", "new_folder",
           "profiling"]

PROGRAMS = Path(__file__).resolve().parent / "programs"
KNOWN_CALLS = profiling.PROGRAMS / "calls.c"
# A target, and the flags that choose among its instruction sets.
PROCESSES = [("x86_64", "-m64"), ("aarch64", "-mabi=lp64"), ("armv7", "-mthumb"),
             ("armv7", "-marm")]
LEVELS = ["-O0", "-O2", "-Os"]


@dataclass
class Pair:
    plain: Path
    probed: Path
    summary: str


def build(source: Path, target: str, *flags: str,
          options: tuple[str, ...] = ("--coverage",)) -> Pair:
    folder = new_folder()
    driver = "g++" if source.suffix == ".cpp" else "gcc"
    plain, probed = folder / "plain", folder / "probed"
    common = ["-g", f"-I{ROOT}", "-DHARNESS_MARKERS_ONLY"]
    if target in LINUX:
        subprocess.run([f"{LINUX[target]}-{driver}", *common, source, "-pthread", *flags, "-lm",
                        "-o", plain], check=True)
        return Pair(plain, probed, harness("instrument", plain, "-o", probed, *options).stdout)
    board = BOARD_TABLE[target]
    compiler = [f"{board['triplet']}-{driver}", *board["compile_flags"], *common, *flags]
    subprocess.run([*compiler, "-c", source, BOARDS / target / "board.c"], cwd=folder, check=True)
    link = [*compiler, *sorted(folder.glob("*.o")), f"-L{BOARDS}",
            f"-T{BOARDS / target / 'board.ld'}", *board["link_flags"]]
    subprocess.run([*link, "-o", plain], check=True)
    return Pair(plain, probed, harness("instrument", "-o", probed, *options, "--", *link).stdout)


def profile(program: Path, *arguments: str | Path, status: int = 0) -> Profiled:
    """Its `out` is only what the program printed."""
    return profiling.profile("-o", new_folder() / "report.txt", program, *arguments, status=status)


@dataclass
class Seen:
    """What a profile has of one function; places are from the function's start."""
    calls: int
    ran: list[range]
    unknown: list[range]


def users_functions(seen: Profiled) -> dict[tuple[str, str, int], Seen]:
    found = {}
    for function, body in sorted(zip(seen.functions, seen.run["profile"]["bodies"]),
                                 key=lambda pair: pair[0].get("address") or 0):
        # A board's own code starts the probes, and sends their report.
        if not body.get("user") or function["name"].startswith("board_"):
            continue
        spans = [[range(row[0] - function["address"], row[0] + row[1] - function["address"])
                  for row in body.get(key, []) if key == "unknown" or row[2]]
                 for key in ["code", "unknown"]]
        key = (function.get("symbol", function["name"]), function.get("file", ""), 0)
        while key in found:
            key = (key[0], key[1], key[2] + 1)
        found[key] = Seen(function["calls"], *spans)
    return found


class ProbedTest(unittest.TestCase):
    def assert_as_exact(self, pair: Pair, *arguments: str | Path) -> Profiled:
        """Output, calls and covered blocks are as the QEMU backend finds them without probes."""
        exact, probed = profile(pair.plain, *arguments), profile(pair.probed, *arguments)
        self.assertEqual(probed.out, exact.out)
        wanted, got = users_functions(exact), users_functions(probed)
        self.assertEqual(probed.calls("main"), [1])
        self.assertGreaterEqual(len(wanted.keys() & got.keys()), 0.95 * len(wanted), pair.summary)
        for key in wanted.keys() & got.keys():
            self.assertEqual(got[key].calls, wanted[key].calls, key)
            known = {place for span in got[key].ran + got[key].unknown for place in span}
            ran = {place for span in wanted[key].ran for place in span}
            self.assertEqual(sorted(ran - known), [], key)
            self.assertEqual([span for span in got[key].ran if span.start not in ran], [], key)
        return probed
