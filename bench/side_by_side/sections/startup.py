"""The fixed cost of a run, beside perf's."""

from statistics import median

from .. import markdown, tools, workloads
from ..bench import Bench
from ..workspace import system_program

RUNS_PER_REPEAT = 30


def _stat(name: str, program: str, *options: str) -> tools.Tool:
    return tools.Tool(f"{name} stat {' '.join(options)} true",
                      lambda report: [program, "stat", *options])


def measure(bench: Bench) -> list[str]:
    contenders = [
        _stat("harness", str(bench.harness), "-e", "task-clock"),
        _stat("perf", system_program("perf"), "-e", "task-clock"),
        _stat("harness", str(bench.harness), "--backend", "qemu", "-e", "instructions"),
        tools.Tool("true", lambda report: []),
    ]
    runs = RUNS_PER_REPEAT * bench.repeats
    times = [[sample.seconds for sample in samples]
             for samples in bench.samples(contenders, workloads.debian("true"), runs)]
    rows = [[f"`{tool.name}`", f"{median(seconds) * 1e3:.2f} ms", f"{min(seconds) * 1e3:.2f} ms"]
            for tool, seconds in zip(contenders, times)]
    return [f"{runs} interleaved runs of each command.",
            markdown.table(["Command", "Median", "Best"], rows),
            markdown.goal("a lower median than perf's", median(times[0]) < median(times[1]))]
