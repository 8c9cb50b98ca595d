"""Builds programs for any target with probes and without, and compares the two."""

import functools
import unittest
from dataclasses import dataclass
from pathlib import Path

from tests.support import profiles
from tests.support.compiler import CACHED_COMPILERS, build
from tests.support.paths import new_path, programs_beside
from tests.support.process import Word, harness
from tests.support.profiles import Profile
from tests.support.targets import LINUX, compile_flags, link_flags, tool

PROGRAMS = programs_beside(__file__)
KNOWN_CALLS = profiles.PROGRAMS / "calls.c"
# A target, and the flags that choose among its instruction sets.
PROCESSES = [("x86_64", "-m64"), ("aarch64", "-mabi=lp64"), ("armv7", "-mthumb"),
             ("armv7", "-marm")]
LEVELS = ["-O0", "-O2", "-Os"]


@dataclass
class Pair:
    plain: Path
    probed: Path
    summary: str


def instrumented(plain: Path, *options: Word) -> Pair:
    """Adds probes to a Linux program, or to firmware if `options` end with its link command."""
    probed = new_path("probed")
    inputs = [] if "--" in options else [plain]
    done = harness("instrument", *inputs, "-o", probed, *options, **CACHED_COMPILERS)
    return Pair(plain, probed, done.stdout)


@functools.cache
def build_pair(source: Path, target: str, *flags: str,
               options: tuple[str, ...] = ("--coverage",)) -> Pair:
    flags = ("-g", "-DHARNESS_MARKERS_ONLY", *flags)
    if target in LINUX:
        return instrumented(build(source, target, *flags, "-lm", name="plain"), *options)
    plain = build(source, target, *flags, name="plain")
    link: list[Word] = [tool(target, "g++" if source.suffix == ".cpp" else "gcc"),
                        *compile_flags(target), *flags, plain.with_name(f"{source.stem}.o"),
                        plain.with_name("board.o"), *link_flags(target)]
    return instrumented(plain, *options, "--", *link)


def profile(program: Path, *arguments: Word, status: int = 0) -> Profile:
    """Its `out` is only what the program printed."""
    return profiles.profile("-o", new_path("report.txt"), program, *arguments, status=status)


@dataclass
class Seen:
    """What a profile has of one function; places are from the function's start."""
    calls: int
    ran: list[range]
    unknown: list[range]


def users_functions(seen: Profile) -> dict[tuple[str, str, int], Seen]:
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
    def assert_as_exact(self, pair: Pair, *arguments: Word) -> Profile:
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
