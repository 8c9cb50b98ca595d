"""Checks C and C++ (clang-format, clang-tidy), shell (shellcheck) and Python (flake8, mypy)."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .project import Project, is_c_family, is_python, is_shell
from .tidy import Tidy
from .tools import clang_tool


@dataclass(frozen=True)
class Check:
    name: str
    applies_to: Callable[[Path], bool]
    passes: Callable[[list[Path]], bool]


def run_tool(project: Project, command: list[str], files: list[Path]) -> bool:
    names = [str(path.relative_to(project.root)) for path in files]
    return subprocess.run([*command, *names], cwd=project.root, check=False).returncode == 0


def run_mypy(project: Project, files: list[Path]) -> bool:
    # Types are checked in the source alone.
    files = [path for path in files if not path.is_relative_to(project.root / "tests")]
    # A script without a suffix is a module named __main__, of which mypy takes one at a time.
    modules = [path for path in files if path.suffix == ".py"]
    batches = [modules, *([path] for path in files if path not in modules)]
    command = ["env", "MYPYPATH=scripts/lib:bench", "mypy", "--strict", "--no-error-summary",
               "--explicit-package-bases",
               f"--cache-dir={project.build / 'mypy'}"]
    return all([run_tool(project, command, batch) for batch in batches if batch])


def checks(project: Project, fix: bool) -> list[Check]:
    def tool(*command: str) -> Callable[[list[Path]], bool]:
        return partial(run_tool, project, list(command))

    format_options = ["-i"] if fix else ["--dry-run", "--Werror"]
    return [
        Check("clang-format", is_c_family, tool(clang_tool("format"), *format_options)),
        Check("shellcheck", is_shell, tool("shellcheck", "--external-sources", "--format=gcc")),
        Check("flake8", is_python, tool("flake8", "--max-line-length=100")),
        Check("mypy", is_python, partial(run_mypy, project)),
        Check("clang-tidy", is_c_family, lambda files: Tidy(project).check(files)),
    ]


def select_files(project: Project, names: list[Path]) -> list[Path]:
    everything = project.files()
    selected: set[Path] = set()
    for name in names:
        matches = {path for path in everything if path.is_relative_to(name.resolve())}
        if not matches:
            sys.exit(f"lint: {name} is not a file or folder of the project")
        selected |= matches
    return sorted(selected) if names else everything


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/lint", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE",
                        help="check only these files or folders")
    parser.add_argument("--fix", action="store_true",
                        help="format C and C++ files in place, then run the other checks")
    for folder in ("--root", "--build", "--cache"):
        parser.add_argument(folder, type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()

    project = Project(options.root.resolve(), options.build.resolve(), options.cache)
    files = select_files(project, options.files)
    failed = []
    for check in checks(project, options.fix):
        if matching := [path for path in files if check.applies_to(path)]:
            print(f"{check.name}: {len(matching)} file(s)", flush=True)
            if not check.passes(matching):
                failed.append(check.name)
    if failed:
        print(f"lint: failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"lint: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
