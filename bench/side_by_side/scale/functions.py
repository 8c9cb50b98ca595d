"""The commands whose work grows with the functions of a program and the lines of its map."""

import re

from .many_functions import (CHAIN, FILES_PER_LIBRARY, FRAME, PER_FILE, VARIABLE, Build, function,
                             variable)
from .trial import Json, Trial

LIBRARY = PER_FILE * FILES_PER_LIBRARY
UNWIND_ENTRY = 24  # 17 bytes of heading and 6 of rules, aligned


def _column(rows: list[dict[str, str]], prefix: str, column: str = "size") -> dict[str, int]:
    return {row["name"]: int(row[column]) for row in rows if row["name"].startswith(prefix)}


def _functions(run: Json) -> dict[str, Json]:
    return {each["name"]: each for each in run["functions"] if each["name"].startswith("function_")}


def _size(trial: Trial, old: Build, new: Build) -> None:
    def by(kind: str) -> list[dict[str, str]]:
        return trial.rows(f"`size --by {kind}`", "size", "old", "--by", kind)

    sizes = old.each(old.size)
    rows = by("function")
    trial.expect("the size", _column(rows, "function_"), sizes)
    trial.expect("the instructions", _column(rows, "function_", "instructions"),
                 old.each(old.instructions))
    trial.expect("the size", _column(by("variable"), "variable_"),
                 {variable(index): VARIABLE for index in range(old.count)})
    # The C library's start-up files add two words.
    trial.expect("the size", _column(by("section"), ".data"), {".data": VARIABLE * old.count + 16})
    # The assembler's DWARF has no variables, so only the map gives them a file.
    trial.expect("the size", _column(by("file"), "part_"),
                 {f"part_{index:04}.s": size - VARIABLE * PER_FILE
                  for index, size in enumerate(old.bytes_by(PER_FILE))})

    rows = trial.rows("`size --map --by library`", "size", "old", "--map", "old.map",
                      "--by", "library")
    trial.expect("the size", _column(rows, "libpart_"),
                 {f"libpart_{index:03}.a": size + LIBRARY * UNWIND_ENTRY
                  for index, size in enumerate(old.bytes_by(LIBRARY))})
    rows = trial.rows("`size` of the map alone", "size", "old.map")
    trial.expect("the size", _column(rows, "function_"), sizes)

    rows = trial.rows("`size` of two builds", "size", "old", "new")
    trial.expect("the growth", _column(rows, "function_", "delta"), new.each(new.nops))


def _profile(trial: Trial, old: Build, new: Build) -> None:
    own = old.each(old.instructions)
    functions = _functions(trial.saved("`profile`", "old.json", "profile", "./old"))
    trial.expect("the calls and instructions",
                 {name: (each["calls"], each["self"]["instructions"])
                  for name, each in functions.items()},
                 {name: (1, count) for name, count in own.items()})

    text = trial.harness("`report --all`", "report", "old.json", "--all")
    rows = re.findall(r"^ +(\d+) +\S+% +[\d,]+ +\S+% +1 +\S+ +(function_\d+) ", text, re.M)
    trial.expect("the instructions", {name: int(count) for count, name in rows}, own)

    page = trial.harness("`report --format html`", "report", "old.json", "--format", "html")
    rows = re.findall(r'\{"name":"(function_\d+)"[^{}]*"instructionsRun":(\d+)', page)
    trial.expect("the instructions", {name: int(count) for name, count in rows}, own)

    text = trial.harness("`report --format callgrind`", "report", "old.json",
                         "--format", "callgrind")
    trial.expect("the instructions", _callgrind_costs(text), own)

    trial.harness(None, "profile", "--save", "new.json", "./new")
    text = trial.harness("`compare`", "compare", "old.json", "new.json",
                         "--limit", f"self.instructions@{function(old.count - 10)}=+1")
    grown = sum(new.each(new.nops).values())
    trial.expect("the growth of the functions after the first ten",
                 re.findall(r"\+([\d,]+) +\[([\d,]+) more\]", text), [(f"{grown - 10:,}",) * 2])


def _callgrind_costs(text: str) -> dict[str, int]:
    """Self costs. A name is spelled once, and the line after `calls=` is a callee's cost."""
    names = dict(re.findall(r"^c?fn=\((\d+)\) (function_\d+)$", text, re.M))
    costs: dict[str, int] = {}
    for number, body in re.findall(r"^fn=\((\d+)\).*\n((?:.+\n)*)", text, re.M):
        if number in names:
            lines = re.findall(r"^\d+ (\d+)$", re.sub(r"calls=.*\n.*\n", "", body), re.M)
            costs[names[number]] = sum(map(int, lines))
    return costs


def _stack(trial: Trial) -> None:
    run = trial.saved("`memory --static`", "stack.json", "memory", "--static", "./old")
    trial.expect("the worst case", run["memory"]["stack_static_main"], FRAME * (1 + CHAIN))


def _probes(trial: Trial, old: Build) -> None:
    trial.harness("`instrument`", "instrument", "old", "-o", "probed")
    run = trial.saved("`profile` with probes", "probed.json", "profile", "./probed")
    trial.expect("the calls", {name: each["calls"] for name, each in _functions(run).items()},
                 old.each(lambda index: 1))


def measure(trial: Trial, count: int) -> None:
    old, new = Build("old", count), Build("new", count, has_grown=True)
    new.link(trial)
    old.link(trial)  # last, so that the sources are its own
    _size(trial, old, new)
    _stack(trial)
    _profile(trial, old, new)
    _probes(trial, old)
