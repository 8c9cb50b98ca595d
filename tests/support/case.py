"""Base classes for tests that work in a folder of their own."""

import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, NoReturn

from tests.support.paths import SCRATCH, write_file
from tests.support.process import Done, Word, harness, output


def skip_file(reason: str) -> NoReturn:
    """Ends a test file with the status that ctest shows as skipped."""
    print(f"skipped: {reason}")
    sys.exit(77)


def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(dir=SCRATCH)


class SharedFolderTest(unittest.TestCase):
    """The tests of a class share one folder, which `setUpClass` can fill."""

    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(_temporary_folder()))

    @classmethod
    def write(cls, name: str, content: str | bytes) -> str:
        """Returns the name, for use in a command line."""
        write_file(cls.folder / name, content)
        return name

    @classmethod
    def tool(cls, *command: Word, cwd: str = ".", **options: Any) -> str:
        """The output of a command that must succeed."""
        return output(*command, cwd=cls.folder / cwd, **options)

    @classmethod
    def harness(cls, *arguments: Word, **options: Any) -> Done:
        return harness(*arguments, cwd=cls.folder, **options)


class FolderTest(SharedFolderTest):
    """Each test starts in an empty folder."""

    def setUp(self) -> None:
        type(self).folder = Path(self.enterContext(_temporary_folder()))


class ScriptTest(unittest.TestCase):
    """For tests that put stand-ins in place of the system's tools."""

    folder_suffix = " scratch"  # scripts must cope with the space

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(self.folder_suffix, dir=SCRATCH)
        self.folder = Path(self.enterContext(folder))

    def write(self, name: str, text: str) -> Path:
        """Replaces a link rather than its target. A text that starts with #! is made executable."""
        (self.folder / name).unlink(missing_ok=True)
        path = write_file(self.folder / name, text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)
        return path
