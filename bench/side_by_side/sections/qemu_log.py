"""The speed of counting from QEMU's block log, beside the plugin's."""

from .. import markdown, tools, workloads
from ..bench import Bench


def measure(bench: Bench) -> list[str]:
    programs = [workloads.own(bench.workspace, "queens", 10, 3),
                workloads.debian("gzip", "-6", "--no-name", stdin=bench.workspace.text(50))]
    contenders = [tools.harness(bench.harness, name, name=name) for name in ("qemu", "qemu-log")]
    rows = []
    for program in programs:
        plugin, log = bench.best(contenders, program)
        instructions = log.counts["instructions"]
        rows.append([program.name, markdown.count(plugin.counts["instructions"]),
                     markdown.count(instructions), markdown.seconds(plugin.seconds),
                     markdown.seconds(log.seconds), f"{instructions / log.seconds / 1e6:.1f}"])

    header = ["Program", "Plugin's count", "Log's count", "Plugin", "Log",
              "Log, million instructions a second"]
    return ["`--backend qemu-log` beside `--backend qemu`, on shortened runs.",
            markdown.table(header, rows)]
