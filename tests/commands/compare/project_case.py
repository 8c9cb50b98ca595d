"""Small projects whose one region is a known number of `nop` instructions."""

from pathlib import Path

from tests.commands.compare.compare_case import CompareTest, Comparison, instructions
from tests.support.paths import CACHE_HOME
from tests.support.process import Word
from tests.support.results import Json, named, read_runs

QUICK = ("--no-models", "--no-memory", "-r0")
HEAD = "cmake_minimum_required(VERSION 3.19)\nproject(sample C)\n"
PROGRAM = "add_executable(bench main.c)\n"

# It needs COUNT. Without optimisation, the region is 1,000 instructions longer.
NOPS = r"""
#include <harness/harness.h>
#define QUOTE(tokens) #tokens
#define TEXT(tokens) QUOTE(tokens)
#ifdef __OPTIMIZE__
#define EXTRA "0"
#else
#define EXTRA "1000"
#endif
int main(void) {
  HARNESS_BEGIN("nops");
  __asm__ __volatile__(".rept (" TEXT(COUNT) ") + " EXTRA "\n nop\n .endr");
  HARNESS_END("nops");
  return 0;
}
"""


def nops_in(run: Json) -> int:
    return instructions(named(run["regions"], "nops"))


class ProjectTest(CompareTest):
    def setUp(self) -> None:
        super().setUp()
        self.cache = self.folder / "cache/harness/projects"
        self.environment["XDG_CACHE_HOME"] = self.new_cache("cache")

    def new_cache(self, name: str) -> str:
        """A value for XDG_CACHE_HOME that has no builds, but the user's emulators."""
        (self.folder / name / "harness").mkdir(parents=True)
        (self.folder / name / "harness/emulators").symlink_to(f"{CACHE_HOME}/harness/emulators")
        return str(self.folder / name)

    def project(self, lists: str, count: int = 10, name: str = "p") -> str:
        """A CMake project whose main.c takes its count from count.h."""
        self.write(f"{name}/CMakeLists.txt", HEAD + lists)
        self.write(f"{name}/main.c", '#include "count.h"\n' + NOPS)
        self.set_count(count, name)
        return name

    def set_count(self, count: int, name: str = "p") -> None:
        self.write(f"{name}/count.h", f"#ifndef COUNT\n#define COUNT {count}\n#endif\n")

    def measure(self, *arguments: Word, status: int = 0, **variables: str) -> Comparison:
        return self.compare(*QUICK, *arguments, status=status, **variables)

    def nops(self, *arguments: Word, **variables: str) -> list[int]:
        self.measure(*arguments, **variables)
        return [nops_in(run) for run in read_runs(self.folder / "saved.json")]

    def failure(self, *arguments: Word) -> str:
        """The line of the last run, which must fail."""
        [line] = list(self.measure(*arguments, status=2).runs.values())[-1]["warnings"]
        return str(line)

    def ages(self, folder: Path, pattern: str = "*") -> dict[Path, int]:
        return {path: path.lstat().st_mtime_ns for path in folder.rglob(pattern)}
