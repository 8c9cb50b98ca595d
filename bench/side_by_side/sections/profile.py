"""The time and memory that a whole profile takes, beside Callgrind."""

from statistics import geometric_mean

from .. import markdown, tools, workloads
from ..bench import Bench
from .memory import LENGTHS, TOLERANCE, peak_of

SPEED_GOAL = 8.0


def measure(bench: Bench) -> list[str]:
    profiler = tools.harness_profile(bench.harness)
    rows = []
    ratios = []
    for program in workloads.integer_set(bench.workspace):
        plain, ours, theirs = bench.best([tools.plain(), profiler, tools.callgrind()], program)
        ratios.append(theirs.seconds / ours.seconds)
        rows.append([program.name, *(markdown.times(s.timing) for s in (plain, ours, theirs)),
                     markdown.ratio(ratios[-1])])
    rows.append(["Geometric mean", "", "", "", markdown.ratio(geometric_mean(ratios))])

    programs = [workloads.own(bench.workspace, "queens", 11, rounds) for rounds in LENGTHS]
    instructions, peaks = zip(*(peak_of(bench, profiler, program) for program in programs))
    return ["`harness profile --save`, with its report, beside `valgrind --tool=callgrind`, which "
            "makes none. Each program printed the same in every run. CPU time is in brackets.",
            markdown.table(["Program", "Plain", "harness", "Callgrind", "Callgrind / harness"],
                           rows),
            markdown.goal(f"at least {SPEED_GOAL}x as fast as Callgrind",
                          geometric_mean(ratios) >= SPEED_GOAL),
            markdown.table(["Instructions", "Peak memory"],
                           [[markdown.count(count), f"{peak / 1024:.1f} MiB"]
                            for count, peak in zip(instructions, peaks)]),
            markdown.goal(f"at most {TOLERANCE}x the peak of the shortest run",
                          max(peaks) <= TOLERANCE * peaks[0])]
