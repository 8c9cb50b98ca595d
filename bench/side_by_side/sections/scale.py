"""Whether time and memory grow faster than the input, from a usual size to ten times it."""

import shutil
from collections.abc import Callable

from .. import markdown
from ..bench import Bench
from ..scale import functions, instructions, regions, threads
from ..scale.trial import Cost, Trial

SIZES: list[tuple[str, Callable[[Trial, int], None], int, int]] = [
    ("functions", functions.measure, 20_000, 200_000),
    ("regions", regions.measure, 100, 1_000),
    ("threads", threads.measure, 26, 256),
    ("instructions", instructions.measure, 10**10, 10**11),
]
# Ten times the data fits the caches less well, and takes more than ten times as long to sort.
TIME_TOLERANCE = 1.5


def _costs(bench: Bench, noun: str, take: Callable[[Trial, int], None],
           count: int) -> dict[str, Cost]:
    trial = Trial(bench.harness, bench.workspace.folder / f"{count}-{noun}")
    take(trial, count)
    shutil.rmtree(trial.folder)
    return trial.costs


def _row(title: str, small: Cost, large: Cost) -> list[str]:
    return [title, f"{small.cpu:.2f} s", f"{large.cpu:.2f} s", f"{large.cpu / small.cpu:.1f}x",
            f"{small.peak / 2**20:,.0f} MiB", f"{large.peak / 2**20:,.0f} MiB",
            f"{large.peak / small.peak:.1f}x"]


def measure(bench: Bench) -> list[str]:
    paragraphs = ["CPU time and the peak resident size of the largest process, from one run each. "
                  "Every answer is checked against arithmetic."]
    time = memory = True
    for noun, take, usual, tenfold in SIZES:
        small, large = (_costs(bench, noun, take, count) for count in (usual, tenfold))
        growth = tenfold / usual
        for title, cost in small.items():
            time = time and large[title].cpu <= TIME_TOLERANCE * growth * cost.cpu
            memory = memory and large[title].peak <= growth * cost.peak
        paragraphs.append(markdown.table(
            [f"{usual:,} and {tenfold:,} {noun}", "Time", "Tenfold", "Growth", "Peak", "Tenfold",
             "Growth"], [_row(title, small[title], large[title]) for title in small]))
    return [*paragraphs,
            markdown.goal(f"at most {TIME_TOLERANCE}x the time for each item of the input", time),
            markdown.goal("memory grows no faster than the input", memory)]
