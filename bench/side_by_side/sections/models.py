"""All the models on the native backend, beside Cachegrind with both of its simulations."""

from statistics import geometric_mean

from .. import markdown, tools, workloads
from ..bench import Bench
from . import caches

SPEED_GOAL = 3.0


def measure(bench: Bench) -> list[str]:
    space = bench.workspace
    contenders = [tools.plain(),
                  tools.harness(bench.harness, "native", "--cache", caches.CACHES,
                                events=caches.ALL_EVENTS),
                  tools.cachegrind(caches.GEOMETRY, branches=True)]
    long = [*workloads.integer_set(space), workloads.python(space),
            *workloads.long_floating_point_set(space)]
    threads = workloads.own(space, "hash_table", 12_000_000, 4)
    others = [workloads.Workload("hash_table, 4 threads", threads.command),
              workloads.debian("true"), workloads.debian("expr", "6", "*", "7")]
    rows = {program.name: bench.best(contenders, program) for program in [*long, *others]}
    speeds = {name: row[2].seconds / row[1].seconds for name, row in rows.items()}
    mean = geometric_mean(speeds[program.name] for program in long)
    cells = [[name, *(markdown.times(each.timing) for each in row),
              markdown.ratio(row[1].seconds / row[0].seconds),
              markdown.ratio(speeds[name])] for name, row in rows.items()]
    misses, error = caches.agreement({program.name: rows[program.name][1:] for program in long})
    return [f"`harness stat --cache {caches.CACHES}` with the branch and cycle models, beside "
            "`valgrind --tool=cachegrind --cache-sim=yes --branch-sim=yes`. Each wall time has the "
            "CPU time after it.",
            markdown.table(["Program", "Plain", "harness", "Cachegrind", "harness / plain",
                            "Cachegrind / harness"], cells), misses,
            markdown.goal(f"at least {SPEED_GOAL}x as fast as Cachegrind on the long runs, whose "
                          f"mean is {markdown.ratio(mean)}", mean >= SPEED_GOAL),
            markdown.goal(f"data misses within {caches.AGREEMENT_GOAL:.0%} of Cachegrind's",
                          error <= caches.AGREEMENT_GOAL)]
