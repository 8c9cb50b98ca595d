"""The files of the checkout, by language."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

SOURCE_SUFFIXES = (".c", ".cpp")
HEADER_SUFFIXES = (".h", ".hpp")


@dataclass(frozen=True)
class Project:
    root: Path
    build: Path
    cache: Path

    def files(self) -> list[Path]:
        """Every file that git tracks or would offer to."""
        listing = subprocess.run(
            ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"],
            cwd=self.root, stdout=subprocess.PIPE, text=True, check=True).stdout
        paths = {self.root / name for name in listing.split("\0") if name}
        return sorted(p for p in paths if p.is_file() and not p.is_relative_to(self.build))

    def portable(self, text: str) -> str:
        """The text without the locations of this checkout and its build folder."""
        return text.replace(str(self.build), "<build>").replace(str(self.root), "<root>")

    def local(self, text: str) -> str:
        """The inverse of `portable`."""
        return text.replace("<build>", str(self.build)).replace("<root>", str(self.root))


def _interpreter_line(path: Path) -> bytes:
    with path.open("rb") as file:
        line = file.readline(200).strip()
    return line if line.startswith(b"#!") else b""


def is_c_family(path: Path) -> bool:
    return path.suffix in SOURCE_SUFFIXES + HEADER_SUFFIXES


def is_shell(path: Path) -> bool:
    return path.suffix == ".sh" or _interpreter_line(path).endswith(b"sh")


def is_python(path: Path) -> bool:
    return path.suffix == ".py" or b"python" in _interpreter_line(path)
