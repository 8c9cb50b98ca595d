"""Whether peak memory grows with the length of the run."""

from dataclasses import replace

from .. import markdown, tools, workloads
from ..bench import Bench
from ..workspace import system_program

LENGTHS = (1, 10, 100)
TOLERANCE = 1.05


def peak_of(bench: Bench, tool: tools.Tool, program: workloads.Workload) -> tuple[int, int]:
    """The instructions counted, and the peak in KiB."""
    # A child of this interpreter inherits the interpreter's peak; a child of GNU time does not.
    record = bench.workspace.folder / "peak"
    timer = [system_program("time"), "--format=%M", f"--output={record}"]
    sample = bench.run(replace(tool, prefix=lambda report: timer + tool.prefix(report)), program)
    return sample.counts["instructions"], int(record.read_text())


def measure(bench: Bench) -> list[str]:
    modes = [(tools.harness(bench.harness, "qemu", name="whole program"), 11),
             (tools.harness(bench.harness, "qemu", "--function", "place", name="`--function`"), 10),
             (tools.harness(bench.harness, "qemu-log", name="`--backend qemu-log`"), 7)]
    rows = []
    flat = True
    for tool, board in modes:
        programs = [workloads.own(bench.workspace, "queens", board, rounds) for rounds in LENGTHS]
        instructions, peaks = zip(*(peak_of(bench, tool, program) for program in programs))
        flat = flat and max(peaks) <= TOLERANCE * peaks[0]
        rows.append([tool.name, markdown.count(instructions[-1]),
                     *(f"{peak / 1024:.1f} MiB" for peak in peaks)])

    header = ["Counting", f"Instructions at {LENGTHS[-1]}x", *(f"{n}x" for n in LENGTHS)]
    return ["Peak resident size of the larger of harness and its emulator, from one run each.",
            markdown.table(header, rows),
            markdown.goal(f"at most {TOLERANCE}x the peak of the shortest run", flat)]
