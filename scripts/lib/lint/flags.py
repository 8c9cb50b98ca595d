"""The compiler flags with which clang-tidy parses a file."""

import json
import re
import shlex
from pathlib import Path

from .project import Project

# A file or folder with one of these words in its name is parsed for that target.
TRIPLES = {
    "x86_64": "x86_64-linux-gnu",
    "aarch64": "aarch64-linux-gnu",
    "armv7": "arm-linux-gnueabihf",
    "riscv64": "riscv64-linux-gnu",
}


def _parsing_flags(command: str) -> list[str]:
    """Drops the compiler, its input and output, and the warnings, which are GCC's to give."""
    flags = []
    words = iter(shlex.split(command)[1:])
    for word in words:
        if word in ("-o", "-c"):
            next(words)
        elif not word.startswith("-W"):
            flags.append(word)
    return flags


class Flags:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        entries = json.loads((project.build / "compile_commands.json").read_text())
        self._compiled = {Path(e["file"]).resolve(): _parsing_flags(e["command"]) for e in entries}

    def of(self, path: Path) -> list[str]:
        """The build's flags, or defaults for a file that CMake does not compile itself."""
        return self._compiled.get(path) or self._defaults(path)

    def _defaults(self, path: Path) -> list[str]:
        language, standard = ("c", "gnu17") if path.suffix in (".c", ".h") else ("c++", "c++20")
        flags = ["-x", language, f"-std={standard}", f"-I{self._root}", "-pthread"]
        name = str(path.relative_to(self._root))
        for target, triple in TRIPLES.items():
            if re.search(rf"(^|[-_/]){target}[-_/.]", name):
                flags.append(f"--target={triple}")
        return flags
