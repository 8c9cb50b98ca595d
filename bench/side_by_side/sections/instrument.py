"""What the probes of `harness instrument` add to a call, beside uftrace and gprof."""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .. import markdown
from ..bench import Bench, Sample
from ..call_tools import OUTPUT_BYTES, UFTRACE_BUILDS, UFTRACE_OPTIONS, CallTools
from ..process import BenchError, Timing
from ..tools import Tool
from ..workloads import Workload

ROUNDS = 1_000_000  # of all threads together
THREADS = (1, 4)
# By the construction of bench/programs/call_tree.c.
CALLS = {"branch": ROUNDS, "twig": 2 * ROUNDS, "leaf": 4 * ROUNDS}
ALL_CALLS = sum(CALLS.values())
COST_GOAL = 0.5
MEMORY_FOLDER = Path("/dev/shm")
ROOM = 100 * ALL_CALLS  # uftrace writes 32 bytes a call, and has its buffers there too


@dataclass(frozen=True)
class Cost:
    """Nanoseconds that a tool adds to a call."""
    cpu: float
    wall: float


def cost_of(samples: list[Sample], plain: list[Sample]) -> Cost:
    def added(clock: Callable[[Timing], float]) -> float:
        probed, bare = (min(clock(sample.timing) for sample in runs) for runs in (samples, plain))
        return (probed - bare) / ALL_CALLS * 1e9

    return Cost(added(lambda timing: timing.cpu), added(lambda timing: timing.wall))


def calls_of(sample: Sample) -> dict[str, int]:
    return {name: sample.counts.get(name, 0) for name in CALLS}


def check_exact(tool: Tool, samples: list[Sample], threads: int) -> None:
    for sample in samples:
        if calls_of(sample) != CALLS:
            raise BenchError(f"{tool.name} counted {calls_of(sample)} on {threads} thread(s), "
                             f"where the program made {CALLS}")


def row_of(tool: Tool, samples: list[Sample], cost: Cost) -> list[str]:
    totals = [sum(calls_of(sample).values()) for sample in samples]
    return [tool.name, f"{cost.cpu:.1f} ns", f"{cost.wall:.1f} ns",
            " to ".join(map(markdown.count, sorted({min(totals), max(totals)}))),
            "yes" if all(calls_of(sample) == CALLS for sample in samples) else "no",
            markdown.count(max(sample.counts[OUTPUT_BYTES] for sample in samples))]


def compare(bench: Bench, makers: CallTools, threads: int) -> list[str]:
    ours = [makers.harness(), makers.harness("--coverage")]
    uftraces = [makers.uftrace(*flags) for flags in UFTRACE_BUILDS]
    tools = [*ours, *uftraces, makers.gprof()]
    workload = Workload(f"call_tree on {threads} thread(s)", [str(ROUNDS // threads), str(threads)])
    plain, *probed = bench.samples([makers.plain(), *tools], workload, bench.repeats)
    samples = dict(zip(tools, probed, strict=True))
    for tool in ours:
        check_exact(tool, samples[tool], threads)

    costs = {tool: cost_of(samples[tool], plain) for tool in tools}
    cpu = costs[ours[0]].cpu / min(costs[tool].cpu for tool in uftraces)
    wall = costs[ours[0]].wall / min(costs[tool].wall for tool in uftraces)
    header = [f"On {threads} thread(s)", "CPU time", "Wall time", "Calls reported", "Exact",
              "Bytes of output"]
    return [markdown.table(header, [row_of(tool, samples[tool], costs[tool]) for tool in tools]),
            f"harness costs {markdown.ratio(cpu)} the CPU time and {markdown.ratio(wall)} the wall "
            "time of the fastest uftrace. "
            + markdown.goal(f"at most {COST_GOAL}x on both clocks", max(cpu, wall) <= COST_GOAL)]


def measure(bench: Bench) -> list[str]:
    in_memory = os.access(MEMORY_FOLDER, os.W_OK) and shutil.disk_usage(MEMORY_FOLDER).free > ROOM
    parent = MEMORY_FOLDER if in_memory else bench.workspace.folder
    paragraphs = [f"The time that each tool adds to one of {markdown.count(ALL_CALLS)} calls, over "
                  "a plain run. Start-up and the writing of its data count; reading them does not. "
                  f"uftrace is `uftrace record {' '.join(UFTRACE_OPTIONS)}`. All write to "
                  f"{MEMORY_FOLDER if in_memory else 'the folder for temporary files'}."]
    with tempfile.TemporaryDirectory(prefix="harness-bench-", dir=parent) as folder:
        makers = CallTools(bench, "call_tree", Path(folder) / "run")
        for threads in THREADS:
            paragraphs += compare(bench, makers, threads)
    return paragraphs
