"""The tools that count a program's calls on the real processor, each with the build that it needs.

A tool's prefix ends with its own build, so a workload gives only the arguments.
"""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import process
from .bench import Bench
from .tools import Counts, Tool
from .workspace import system_program

UFTRACE_BUILDS = (("-pg",), ("-pg", "-mfentry"), ("-finstrument-functions",))
# With buffers larger than the usual 128 kB, uftrace is faster.
UFTRACE_OPTIONS = ("--no-libcall", "--no-event", "--buffer=4M")
OUTPUT_BYTES = "bytes of output"  # beside the calls of each function, in a tool's counts


@dataclass(frozen=True)
class CallTools:
    bench: Bench
    program: str  # its name in bench/programs
    data: Path  # the folder in which it runs, which is made anew for each run

    def plain(self) -> Tool:
        return self._tool("plain", [self._build()], dict)

    def harness(self, *options: str) -> Tool:
        harness = str(self.bench.harness)
        probed = f"{self._build()}.probed{''.join(options)}"
        self._output(harness, "instrument", self._build(), "-o", probed, *options)

        def read_calls() -> Counts:
            result = self.data / "result.json"
            self._output(harness, "collect", str(self.data / "calls"), "--elf", probed,
                         "--save", str(result))
            [run] = json.loads(result.read_text())["runs"]
            if not run["complete"]:
                raise process.BenchError(f"harness lost some calls: {run['warnings']}")
            return {function["name"]: function["calls"] for function in run["functions"]}

        return self._tool(" ".join(["harness", *(f"`{option}`" for option in options)]),
                          ["HARNESS_OUTPUT=calls", probed], read_calls)

    def uftrace(self, *flags: str) -> Tool:
        uftrace = system_program("uftrace")
        data = f"--data={self.data / 'trace'}"

        def read_calls() -> Counts:
            text = self._output(uftrace, "report", data, "--no-pager", "--output-fields=call")
            return _calls_in(text, r"^ *(\d+) +(\w+)$")

        return self._tool(f"uftrace, `{' '.join(flags)}`",
                          [uftrace, "record", data, *UFTRACE_OPTIONS, self._build(*flags)],
                          read_calls)

    def gprof(self) -> Tool:
        program = self._build("-pg")

        def read_calls() -> Counts:
            text = self._output(system_program("gprof"), "--brief", "--flat-profile", program,
                                str(self.data / "gmon.out"))
            return _calls_in(text, r"^(?: *[\d.]+){3} +(\d+)(?: +[\d.]+){2} +(\w+)$")

        return self._tool("gprof, `-pg`", [program], read_calls)

    def _build(self, *flags: str) -> str:
        return self.bench.workspace.program(self.program, *flags)

    def _output(self, *command: str) -> str:
        folder = self.bench.workspace.folder
        process.run(list(command), folder)
        return (folder / "stdout").read_text()

    def _tool(self, name: str, command: list[str], read_calls: Callable[[], Counts]) -> Tool:
        def prefix(_report: Path) -> list[str]:
            self.data.mkdir()
            return [system_program("env"), f"--chdir={self.data}", *command]

        def read_counts(_report: Path) -> Counts:
            size = sum(path.stat().st_size for path in self.data.rglob("*") if path.is_file())
            counts = {**read_calls(), OUTPUT_BYTES: size}
            shutil.rmtree(self.data)
            return counts

        return Tool(name, prefix, read_counts)


def _calls_in(report: str, row: str) -> Counts:
    """`row` matches a function's calls and then its name."""
    if calls := {name: int(count) for count, name in re.findall(row, report, re.MULTILINE)}:
        return calls
    raise process.BenchError(f"no calls in this report: {report[:1000]}")
