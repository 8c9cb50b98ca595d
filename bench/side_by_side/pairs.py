"""Builds and runs the programs of bench/pairs, and reads what a begin and end pair cost in each."""

import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from urllib.parse import unquote_plus

from .guest import Guest
from .process import ENVIRONMENT, BenchError
from .workspace import C_FLAGS, ROOT, system_program

SOURCES = ROOT / "bench" / "pairs"
BASELINE = "nothing"
# What each program is linked with.
PROGRAMS: dict[str, list[str]] = {
    BASELINE: [],
    "harness": [str(ROOT / "harness" / "harness.c")],
    "papi_read": ["-lpapi"],
    "papi_region": ["-lpapi"],
    "read": [],
}


@dataclass(frozen=True)
class Outcome:
    costs: dict[str, list[float]]  # of one pair in each run, by meter; empty if there is a failure
    failure: str | None = None
    papi_reads_in_user_space: bool = False

    def cost(self, meter: str) -> float:
        """Not the best run: a system call's time swings both ways with the load on a host."""
        return median(self.costs[meter])


def build(folder: Path, compiler: str, *flags: str) -> list[Path]:
    folder.mkdir(exist_ok=True)
    for name, extras in PROGRAMS.items():
        subprocess.run([system_program(compiler), *C_FLAGS, f"-I{ROOT}", *flags, SOURCES / "main.c",
                        SOURCES / f"with_{name}.c", *extras, "-o", folder / name], check=True)
    return [folder / name for name in PROGRAMS]


def _failure(case: str, output: str, status: str) -> str | None:
    """Why a run is no measure of `case`. Both kinds of region carry on when they cannot count."""
    if status != "0":
        said = re.search(r"^failed: (.+)", output, re.MULTILINE)
        return said[1] if said else f"it ended with status {status}: {output.strip()[-300:]}"
    program, _, probe = case.partition(":")
    if program == "harness":
        if reason := re.search(r" reason=(\S+)", output):
            return unquote_plus(reason[1])
        used = re.search(r" probe=(\S+)", output)
        if not used or len(re.findall(r" count region=", output)) != 2:
            return "its records lack the two events"
        if unquote_plus(used[1]) != probe:
            return f"it used the probe {unquote_plus(used[1])}"
    if program == "papi_region":
        counts = re.findall(r'"(perf::[\w-]+)":\s*"(\d+)"', output)
        if len(dict(counts)) != 2 or int(counts[0][1]) == 0:
            return f"its report has no counts of the two events: {output.strip()[-300:]}"
    return None


def _outcome(case: str, runs: list[tuple[str, str]]) -> Outcome:
    if not runs:
        raise BenchError(f"{case} was never run")
    costs: dict[str, list[float]] = {}
    for output, status in runs:
        if failure := _failure(case, output, status):
            return Outcome({}, " ".join(failure.split()))
        for meter, cost in re.findall(r"^cost (\w+) (\S+)", output, re.MULTILINE):
            costs.setdefault(meter, []).append(float(cost))
    return Outcome(costs, None, "fast_counter_read=1" in runs[0][0])


def outcomes(transcript: str, cases: list[str]) -> dict[str, Outcome]:
    """Reads what take-turns printed, and takes the baseline's cost from that of each case."""
    runs = re.findall(r"^case (\S+)\n(.*?)^status (\d+)$", transcript, re.MULTILINE | re.DOTALL)
    found = {case: _outcome(case, [(said, status) for name, said, status in runs if name == case])
             for case in [BASELINE, *cases]}
    baseline = found.pop(BASELINE)
    if baseline.failure:
        raise BenchError(f"the empty loop cannot be measured: {baseline.failure}")
    for outcome in found.values():
        for meter, costs in outcome.costs.items():
            costs[:] = [cost - baseline.cost(meter) for cost in costs]
    return found


def on_host(folder: Path, events: str, rounds: int, cases: list[str]) -> dict[str, Outcome]:
    """The meter is "time", in nanoseconds. `folder` has the programs."""
    command = [str(SOURCES / "take-turns"), str(folder), "time", events, str(rounds), BASELINE]
    return outcomes(subprocess.run([*command, *cases], env=ENVIRONMENT, stdout=subprocess.PIPE,
                                   text=True, errors="replace", check=True).stdout, cases)


def in_guest(folder: Path, rounds: int, cases: list[str]) -> dict[str, Outcome]:
    """The meters are "user" and "all", in instructions."""
    guest = Guest(folder, "libpapi-dev")
    libraries = guest.library_folders()
    # The C library's headers must be the cross compiler's own, so the packages' come last.
    for program in build(guest.image / "pairs", "aarch64-linux-gnu-gcc", "-idirafter",
                         str(guest.packages / "usr" / "include"), f"-L{libraries[0]}",
                         f"-Wl,-rpath-link={':'.join(map(str, libraries))}"):
        guest.add_libraries(program)
    shutil.copy(SOURCES / "take-turns", guest.image / "bin")
    command = ["take-turns", "/pairs", "instructions", "hardware", str(rounds), BASELINE, *cases]
    return outcomes(guest.run(shlex.join(command)), cases)
