"""Whether threads that run the same code slow one another while they are counted."""

from .. import markdown, tools, workloads
from ..bench import Bench

OPERATIONS = 48_000_000
THREADS = (1, 2, 4)
TOLERANCE = 1.25


def measure(bench: Bench) -> list[str]:
    contenders = [tools.plain(), tools.harness(bench.harness, "qemu")]
    rows = []
    costs = []
    for threads in THREADS:
        program = workloads.own(bench.workspace, "hash_table", OPERATIONS // threads, threads)
        plain, counted = (min(samples, key=lambda sample: sample.timing.cpu)
                          for samples in bench.samples(contenders, program, bench.repeats))
        instructions = counted.counts["instructions"]
        costs.append(counted.timing.cpu / instructions * 1e9)
        rows.append([str(threads), markdown.count(instructions),
                     f"{plain.timing.cpu / instructions * 1e9:.3f} ns", f"{costs[-1]:.3f} ns",
                     markdown.ratio(costs[-1] / costs[0]), markdown.seconds(counted.timing.wall)])

    header = ["Threads", "Instructions", "Plain", "harness", "harness / one thread", "Wall time"]
    return ["CPU time per instruction, with the same work divided among threads that share code "
            "and no data. The plain run shows what the hardware itself adds.",
            markdown.table(header, rows),
            markdown.goal(f"at most {TOLERANCE}x the cost with one thread",
                          max(costs) <= TOLERANCE * costs[0])]
