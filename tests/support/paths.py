"""Where the checkout and the built program are, and scratch files that last for one process."""

import os
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
KERNEL_SOURCES = ROOT / "bench/kernels"
RUNTIME = ROOT / "harness/harness.c"
HARNESS = os.path.realpath(os.environ.get("HARNESS_PROGRAM", ROOT / "build/bin/harness"))
BUILD = Path(HARNESS).parents[1]
# The emulators that `harness setup` has built are below it.
CACHE_HOME = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name).resolve()


def programs_beside(test: str) -> Path:
    """The folder of sources that goes with a test, given the test's `__file__`."""
    return Path(test).resolve().with_name("programs")


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH))


def new_path(name: str) -> Path:
    """A path in a new, empty folder."""
    return new_folder() / name


def write_file(path: Path, content: str | bytes) -> Path:
    """Creates the file and its folders. Text is written as UTF-8, with its line ends unchanged."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def new_file(name: str, content: str | bytes) -> Path:
    return write_file(new_path(name), content)
