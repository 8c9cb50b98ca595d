"""Runs `harness compare` in a folder of the test's own, and reads what it saved."""

import os
import re
import subprocess
from dataclasses import dataclass

from tests.support.case import FolderTest
from tests.support.paths import HARNESS
from tests.support.process import Word, is_running, wait_until
from tests.support.results import Json, read_runs

EXACT_ONLY = ("--backend", "qemu", "--no-models")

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
    runs: dict[str, Json]


def fnv1a(data: bytes) -> str:
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}"


def instructions(part: Json) -> int:
    counter = part["counters"]["instructions"]
    assert counter["source"] == "exact", counter
    return int(counter["value"])


class CompareTest(FolderTest):
    variables: dict[str, str] = {}  # for every comparison of the class

    def setUp(self) -> None:
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = os.environ | self.variables | {"TMPDIR": str(self.temporary)}

    def compare(self, *arguments: Word, status: int = 0, **variables: str) -> Comparison:
        saved = self.folder / "saved.json"
        saved.unlink(missing_ok=True)
        done = self.harness("compare", "--save", saved, *arguments, status=status,
                            env=self.environment | variables)
        self.assertEqual(list(self.temporary.iterdir()), [])
        runs = read_runs(saved) if saved.exists() else []
        return Comparison(done.returncode, done.stdout, done.stderr,
                          {run["label"]: run for run in runs})

    def assert_printed(self, run: Json, text: str) -> None:
        data = text.encode()
        output = dict(run["output"])
        if re.search(r"\d\.\d", text):  # which may be a time
            self.assertNotEqual(output.pop("checksum_without_times"), fnv1a(data))
        self.assertEqual(output,
                         {"bytes": len(data), "checksum": fnv1a(data), "start": text[:200]})

    def assert_failed(self, run: Json, words: str) -> None:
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
