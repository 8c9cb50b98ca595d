"""Runs `harness compare` in a folder of the test's own, and reads what it saved."""

import json
import os
import re
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
HARNESS = os.environ["HARNESS_PROGRAM"]
HOST = os.uname().machine
EXACT_ONLY = ("--backend", "qemu", "--no-models")

Run = dict[str, Any]

EMPTY = "int main(void) { return 0; }\n"

# Prints its arguments, the variable WORD and its input.
ECHO = r"""
#include <stdio.h>
#include <stdlib.h>
int main(int count, char** words) {
  for (int i = 1; i < count; ++i) printf("[%s]", words[i]);
  printf("<%s>", getenv("WORD") ? getenv("WORD") : "");
  for (int letter; (letter = getchar()) != EOF;) putchar(letter);
  return 0;
}
"""

# Becomes two processes, which each add their number to the file argv[1] and never end.
LINGER = r"""
#include <stdio.h>
#include <unistd.h>
int main(int count, char** words) {
  fork();
  FILE* file = fopen(words[count - 1], "a");
  fprintf(file, "%d\n", (int)getpid());
  fclose(file);
  for (;;) pause();
}
"""


@dataclass
class Comparison:
    status: int
    out: str
    err: str
    runs: dict[str, Run]


def fnv1a(data: bytes) -> str:
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}"


def named(items: list[Run], name: str) -> Run:
    [item] = [item for item in items if item["name"] == name]
    return item


def instructions(part: Run) -> int:
    counter = part["counters"]["instructions"]
    assert counter["source"] == "exact", counter
    return int(counter["value"])


def is_running(pid: str) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)


class CompareTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = os.environ | {"TMPDIR": str(self.temporary)}

    def write(self, name: str, text: str) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return name

    def tool(self, *command: str) -> str:
        return subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.PIPE,
                              text=True).stdout

    def compare(self, *arguments: str | Path, status: int = 0, **variables: str) -> Comparison:
        saved = self.folder / "saved.json"
        saved.unlink(missing_ok=True)
        done = subprocess.run([HARNESS, "compare", "--save", saved, *arguments], cwd=self.folder,
                              env=self.environment | variables, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, check=False, timeout=250)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertEqual(list(self.temporary.iterdir()), [])
        runs = json.loads(saved.read_text())["runs"] if saved.exists() else []
        return Comparison(done.returncode, done.stdout, done.stderr,
                          {run["label"]: run for run in runs})

    def assert_printed(self, run: Run, text: str) -> None:
        data = text.encode()
        output = dict(run["output"])
        if re.search(r"\d\.\d", text):  # which may be a time
            self.assertNotEqual(output.pop("checksum_without_times"), fnv1a(data))
        self.assertEqual(output,
                         {"bytes": len(data), "checksum": fnv1a(data), "start": text[:200]})

    def assert_failed(self, run: Run, words: str) -> None:
        self.assertFalse(run["complete"])
        self.assertIn(words, " ".join(run["warnings"]))

    def stop_while_lingering(self, number: int, *arguments: str) -> None:
        """Sends the signal once LINGER runs, and waits for all that it should end."""
        pids = self.folder / f"pids{number}"
        pids.touch()
        command = [HARNESS, "compare", self.write("linger.c", LINGER), *arguments, "--", str(pids)]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment,
                              stdin=subprocess.DEVNULL) as harness:
            try:
                wait_until(lambda: len(pids.read_text().split()) == 2 or harness.poll() is not None,
                           "the program runs")
            finally:
                harness.send_signal(number)
            self.assertEqual(harness.wait(), -number)
        wait_until(lambda: not any(map(is_running, pids.read_text().split())), "it has ended")
        wait_until(lambda: not any(self.temporary.iterdir()), "the folder is gone")
