"""Scripts and builds, whose time goes into starting processes."""

from statistics import median

from .. import markdown, tools, workloads
from ..bench import Bench
from ..workspace import PROGRAMS, ROOT

COMMANDS = ("for n in {1..50}; do /bin/true; basename /a/$n; ls /usr; "
            "cut -c1 <<< $n; done")


def measure(bench: Bench) -> list[str]:
    folder, source = bench.workspace.folder, PROGRAMS / "queens.c"
    (folder / "objects.mk").write_text(
        "all: 1.o 2.o 3.o 4.o 5.o 6.o 7.o 8.o\n"
        f"%.o:\n\tgcc -O2 -I{ROOT} -c {source} -o /dev/null\n")
    programs = {
        "bash with 20 subshells":
            workloads.debian("bash", "-c", "for n in {1..20}; do x=$(echo $n); done"),
        "bash with 200 commands": workloads.debian("bash", "-c", COMMANDS),
        "`gcc -c`":
            workloads.debian("gcc", "-O2", f"-I{ROOT}", "-c", str(source), "-o", "/dev/null"),
        "`make` of 8 objects": workloads.debian("make", "-rs", "-f", str(folder / "objects.mk")),
    }
    contenders = [tools.plain(), tools.harness(bench.harness, "native", name="native"),
                  tools.harness(bench.harness, "qemu", name="qemu")]
    rows = [[name, *(markdown.seconds(median(getattr(each.timing, clock) for each in samples))
                     for samples in by_tool for clock in ("wall", "cpu"))]
            for name, program in programs.items()
            for by_tool in [bench.samples(contenders, program, bench.repeats)]]
    header = [f"{tool.name}, {clock}" for tool in contenders for clock in ("wall", "CPU")]
    return ["`harness stat` of programs that start many processes, all of which are counted.",
            markdown.table([f"Median of {bench.repeats}", *header], rows)]
