"""The native backend beside a plain run, the QEMU backend and Cachegrind."""

from statistics import geometric_mean, median

from .. import markdown, tools, workloads
from ..bench import Bench, Sample
from ..process import BenchError

LONG_RUN = 10**9
OVER_PLAIN = 2.0
OVER_PLAIN_ON_FLOATS = 1.5
UNDER_CACHEGRIND = 3.0
START_UP = 0.1
SHORT_RUNS = 10


def _ratios(samples: list[Sample]) -> list[float]:
    plain, native, qemu, cachegrind = (sample.seconds for sample in samples)
    return [native / plain, qemu / native, cachegrind / native]


def _means(rows: list[list[Sample]]) -> list[float]:
    return [geometric_mean(column) for column in zip(*map(_ratios, rows))]


def _long_runs(bench: Bench, contenders: list[tools.Tool]) -> list[str]:
    floats = workloads.long_floating_point_set(bench.workspace)
    programs = [*workloads.integer_set(bench.workspace), workloads.python(bench.workspace), *floats]
    rows = [bench.best(contenders, program) for program in programs]
    cells = []
    for program, row in zip(programs, rows):
        instructions = row[1].counts["instructions"]
        if instructions < LONG_RUN:
            raise BenchError(f"{program.name} ran under a billion instructions")
        cells.append([program.name, f"{instructions / LONG_RUN:.2f}",
                      *(markdown.seconds(sample.seconds) for sample in row),
                      *map(markdown.ratio, _ratios(row))])
    whole, on_floats = _means(rows), _means(rows[-len(floats):])
    for name, means in {"Geometric mean": whole, "on floating point": on_floats}.items():
        cells.append([name, *[""] * 5, *map(markdown.ratio, means)])
    header = ["Program", "Billions", *(tool.name for tool in contenders), "native / plain",
              "qemu / native", "Cachegrind / native"]
    return [markdown.table(header, cells),
            markdown.goal(f"at most {OVER_PLAIN}x the plain time", whole[0] <= OVER_PLAIN),
            markdown.goal(f"at most {OVER_PLAIN_ON_FLOATS}x on floating point",
                          on_floats[0] <= OVER_PLAIN_ON_FLOATS),
            markdown.goal(f"at least {UNDER_CACHEGRIND}x as fast as Cachegrind",
                          whole[2] >= UNDER_CACHEGRIND)]


def _short_runs(bench: Bench, contenders: list[tools.Tool]) -> list[str]:
    """Here the time goes into translation, and into stops for it."""
    programs = [workloads.debian("true"), workloads.debian("python3", "-I", "-c", "pass"),
                workloads.debian("bash", "-c", "for n in {1..20}; do x=$(echo $n); done")]
    times = [[median(sample.seconds for sample in samples)
              for samples in bench.samples(contenders, program, SHORT_RUNS)]
             for program in programs]
    names = ["`true`", "`python3 -c pass`", "bash with 20 subshells"]
    return [markdown.table([f"Median of {SHORT_RUNS}", *(tool.name for tool in contenders)],
                           [[name, *(f"{seconds * 1e3:.1f} ms" for seconds in row)]
                            for name, row in zip(names, times)]),
            markdown.goal(f"`true` in under {START_UP * 1e3:.0f} ms", times[0][1] < START_UP)]


def measure(bench: Bench) -> list[str]:
    contenders = [tools.plain(), tools.harness(bench.harness, "native", name="native"),
                  tools.harness(bench.harness, "qemu", name="qemu"), tools.cachegrind()]
    return ["`harness stat -e instructions,rep-iterations` with each backend, beside `valgrind "
            "--tool=cachegrind --cache-sim=no`. Each program printed the same in every run.",
            *_long_runs(bench, contenders), *_short_runs(bench, contenders)]
