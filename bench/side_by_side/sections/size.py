"""`harness size`: its speed beside objdump's, and its memory on a large library."""

import os
import sys
from pathlib import Path

from .. import markdown, process
from ..bench import Bench
from ..workspace import system_program

TRIPLES = ("x86_64-linux-gnu", "aarch64-linux-gnu", "arm-linux-gnueabihf", "riscv64-linux-gnu")
LARGE_LIBRARY = "libLLVM*.so*"
SPEED_GOAL = 5
MEMORY_GOAL = 2


def _library(triple: str, name: str) -> Path:
    for folder in (f"/usr/lib/{triple}", f"/usr/{triple}/lib"):
        if paths := sorted(Path(folder).glob(name)):
            return paths[0]
    raise process.BenchError(f"there is no {name} for {triple}; see scripts/packages/bench.txt")


def _speed(bench: Bench, triple: str) -> list[float]:
    """The best times of harness, of harness by file and of objdump, which take turns."""
    print(f"bench: libc of {triple}", file=sys.stderr, flush=True)
    libc = str(_library(triple, "libc.so.6"))
    commands = [[str(bench.harness), "size", libc, "--format", "csv"],
                [str(bench.harness), "size", libc, "--by", "file"],
                [system_program(f"{triple}-objdump"), "-d", libc]]
    rounds = [[process.run(command, bench.workspace.folder, keep_output=False)
               for command in commands] for _ in range(bench.repeats)]
    return [min(timing.cpu if bench.clock == "cpu" else timing.wall for timing in timings)
            for timings in zip(*rounds)]


def _memory(bench: Bench) -> list[str]:
    library = _library(f"{os.uname().machine}-linux-gnu", LARGE_LIBRARY)
    record = bench.workspace.folder / "peak"
    timing = process.run([system_program("time"), "--format=%M", f"--output={record}",
                          str(bench.harness), "size", str(library)],
                         bench.workspace.folder, keep_output=False)
    peak, size = int(record.read_text()) * 1024, library.stat().st_size
    row = [f"`{library.name}`", f"{size / 1e6:.0f} MB", f"{peak / 1e6:.0f} MB",
           markdown.ratio(peak / size),
           markdown.seconds(timing.cpu if bench.clock == "cpu" else timing.wall)]
    return ["Peak resident size of one run, with the pages of the file that it maps.",
            markdown.table(["Library", "File", "Peak", "Ratio", "Time"], [row]),
            markdown.goal(f"a peak below {MEMORY_GOAL}x the file", peak < MEMORY_GOAL * size)]


def measure(bench: Bench) -> list[str]:
    times = {triple: _speed(bench, triple) for triple in TRIPLES}
    rows = [[triple, markdown.seconds(ours), markdown.seconds(theirs),
             markdown.ratio(theirs / ours), markdown.seconds(by_file)]
            for triple, (ours, by_file, theirs) in times.items()]
    return ["The count of every function of `libc.so.6` as CSV, with the output discarded; best of "
            f"{bench.repeats}. `--by file` also reads the library's DWARF, if that is installed.",
            markdown.table(["libc of", "`harness size`", "`objdump -d`", "Speed-up", "`--by file`"],
                           rows),
            markdown.goal(f"at least {SPEED_GOAL}x as fast as objdump on each",
                          all(theirs >= SPEED_GOAL * ours for ours, _, theirs in times.values())),
            *_memory(bench)]
