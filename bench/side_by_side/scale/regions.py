"""The commands whose work grows with the regions of a program."""

import re

from .trial import Json, Trial


def _name(index: int) -> str:
    return f"region_{index:04}"


def _calls(index: int) -> int:
    return 1000 + index % 7


def _length(index: int) -> int:
    return 1 + index % 50


def _source(count: int, more: int) -> str:
    """Each region holds only `nop`s: `more` beyond its length."""
    bodies = "".join(
        f'static void run_{index}(void) {{ HARNESS_BEGIN("{_name(index)}"); '
        f'__asm__ volatile(".rept {_length(index) + more}\\nnop\\n.endr"); '
        f'HARNESS_END("{_name(index)}"); }}\n' for index in range(count))
    rows = "".join(f"{{run_{index}, {_calls(index)}}},\n" for index in range(count))
    return (f"#include <harness/harness.h>\n{bodies}"
            f"static const struct {{ void (*run)(void); int calls; }} all[] = {{\n{rows}}};\n"
            f"int main(void) {{ for (int i = 0; i < {count}; ++i)\n"
            "  for (int call = 0; call < all[i].calls; ++call) all[i].run(); }\n")


def measure(trial: Trial, count: int) -> None:
    for more, name in enumerate(("old", "new")):
        trial.write(f"{name}.c", _source(count, more))
        trial.compile(name, f"{name}.c")
    calls = {_name(index): _calls(index) for index in range(count)}

    def expect_calls(run: Json) -> None:
        trial.expect("the calls", {each["name"]: each["calls"] for each in run["regions"]}, calls)

    run = trial.saved("`stat --backend qemu`", "old.json", "stat", "--backend", "qemu", "./old")
    expect_calls(run)
    trial.expect("the instructions",
                 {each["name"]: each["counters"]["instructions"]["value"]
                  for each in run["regions"]},
                 {_name(index): _calls(index) * _length(index) for index in range(count)})
    expect_calls(trial.saved("`stat --backend perf`", "perf.json", "stat", "--backend", "perf",
                             "-e", "task-clock", "./old"))

    trial.run("The program's own table", "./old")
    rows = re.findall(r"^ (region_\d+): ([\d,]+) calls$", trial.read("stderr"), re.M)
    trial.expect("the calls", {name: int(text.replace(",", "")) for name, text in rows}, calls)

    trial.run("The program's own log", "HARNESS_OUTPUT=old.log", "./old")
    expect_calls(trial.saved("`collect`", "collected.json", "collect", "old.log"))

    trial.saved(None, "new.json", "stat", "--backend", "qemu", "./new")
    rows = trial.rows("`compare`", "compare", "old.json", "new.json",
                      "--limit", "instructions=+100%")
    trial.expect("the growth and the verdict",
                 {row["scope"]: (int(row["value"]) - int(row["baseline_value"]), row["gate"])
                  for row in rows if row["kind"] == "region" and row["gate"]},
                 {name: (number, "held") for name, number in calls.items()})
