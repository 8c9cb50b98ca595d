"""The time that it takes to count a whole program's instructions, beside Cachegrind."""

from statistics import geometric_mean
from typing import NamedTuple

from .. import markdown, tools, workloads
from ..bench import Bench, Sample

SPEED_GOAL = 1.5
LONG_RUN = 10**9


class Row(NamedTuple):
    name: str
    plain: Sample
    harness: Sample
    cachegrind: Sample

    def ratios(self) -> list[float]:
        return [self.harness.seconds / self.plain.seconds,
                self.cachegrind.seconds / self.plain.seconds,
                self.cachegrind.seconds / self.harness.seconds]


def _measure(bench: Bench, programs: list[workloads.Workload]) -> list[Row]:
    contenders = [tools.plain(), tools.harness(bench.harness, "qemu"), tools.cachegrind()]
    return [Row(program.name, *bench.best(contenders, program)) for program in programs]


def _mean_ratios(rows: list[Row]) -> list[float]:
    return [geometric_mean(column) for column in zip(*(row.ratios() for row in rows))]


def _times(rows: list[Row]) -> str:
    header = ["Program", "Plain", "harness", "Cachegrind", "harness / plain", "Cachegrind / plain",
              "Cachegrind / harness"]
    cells = [[row.name,
              *(markdown.seconds(s.seconds) for s in (row.plain, row.harness, row.cachegrind)),
              *map(markdown.ratio, row.ratios())] for row in rows]
    cells.append(["Geometric mean", "", "", "", *map(markdown.ratio, _mean_ratios(rows))])
    return markdown.table(header, cells)


def _counts(rows: list[Row]) -> str:
    header = ["Program", "harness instructions", "harness rep-iterations", "Cachegrind Ir"]
    return markdown.table(header, [[row.name,
                                    markdown.count(row.harness.counts["instructions"]),
                                    markdown.count(row.harness.counts.get("rep-iterations")),
                                    markdown.count(row.cachegrind.counts["instructions"])]
                                   for row in rows])


def _report(rows: list[Row]) -> list[str]:
    return ["`harness stat --backend qemu -e instructions,rep-iterations` beside "
            "`valgrind --tool=cachegrind --cache-sim=no`. Each program printed the same in every "
            "run.", _times(rows), _counts(rows)]


def integer(bench: Bench) -> list[str]:
    rows = _measure(bench, workloads.integer_set(bench.workspace))
    paragraphs = _report(rows)
    if short := [row.name for row in rows if row.harness.counts["instructions"] < LONG_RUN]:
        paragraphs.append(f"Under a billion instructions on this machine: {', '.join(short)}.")
    met = _mean_ratios(rows)[-1] >= SPEED_GOAL
    return [*paragraphs, markdown.goal(f"at least {SPEED_GOAL}x as fast as Cachegrind", met)]


def floating_point(bench: Bench) -> list[str]:
    return _report(_measure(bench, workloads.floating_point_set(bench.workspace)))
