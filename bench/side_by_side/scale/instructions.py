"""Exact counts of a long run, far beyond 32 bits."""

from .trial import Trial

BLOCK = 250  # instructions in a turn of the loop


def measure(trial: Trial, count: int) -> None:
    trial.write("loop.s", f".globl _start\n_start: mov ${count // BLOCK},%rcx\n"
                          f"1: .rept {BLOCK - 2}\nadd %rcx,%rbx\n.endr\ndec %rcx\njnz 1b\n"
                          "mov $60,%eax\nxor %edi,%edi\nsyscall\n")
    trial.tool("gcc", "-nostdlib", "-static", "loop.s", "-o", "loop")
    run = trial.saved("`stat --backend qemu`", "loop.json", "stat", "--backend", "qemu",
                      "-e", "instructions,branches", "./loop")
    trial.expect("the count", {name: each["value"] for name, each in run["counters"].items()},
                 {"instructions": 1 + count + 3, "branches": count // BLOCK})
