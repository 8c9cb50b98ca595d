"""Runs one command and times it."""

import hashlib
import os
import shlex
import time
from dataclasses import dataclass
from pathlib import Path

# Debian's own programs, in an environment that is the same for every user.
SYSTEM_PATH = "/usr/bin:/bin"
ENVIRONMENT = {"PATH": SYSTEM_PATH, "LC_ALL": "C", "PERL_HASH_SEED": "0"}
# Only where harness setup has built emulators must harness be told of the user's cache.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
if (CACHE / "harness/emulators").exists():
    ENVIRONMENT["XDG_CACHE_HOME"] = str(CACHE)


class BenchError(Exception):
    """A figure could not be taken, or would not mean what it says."""


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float  # user and system seconds, children included
    output_digest: str


def run(command: list[str], folder: Path, stdin: Path | None = None,
        keep_output: bool = True) -> Timing:
    """The command's output is kept in `folder`. Raises BenchError unless it exits with 0."""
    output, errors = folder / "stdout", folder / "stderr"
    create = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    streams = [(os.POSIX_SPAWN_OPEN, 0, str(stdin or os.devnull), os.O_RDONLY, 0),
               (os.POSIX_SPAWN_OPEN, 1, str(output) if keep_output else os.devnull, create, 0o600),
               (os.POSIX_SPAWN_OPEN, 2, str(errors), create, 0o600)]
    # Truncating the last command's output would be charged to this one.
    output.unlink(missing_ok=True)
    errors.unlink(missing_ok=True)

    started = time.perf_counter()
    pid = os.posix_spawn(command[0], command, ENVIRONMENT, file_actions=streams)
    _, status, usage = os.wait4(pid, 0)
    wall = time.perf_counter() - started

    if code := os.waitstatus_to_exitcode(status):
        said = errors.read_text(errors="replace").strip()
        raise BenchError(f"`{shlex.join(command)}` ended with status {code}: {said[-1000:]}")
    digest = hashlib.sha256(output.read_bytes() if keep_output else b"").hexdigest()
    return Timing(wall, usage.ru_utime + usage.ru_stime, digest)
