"""Runs clang-tidy over many files at once, except those that passed as they are."""

import json
import os
import re
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .cache import PassCache
from .flags import Flags
from .project import SOURCE_SUFFIXES, Project
from .tools import clang_tool

CLANG_TIDY = clang_tool("tidy")

EXTRA_FLAGS = [
    "-H",  # lists the included files on standard error, for the cache
    "-w",
    # Most of the time goes into library templates that the file never instantiates.
    "-fdelayed-template-parsing",
    # The analyzer's default of 225,000 nodes a function doubles the time of a run.
    "-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000",
]

# Most of the time goes into library headers, so sources that the build joins are checked as one.
# The analyzer follows paths in included sources only if their includer has such a name.
JOINED = "UnifiedSource.cpp"

INCLUDED_FILE = re.compile(r"^\.+ (.+)\n", re.MULTILINE)
# clang-tidy only mentions a configuration or flags that it cannot use, and exits with 0.
BAD_SET_UP = re.compile("Error parsing|Running without flags")
FINDING_START = re.compile(r"^(?=\S.*: error: )", re.MULTILINE)
WARNING_COUNT = re.compile(r"^\d+ warnings? generated\.\n", re.MULTILINE)


@dataclass(frozen=True)
class Verdict:
    passed: bool
    cached: bool
    inputs: set[Path]


class Tidy:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._flags = Flags(project)
        self._cache = PassCache(project)
        self._reported: set[str] = set()
        self._report_lock = threading.Lock()
        version = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
        self._version = re.sub(r"Host CPU:.*", "", version)

    def check(self, files: list[Path]) -> bool:
        """A header is checked through the sources that include it, or alone if none does."""
        sources = [path for path in files if path.suffix in SOURCE_SUFFIXES]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            verdicts = list(pool.map(self._check_batch, self._flags.batches(sources)))
            covered = {path for verdict in verdicts for path in verdict.inputs}
            verdicts += pool.map(self._check_batch, [[p] for p in files if p not in covered])
        self._cache.drop_unused()
        cached = sum(verdict.cached for verdict in verdicts)
        print(f"clang-tidy: {len(verdicts) - cached} checked, {cached} unchanged", flush=True)
        return all(verdict.passed for verdict in verdicts)

    def _command(self, batch: list[Path]) -> list[str]:
        path = batch[0]
        command = [CLANG_TIDY, "--quiet"]
        if path.is_relative_to(self._project.root / "tests"):
            # Every assertion doubles the paths, and test programs fault on purpose.
            command.append("--checks=-clang-analyzer-*")
        main = path if len(batch) == 1 else path.with_name(JOINED)
        return [*command, str(main), "--", *self._flags.of(path), *EXTRA_FLAGS]

    def _run(self, command: list[str], batch: list[Path]) -> "subprocess.CompletedProcess[str]":
        """The joined file seems to lie beside its sources, so that their configuration applies."""
        with tempfile.TemporaryDirectory() as folder:
            joined, overlay = Path(folder, JOINED), Path(folder, "overlay.json")
            joined.write_text("".join(f'#include "{path}"  // NOLINT\n' for path in batch))
            overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [
                {"type": "file", "name": str(batch[0].with_name(JOINED)),
                 "external-contents": str(joined)}]}))
            options = [f"--vfsoverlay={overlay}"] if len(batch) > 1 else []
            return subprocess.run([command[0], *options, *command[1:]], cwd=self._project.build,
                                  capture_output=True, text=True, errors="replace", check=False)

    def _configurations(self, path: Path) -> list[Path]:
        """Every place where a .clang-tidy would apply to the file, whether or not one is there."""
        return [folder / ".clang-tidy" for folder in path.parents
                if folder.is_relative_to(self._project.root)]

    def _report(self, output: str) -> None:
        """A finding in a header is printed once, however many sources include the header."""
        with self._report_lock:
            for finding in FINDING_START.split(output):
                if finding not in self._reported:
                    self._reported.add(finding)
                    print(finding, end="", flush=True)

    def _check_batch(self, batch: list[Path]) -> Verdict:
        command = self._command(batch)
        settings = [self._version, *map(str, batch), *map(self._cache.digest, batch), *command]
        if inputs := self._cache.inputs_if_passed(settings):
            return Verdict(passed=True, cached=True, inputs=inputs)

        run = self._run(command, batch)
        included = {(self._project.build / name).resolve()
                    for name in INCLUDED_FILE.findall(run.stderr)}
        inputs = {*batch, *included, *self._configurations(batch[0])}
        complaints = WARNING_COUNT.sub("", INCLUDED_FILE.sub("", run.stderr))
        passed = run.returncode == 0 and not BAD_SET_UP.search(complaints)
        if passed:
            self._cache.record_pass(settings, inputs)
        else:
            self._report(run.stdout + complaints)
            name = batch[0].relative_to(self._project.root)
            self._report(f"clang-tidy: {name}{' with others' * (len(batch) > 1)} failed\n")
        return Verdict(passed=passed, cached=False, inputs=inputs)
