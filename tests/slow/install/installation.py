"""Installs harness, and runs programs as a user who has no rights, no home and no variables."""

import functools
import os
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import Any

from tests.support.paths import BUILD, CACHE_HOME, ROOT, programs_beside
from tests.support.process import Word, transcript
from tests.support.results import Json, named, read_runs

WORK = programs_beside(__file__) / "work.c"
ODD = "déjà vu, 2"
NOBODY = 65534


def setting(name: str, build: Path = BUILD) -> str:
    """A variable of CMake's cache."""
    for line in (build / "CMakeCache.txt").read_text().splitlines():
        if line.startswith(name + ":"):
            return line.partition("=")[2]
    return ""


def run(*command: Word, **options: Any) -> str:
    """Both output streams; bytes that are not UTF-8 are kept as they are in file names."""
    return transcript(*command, errors="surrogateescape", timeout=None, **options)


def scratch(case: type[unittest.TestCase]) -> Path:
    """A folder that anyone may enter, which lasts as long as the class's tests."""
    folder = Path(case.enterClassContext(tempfile.TemporaryDirectory())).resolve()
    folder.chmod(0o755)
    return folder


def install(build: Path, prefix: Path) -> Path:
    """Installs in one place, then moves that to `prefix`, read-only."""
    first = prefix.with_name("first")
    run("cmake", "--install", build, "--prefix", first, umask=0o022)
    first.rename(prefix)
    run("chmod", "-R", "a-w", prefix)
    return prefix


def repository_of_files(folder: Path) -> str:
    """Commits the checkout's files as they are now, with or without its .git. Returns the URL."""
    git: list[Word] = ["git", "--git-dir", folder, "--work-tree", ROOT, "-c", "user.name=test",
                       "-c", "user.email=test@example.invalid", "-c", "core.compression=0"]
    plain = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    run("git", "init", "--bare", "--initial-branch=main", folder, env=plain)
    builds = [cache.parent for cache in ROOT.glob("*/CMakeCache.txt")] + [BUILD]
    (folder / "info").mkdir(exist_ok=True)
    (folder / "info/exclude").write_text("".join(
        f"/{build.relative_to(ROOT)}/\n" for build in builds if build.is_relative_to(ROOT)))
    run(*git, "add", "--all", cwd=ROOT, env=plain)
    run(*git, "commit", "--message", "The files", env=plain)
    return folder.as_uri()


def nops_in(result: Json) -> Any:
    return named(result["regions"], "nops")["counters"]["instructions"]["value"]


@functools.cache
def public_cache() -> "tempfile.TemporaryDirectory[str]":
    """A copy of the emulators that harness setup has built, if any, which every user may read."""
    folder = tempfile.TemporaryDirectory()
    own = Path(CACHE_HOME, "harness/emulators")
    if own.exists():
        shutil.copytree(own, Path(folder.name, "harness/emulators"),
                        ignore=shutil.ignore_patterns("work"))
    run("chmod", "-R", "a+rX", folder.name)
    return folder


class User:
    """Works in `folder`, which gets a copy of work.c, with a TMPDIR beside it."""

    def __init__(self, program: Path, folder: Path, source: str = "work.c", **variables: str):
        self.program = program
        self.folder = folder
        self.source = source
        self.temporary = folder.with_name(folder.name + " tmp")
        self.variables = {"PATH": os.environ["PATH"], "TMPDIR": str(self.temporary),
                          "XDG_CACHE_HOME": public_cache().name, **variables}
        for own in folder, self.temporary:
            own.mkdir()
            own.chmod(0o777)
        shutil.copyfile(WORK, folder / source)
        (folder / source).chmod(0o644)

    def run(self, *command: Word, status: int = 0, **variables: str) -> str:
        drop = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        return run(*command, status=status, cwd=self.folder, env=self.variables | variables, **drop)

    def harness(self, *arguments: Word, status: int = 0) -> str:
        return self.run(self.program, *arguments, status=status)

    def results(self, command: str, *arguments: Word) -> list[Json]:
        """The runs of a command, which stay in COMMAND.json."""
        saved = self.folder / f"{command}.json"
        self.harness(command, "--save", saved, *arguments)
        return read_runs(saved)
