"""Runs harness and other programs, and waits for what they do."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tests.support.paths import HARNESS, SCRATCH

Word = str | Path
Done = subprocess.CompletedProcess[str]

# A developer's own settings for the region runtime must not reach the programs under test.
_RUNTIME_SETTINGS = {"HARNESS_EVENTS", "HARNESS_OUTPUT", "HARNESS_PROBE"}


def _readable(stream: str | bytes | None) -> str:
    text = stream.decode(errors="replace") if isinstance(stream, bytes) else stream or ""
    return text[-4000:]


def _run(command: tuple[Word, ...], status: int | None,
         options: dict[str, Any]) -> subprocess.CompletedProcess[Any]:
    variables = {name: str(options.pop(name)) for name in list(options) if name.isupper()}
    inherited = {name: text for name, text in os.environ.items() if name not in _RUNTIME_SETTINGS}
    environment = options.pop("env", inherited) | variables
    defaults: dict[str, Any] = {"cwd": SCRATCH, "timeout": 250, "stdout": subprocess.PIPE,
                                "stderr": subprocess.PIPE}
    if "input" not in options:
        defaults["stdin"] = subprocess.DEVNULL
    done = subprocess.run(command, env=environment, check=False, **(defaults | options))
    assert status in (None, done.returncode), (
        f"{' '.join(map(str, command))}\nended with status {done.returncode}, not {status}:\n"
        f"{_readable(done.stdout)}{_readable(done.stderr)}")
    return done


def run(*command: Word, status: int | None = 0, **options: Any) -> Done:
    """Runs a command, which must end with `status` unless that is None.

    Keywords in capitals are added to its environment, and the others go to subprocess.run. By
    default it runs in the scratch folder, reads nothing, and has its output captured as UTF-8.
    """
    return _run(command, status, {"encoding": "utf-8"} | options)


def run_binary(*command: Word, status: int | None = 0,
               **options: Any) -> subprocess.CompletedProcess[bytes]:
    """Like `run`, with bytes for input and output."""
    return _run(command, status, options)


def output(*command: Word, **options: Any) -> str:
    """The command's standard output."""
    return run(*command, **options).stdout


def transcript(*command: Word, **options: Any) -> str:
    """The command's standard output and standard error, in the order of writing."""
    return output(*command, stderr=subprocess.STDOUT, **options)


def harness(*arguments: Word, **options: Any) -> Done:
    return run(HARNESS, *arguments, **options)


def is_running(pid: str) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


def eventually(holds: Callable[[], bool], seconds: float = 120) -> bool:
    """Polls the condition, and says whether it came to hold in time."""
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def wait_until(holds: Callable[[], bool], what: str) -> None:
    assert eventually(holds), f"gave up waiting until {what}"
