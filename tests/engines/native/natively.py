"""Runs programs plainly and under the native backend."""

import functools
import json
import os
import platform
import subprocess
import sys
import unittest
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "commands/memory"))
from following import HARNESS, ROOT, Json, new_folder  # noqa: E402

__all__ = ["HARNESS", "ROOT", "Json", "new_folder"]

PROGRAMS = Path(__file__).resolve().parent / "programs"
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "TMPDIR": os.environ.get("TMPDIR", "/tmp"),
               "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")}
Words = Sequence[str | Path]


@functools.cache
def build(source: str | Path, *flags: str) -> Path:
    program = new_folder() / Path(source).stem
    driver = "g++" if str(source).endswith(".cpp") else "gcc"
    subprocess.run([driver, "-O2", "-pthread", f"-I{ROOT}", PROGRAMS / source, *flags, "-o",
                    program], check=True)
    return program


def run(command: Words, stdin: bytes = b"",
        **variables: str) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(command, input=stdin, capture_output=True, check=False, timeout=200,
                          env=ENVIRONMENT | variables)


@dataclass
class Counted:
    status: int
    out: bytes
    err: str
    run: Json

    def __getitem__(self, event: str) -> int:
        return int(self.run["counters"][event]["value"])

    @property
    def warnings(self) -> str:
        return "\n".join(self.run["warnings"])

    @property
    def bound(self) -> str | None:
        bound: str | None = self.run.get("bounds", {}).get("counters.instructions")
        return bound


def harness(*words: str | Path, stdin: bytes = b"", launcher: Words = (),
            **variables: str) -> Counted:
    saved = new_folder() / "result.json"
    done = run([*launcher, HARNESS, words[0], "--save", saved, *words[1:]], stdin, **variables)
    result = json.loads(saved.read_text())["runs"][0] if saved.exists() else {}
    return Counted(done.returncode, done.stdout, done.stderr.decode(), result)


def count(*words: str | Path, stdin: bytes = b"", **variables: str) -> Counted:
    return harness("stat", "--backend", "native", *words, stdin=stdin, **variables)


class NativeTest(unittest.TestCase):
    def same_as_plain(self, command: Words, *options: str, stdin: bytes = b"") -> Counted:
        """Counts the command, which must print and end as it does by itself."""
        plain = run(command, stdin)
        counted = count(*options, "--", *command, stdin=stdin)
        status = plain.returncode if plain.returncode >= 0 else 128 - plain.returncode
        self.assertEqual(counted.status, status, counted.err)
        self.assertEqual(counted.out, plain.stdout)
        self.assertTrue(counted.err.startswith(plain.stderr.decode()), counted.err)
        return counted

    def assert_exact(self, counted: Counted) -> None:
        self.assertTrue(counted.run["complete"], counted.warnings)
        self.assertIsNone(counted.bound)


def main() -> None:
    if platform.machine() != "x86_64":
        print("skipped: the native backend needs an x86-64 CPU")
        sys.exit(77)
    unittest.main()
