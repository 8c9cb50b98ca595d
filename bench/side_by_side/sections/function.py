"""What following calls and returns for --function adds to counting the whole program."""

from .. import markdown, tools, workloads
from ..bench import Bench


def measure(bench: Bench) -> list[str]:
    cases = [(workloads.own(bench.workspace, "queens", 12, 32), "place"),
             (workloads.own(bench.workspace, "hash_table", 35_000_000), "count_keys")]
    rows = []
    for program, function in cases:
        plain, whole, scoped = bench.best(
            [tools.plain(), tools.harness(bench.harness, "native"),
             tools.harness(bench.harness, "native", "--function", function, name="--function")],
            program)
        rows.append([f"{program.name}: `{function}`", markdown.count(scoped.counts["instructions"]),
                     *(markdown.seconds(sample.seconds) for sample in (plain, whole, scoped)),
                     markdown.ratio(scoped.seconds / plain.seconds)])

    header = ["Function", "Instructions", "Plain", "Whole program", "`--function`",
              "`--function` / plain"]
    return ["`place` is short and recursive; `count_keys` is one long loop.",
            markdown.table(header, rows)]
