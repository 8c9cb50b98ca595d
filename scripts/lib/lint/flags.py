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

# These words mark a file as firmware; "armv7" and "firmware" only in the name of a folder.
FIRMWARE_WORDS = r"bare|boards|armv8|cortex[-_][am]\d*|(armv7|firmware)(?=.*/)"

NEWLIB = "/usr/include/newlib"
PICOLIBC = "/usr/lib/picolibc/aarch64-linux-gnu/include"
ARM = ["--target=arm-none-eabi", "-mfloat-abi=hard"]

# Firmware is parsed for the first core whose words are in its path, and else for a Cortex-M4.
CORES = {
    "aarch64|armv8|cortex[-_]a53": ["--target=aarch64-none-elf", "-mcpu=cortex-a53"],
    r"armv7|cortex[-_]a\d*|zynq": [*ARM, "-mcpu=cortex-a9"],
    "cortex[-_]m0": ["--target=arm-none-eabi", "-mcpu=cortex-m0"],
    "cortex[-_]m55": [*ARM, "-mcpu=cortex-m55"],
}
DEFAULT_CORE = [*ARM, "-mcpu=cortex-m4"]


def _has_word(name: str, words: str) -> bool:
    return re.search(rf"(^|[-_/])({words})[-_/.]", name) is not None


def _is_firmware(path: Path, name: str) -> bool:
    """Tests on the host have such words in the names of their .hpp files, too."""
    return (_has_word(name, FIRMWARE_WORDS) and path.suffix != ".hpp"
            and b"#include <linux/" not in path.read_bytes())


def _firmware_flags(name: str, language: str) -> list[str]:
    core = next((flags for words, flags in CORES.items() if _has_word(name, words)), DEFAULT_CORE)
    folders = [Path(PICOLIBC if "aarch64" in core[0] else NEWLIB)]
    if language == "c++":
        for version in folders[0].glob("c++/*"):
            folders = [version, version / "arm-none-eabi", *folders]
    return [*core, "-nostdlibinc", *(f"-isystem{folder}" for folder in folders)]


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


def _sources_in(unit: Path) -> list[Path]:
    """The file itself, or those that CMake has joined in it."""
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(name) for name in re.findall(r'^#include "(.+)"', unit.read_text(), re.MULTILINE)]


class Flags:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        entries = json.loads((project.build / "compile_commands.json").read_text())
        self._compiled: dict[Path, list[str]] = {}
        self._units: dict[Path, Path] = {}
        for entry in entries:
            unit = Path(entry["file"])
            for source in (path.resolve() for path in _sources_in(unit)):
                self._compiled[source] = _parsing_flags(entry["command"])
                self._units[source] = unit

    def batches(self, sources: list[Path]) -> list[list[Path]]:
        """The sources, with those that the build compiles as one unit together, largest first."""
        batches: dict[Path, list[Path]] = {}
        for source in sources:
            batches.setdefault(self._units.get(source, source), []).append(source)
        return sorted(batches.values(), key=len, reverse=True)

    def of(self, path: Path) -> list[str]:
        """The build's flags, or defaults for a file that CMake does not compile itself."""
        return self._compiled.get(path) or self._defaults(path)

    def _defaults(self, path: Path) -> list[str]:
        language, standard = ("c", "gnu17") if path.suffix in (".c", ".h") else ("c++", "c++20")
        flags = ["-x", language, f"-std={standard}", f"-I{self._root}"]
        name = str(path.relative_to(self._root))
        if _is_firmware(path, name):
            return flags + _firmware_flags(name, language)
        flags.append("-pthread")
        for target, triple in TRIPLES.items():
            if _has_word(name, target):
                flags.append(f"--target={triple}")
        return flags
