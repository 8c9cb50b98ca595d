"""A test case with a temporary folder, whose name has a space in it."""

import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class ScratchTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(" scratch"))).resolve()

    def write(self, name: str, text: str) -> Path:
        """Creates the file and its folders. A text that starts with #! becomes a program."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)
        return path
