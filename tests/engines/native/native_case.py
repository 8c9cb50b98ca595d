"""Runs programs plainly and under the native backend."""

import os
import subprocess
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tests.support.case import skip_file
from tests.support.compiler import build
from tests.support.paths import CACHE_HOME, programs_beside
from tests.support.process import Word, run_binary
from tests.support.results import Result
from tests.support.targets import HOST

PROGRAMS = programs_beside(__file__)
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "TMPDIR": os.environ.get("TMPDIR", "/tmp"),
               "XDG_CACHE_HOME": CACHE_HOME}


def optimised(source: Word, *flags: str) -> Path:
    return build(PROGRAMS / source, HOST, "-O2", *flags, name=Path(source).stem)


def plainly(command: Sequence[Word], stdin: bytes = b"",
            **variables: str) -> subprocess.CompletedProcess[bytes]:
    return run_binary(*command, status=None, input=stdin, env=ENVIRONMENT | variables)


class Counted(Result):
    def __getitem__(self, event: str) -> int:
        return int(self.run["counters"][event]["value"])

    @property
    def bound(self) -> str | None:
        return self.bound_of("counters.instructions")


def measure(command: str, *words: Word, stdin: bytes = b"", **options: Any) -> Counted:
    return Counted.of(command, *words, status=None, input=stdin, env=ENVIRONMENT, **options)


def count(*words: Word, **options: Any) -> Counted:
    return measure("stat", "--backend", "native", *words, **options)


class NativeTest(unittest.TestCase):
    def same_as_plain(self, command: Sequence[Word], *options: str, stdin: bytes = b"") -> Counted:
        """Counts the command, which must print and end as it does by itself."""
        plain = plainly(command, stdin)
        counted = count(*options, "--", *command, stdin=stdin)
        status = plain.returncode if plain.returncode >= 0 else 128 - plain.returncode
        self.assertEqual(counted.status, status, counted.err)
        self.assertEqual(counted.done.stdout, plain.stdout)
        self.assertTrue(counted.err.startswith(plain.stderr.decode()), counted.err)
        return counted

    def assert_exact(self, counted: Counted) -> None:
        self.assertTrue(counted.run["complete"], counted.warnings)
        self.assertIsNone(counted.bound)


def main() -> None:
    if HOST != "x86_64":
        skip_file("the native backend needs an x86-64 CPU")
    unittest.main()
