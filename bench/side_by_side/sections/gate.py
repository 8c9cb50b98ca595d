"""The gate on a Google Benchmark suite, beside Callgrind on the same two programs."""

import json
import shlex
import subprocess
from operator import attrgetter

from .. import markdown, process
from ..bench import Bench
from ..workspace import PROGRAMS, system_program

SPEED_GOAL = 3.0
CASES: dict[str, tuple[list[str], list[str]]] = {
    "Instructions, with blame": (["--no-models", "-r", "0"], []),
    "The default: with misses, cycles and times": ([], ["--cache-sim=yes", "--branch-sim=yes"]),
}


def measure(bench: Bench) -> list[str]:
    folder = bench.workspace.folder
    suite, saved, plan = (str(folder / name) for name in ("suite", "suite.json", "iterations"))
    subprocess.run([system_program("g++"), "-O2", str(PROGRAMS / "suite.cpp"), "-lbenchmark",
                    "-o", suite], check=True)
    gate = [str(bench.harness), "compare", suite, suite, "--limit", "instructions=+1%"]
    process.run([*gate, "--no-models", "-r", "0", "--save", saved], folder)
    with open(saved, encoding="utf-8") as file:
        regions = json.load(file)["runs"][0]["regions"]
    with open(plan, "w", encoding="utf-8") as file:
        file.writelines(f"{region['items']}\n" for region in regions)

    rows = []
    ratios = []
    for name, (ours, theirs) in CASES.items():
        one = shlex.join([system_program("valgrind"), "--tool=callgrind", *theirs,
                          f"--callgrind-out-file={folder}/callgrind.%p", suite, plan])
        commands = [[*gate, *ours], [system_program("sh"), "-c", f"{one} & {one} && wait $!"]]
        rounds = [[process.run(command, folder) for command in commands]
                  for _ in range(bench.repeats)]
        best = [min(timings, key=attrgetter("wall")) for timings in zip(*rounds)]
        ratios.append(best[1].wall / best[0].wall)
        rows.append([name, *map(markdown.times, best), markdown.ratio(ratios[-1])])
    return [f"`harness compare OLD NEW --limit instructions=+1%` on {len(regions)} benchmarks, "
            "beside Callgrind on both programs at once, with the iterations that harness chose. "
            "CPU time is in brackets.",
            markdown.table(["Gate", "harness", "Callgrind", "Callgrind / harness"], rows),
            markdown.goal(f"at least {SPEED_GOAL}x as fast as Callgrind",
                          min(ratios) >= SPEED_GOAL)]
