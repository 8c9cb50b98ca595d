"""The cache model's misses and speed, beside Cachegrind's with the same geometry."""

from statistics import geometric_mean

from .. import markdown, tools, workloads
from ..bench import Bench, Sample

SPEED_GOAL = 1.2
AGREEMENT_GOAL = 0.02
CACHE_EVENTS = ("instructions,L1-icache-load-misses,L1-dcache-loads,L1-dcache-stores,"
                "L1-dcache-load-misses,L1-dcache-store-misses,LLC-load-misses,LLC-store-misses")
ALL_EVENTS = CACHE_EVENTS + ",branch-misses,cycles"
# Size, ways and line. The last level is small, so that the programs miss it.
GEOMETRY = {"I1": (32768, 8, 64), "D1": (32768, 8, 64), "LL": (1048576, 16, 64)}
CACHES = ",".join(f"{level}={size}/{ways}/{line}" for level, (size, ways, line) in GEOMETRY.items())
LEVELS = {"L1": (("L1-dcache-load-misses", "L1-dcache-store-misses"), ("D1mr", "D1mw")),
          "LL": (("LLC-load-misses", "LLC-store-misses"), ("DLmr", "DLmw"))}
# Below this, misses are those of start-up, where the two tools load different things.
FEWEST_MISSES = 100_000


def _misses(ours: Sample, theirs: Sample) -> list[tuple[int, int]]:
    return [(sum(ours.counts[name] for name in own), sum(theirs.counts[name] for name in other))
            for own, other in LEVELS.values()]


def _times(rows: dict[str, list[Sample]]) -> tuple[str, list[float]]:
    """The table, and the mean speed-up with caches alone and with every model."""
    cells, speeds = [], []
    for name, samples in rows.items():
        pairs = [samples[:2], samples[2:]]
        speeds.append([theirs.seconds / ours.seconds for ours, theirs in pairs])
        cells.append([name])
        for (ours, theirs), speed in zip(pairs, speeds[-1]):
            cells[-1] += [markdown.seconds(ours.seconds), markdown.seconds(theirs.seconds),
                          markdown.ratio(speed)]
    means = [geometric_mean(column) for column in zip(*speeds)]
    cells.append(["Geometric mean", "", "", markdown.ratio(means[0]), "", "",
                  markdown.ratio(means[1])])
    return markdown.table(["Program", "harness, caches", "Cachegrind", "Ratio",
                           "harness, all models", "Cachegrind, branches too", "Ratio"],
                          cells), means


def agreement(rows: dict[str, list[Sample]]) -> tuple[str, float]:
    """The table, and the largest difference among the counts that are judged."""
    cells, errors = [], []
    for name, samples in rows.items():
        cells.append([name])
        for own, other in _misses(samples[0], samples[1]):
            cells[-1] += [markdown.count(other), f"{own / other - 1:+.2%}"]
            if other >= FEWEST_MISSES:
                errors.append(abs(own / other - 1))
    return markdown.table(["Program", "Cachegrind's L1 data misses", "harness",
                           "Its last-level data misses", "harness"], cells), max(errors)


def measure(bench: Bench) -> list[str]:
    contenders = [tools.harness(bench.harness, "qemu", "--cache", CACHES, events=CACHE_EVENTS),
                  tools.cachegrind(GEOMETRY),
                  tools.harness(bench.harness, "qemu", "--cache", CACHES, events=ALL_EVENTS),
                  tools.cachegrind(GEOMETRY, branches=True)]
    rows = {program.name: bench.best(contenders, program)
            for program in workloads.integer_set(bench.workspace)}
    times, speeds = _times(rows)
    misses, error = agreement(rows)
    fast = f"at least {SPEED_GOAL}x as fast as Cachegrind"
    return [f"`harness stat --cache {CACHES}` beside `valgrind --tool=cachegrind --cache-sim=yes`; "
            "then with the branch and cycle models too, beside `--branch-sim=yes`.", times, misses,
            markdown.goal(f"{fast}, with caches", speeds[0] >= SPEED_GOAL),
            markdown.goal(f"{fast}, with all models", speeds[1] >= SPEED_GOAL),
            markdown.goal(f"data misses within {AGREEMENT_GOAL:.0%} of Cachegrind's, where there "
                          f"are {FEWEST_MISSES:,} or more", error <= AGREEMENT_GOAL)]
