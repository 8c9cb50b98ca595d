"""Git repositories that a test makes, and made-up results of commits."""

import hashlib
from pathlib import Path

from tests.support.paths import write_file
from tests.support.process import Word, output
from tests.support.results import Json

# No configuration of the developer's reaches git.
GIT_VARIABLES = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1",
                 "GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com",
                 "GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com"}

# The region `work` has COST more instructions than it would have with a COST of 0.
KERNEL = """
#include <harness/harness.h>
#include "cost.h"
int main(void) {
  HARNESS_BEGIN("work");
  __asm__ volatile(".rept " COST "\\nnop\\n.endr");
  HARNESS_END("work");
  return 0;
}
"""


def cost(instructions: int) -> str:
    """A cost.h for KERNEL."""
    return f'#define COST "{instructions}"\n'


class Repository:
    def __init__(self, top: Path):
        self.top = top
        top.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments: Word, **options: object) -> str:
        return output("git", "-c", "protocol.file.allow=always", *arguments, cwd=self.top,
                      **GIT_VARIABLES, **options).strip()

    def commit(self, subject: str, files: dict[str, str], **options: object) -> str:
        """Commits everything, and returns the hash."""
        for name, text in files.items():
            write_file(self.top / name, text)
        self.git("add", "--all")
        self.git("commit", "-q", "--allow-empty", "-m", subject, **options)
        return self.git("rev-parse", "HEAD")


def hash_of(number: int) -> str:
    return hashlib.sha1(str(number).encode()).hexdigest()


def run_of_commit(number: int, costs: dict[str, int], **more: object) -> Json:
    """The run of the commit of that number, with regions of these instructions."""
    def counters(value: int) -> Json:
        return {"instructions": {"value": value, "source": "exact"}}

    return {"label": "x86_64 -O2", "target": "x86_64", "backend": "qemu", "exit_status": 0,
            "complete": True, "counters": counters(1_000_000),
            "regions": [{"name": name, "calls": 1, "counters": counters(value)}
                        for name, value in costs.items()],
            "commit": {"hash": hash_of(number), "parent": hash_of(number - 1), "dirty": False,
                       "subject": f"Change {number}", "date": f"{2000 + number}-01-01T00:00:00Z"},
            **more}


def failed_commit(number: int) -> Json:
    return run_of_commit(number, {}, counters={}, complete=False, exit_status=None,
                         warnings=["k.c did not compile"])
