"""The manual's script for git bisect run, under a real git bisect."""

import os
import unittest
from pathlib import Path

from tests.commands.manual.pages import blocks
from tests.support.case import FolderTest
from tests.support.histories import GIT_VARIABLES, KERNEL, Repository, cost
from tests.support.paths import HARNESS, ROOT
from tests.support.process import transcript

[SCRIPT] = [block.text for block in blocks((ROOT / "docs/ci.md").read_text())
            if block.text.startswith("#!/bin/sh")]
BROKEN = "#error broken\n"


class Bisect(FolderTest):
    def bisect(self, headers: list[str], script: str = SCRIPT) -> str:
        """Makes a commit of each header, and returns what git says."""
        self.repository = Repository(self.folder / "repository")
        self.hashes = [self.repository.commit("Change", {"kernel.cpp": KERNEL, "cost.h": header})
                       for header in headers]
        self.repository.git("tag", "v1", self.hashes[0])
        self.repository.git("bisect", "start", "HEAD", "v1")
        return transcript("git", "bisect", "run", "sh", "../" + self.write("cost.sh", script),
                          cwd=self.repository.top, status=None, **GIT_VARIABLES,
                          PATH=f"{Path(HARNESS).parent}:{os.environ['PATH']}",
                          XDG_CACHE_HOME=self.folder / "cache")

    def verdicts(self) -> dict[int, str]:
        lines = [line.split() for line in self.repository.git("bisect", "log").splitlines()]
        return {self.hashes.index(words[3]): words[2] for words in lines
                if words[:2] == ["git", "bisect"] and words[2] != "start"}

    def test_a_broken_commit_after_the_culprit_is_skipped(self) -> None:
        said = self.bisect([cost(100), cost(200), BROKEN, cost(200), cost(200)])
        self.assertIn(f"{self.hashes[1]} is the first bad commit", said)
        self.assertEqual(self.verdicts()[2], "skip")

    def test_a_broken_commit_before_the_culprit_stays_a_suspect(self) -> None:
        said = self.bisect([cost(100), cost(100), BROKEN, cost(200)])
        self.assertEqual(self.verdicts(), {1: "good", 2: "skip"})
        suspects = said[said.index("could be any of"):]
        self.assertEqual([commit in suspects for commit in self.hashes], [False, False, True, True])

    def test_a_mistake_in_the_command_ends_the_search(self) -> None:
        for right, wrong in (("--limit", "--limt"), ("instructions=", "instructoins=")):
            with self.subTest(wrong=wrong):
                self.setUp()
                said = self.bisect([cost(100), cost(100), cost(200)], SCRIPT.replace(right, wrong))
                self.assertIn("did you mean", said)
                self.assertEqual(self.verdicts(), {})


if __name__ == "__main__":
    unittest.main()
