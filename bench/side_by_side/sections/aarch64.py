"""AArch64 programs under QEMU: `stat` beside plain QEMU, and `stat -d` beside Cachegrind."""

from statistics import geometric_mean

from .. import markdown, tools
from ..bench import Bench, Sample
from ..workloads import Workload, own
from ..workspace import system_program
from .caches import ALL_EVENTS, GEOMETRY

COUNTING_GOAL = 1.3
MODELS_GOAL = 2.0
# The goals are judged on these.
LONG_RUNS = {"queens": ("queens", [12, 32]), "hash_table": ("hash_table", [35_000_000])}
OTHERS = {"short": ("queens", [8, 1]), "floating point": ("gravity", [2000]),
          "threads": ("hash_table", [17_500_000, 2])}


def _samples(bench: Bench, name: str, arguments: list[int]) -> list[Sample]:
    """Plain QEMU, harness without and with the models, and Cachegrind on this machine's build."""
    program = bench.workspace.program(name, "-static", compiler="aarch64-linux-gnu-gcc")
    emulated = [tools.Tool("QEMU", lambda report: [system_program("qemu-aarch64")]),
                tools.harness(bench.harness, "qemu", events="instructions"),
                tools.harness(bench.harness, "qemu", events=ALL_EVENTS)]
    return [*bench.best(emulated, Workload(name, [program, *map(str, arguments)])),
            *bench.best([tools.cachegrind(GEOMETRY, branches=True)],
                        own(bench.workspace, name, *arguments))]


def _ratios(samples: list[Sample]) -> list[float]:
    qemu, counted, modelled, cachegrind = (sample.seconds for sample in samples)
    return [counted / qemu, cachegrind / modelled]


def measure(bench: Bench) -> list[str]:
    rows = {label: _samples(bench, *command) for label, command in (LONG_RUNS | OTHERS).items()}
    cells = [[label,
              *(markdown.times(s.timing) for s in samples),
              *map(markdown.ratio, _ratios(samples))] for label, samples in rows.items()]
    counting, models = map(geometric_mean, zip(*(_ratios(rows[label]) for label in LONG_RUNS)))
    return ["Wall time, with CPU time in brackets. Cachegrind simulates caches and branches, and "
            "runs this machine's build of the same source.",
            markdown.table(["Program", "Plain QEMU", "stat", "stat -d", "Cachegrind",
                            "stat / QEMU", "Cachegrind / stat -d"], cells),
            markdown.goal(f"`stat` within {COUNTING_GOAL}x of plain QEMU's time on long runs",
                          counting <= COUNTING_GOAL),
            markdown.goal(f"`stat -d` at least {MODELS_GOAL}x as fast as Cachegrind on long runs",
                          models >= MODELS_GOAL)]
