"""What a begin and end pair costs, beside PAPI's and two bare read() calls."""

import platform
import sys
from collections.abc import Iterator
from statistics import quantiles

from .. import markdown, pairs
from ..bench import Bench
from ..pairs import Outcome

MOST_INSTRUCTIONS = 120
HOST_RUNS_PER_REPEAT = 30
USER_SPACE_PROBES = {"x86_64": "harness:rdpmc", "aarch64": "harness:mrs"}
PAPI = ["papi_read", "papi_region"]
THROUGH_KERNEL = ["harness:read", *PAPI, "read"]
LABELS = {
    "harness:rdpmc": "harness, `rdpmc`",
    "harness:mrs": "harness, `mrs`",
    "harness:read": "harness, `read()`",
    "papi_read": "`PAPI_read` twice",
    "papi_region": "`PAPI_hl_region_begin` and `_end`",
    "read": "`read()` twice",
}
METERS = {"time": "Nanoseconds", "user": "User instructions", "all": "User and kernel instructions"}


def _cell(outcome: Outcome, meter: str) -> str:
    if outcome.failure:
        return "not measured"
    if meter != "time":
        return f"{outcome.cost(meter):,.0f}"
    low, middle, high = quantiles(outcome.costs[meter])
    return f"{middle:,.0f} ({low:,.0f} to {high:,.0f})"


def _table(outcomes: dict[str, Outcome], meters: list[str]) -> Iterator[str]:
    rows = [[LABELS[case], *(_cell(outcome, meter) for meter in meters)]
            for case, outcome in outcomes.items()]
    yield markdown.table(["Pair", *(METERS[meter] for meter in meters)], rows)
    for case, outcome in outcomes.items():
        if outcome.failure:
            yield f"{LABELS[case]} was not measured: {outcome.failure}."
    if not (papi := outcomes["papi_read"]).failure:
        state = "on" if papi.papi_reads_in_user_space else "off"
        yield f"PAPI reports that its user-space reads (`fast_counter_read`) are {state}."


def _overlap(first: Outcome, second: Outcome) -> bool:
    lows, _, highs = zip(quantiles(first.costs["time"]), quantiles(second.costs["time"]))
    return max(lows) <= min(highs)


def _below_papi(outcomes: dict[str, Outcome], meter: str) -> Iterator[str]:
    for own in (case for case in outcomes if case.startswith("harness:")):
        for peer in PAPI:
            text = f"{LABELS[own]}, below {LABELS[peer]} in {METERS[meter].lower()}"
            if outcomes[own].failure or outcomes[peer].failure:
                yield f"Goal: {text}. **Not judged.**"
            elif meter == "time" and _overlap(outcomes[own], outcomes[peer]):
                yield f"Goal: {text}. **Missed:** the quartiles overlap, so neither is ahead."
            else:
                yield markdown.goal(text, outcomes[own].cost(meter) < outcomes[peer].cost(meter))


def _host(bench: Bench) -> Iterator[str]:
    print("bench: pairs on this machine", file=sys.stderr, flush=True)
    folder = bench.workspace.folder / "pairs"
    pairs.build(folder, "gcc")
    runs = HOST_RUNS_PER_REPEAT * bench.repeats
    software = pairs.on_host(folder, "software", runs, THROUGH_KERNEL)
    yield f"### This machine: task-clock and page-faults, median (quartiles) of {runs} runs"
    yield from _table(software, ["time"])
    yield from _below_papi(software, "time")

    yield f"### This machine: instructions and cycles, median (quartiles) of {runs} runs"
    if failure := pairs.on_host(folder, "hardware", 1, ["read"])["read"].failure:
        yield f"Not measured, for want of a PMU that can be used ({failure})."
        return
    probe = USER_SPACE_PROBES.get(platform.machine())
    hardware = pairs.on_host(folder, "hardware", runs, ([probe] if probe else []) + THROUGH_KERNEL)
    yield from _table(hardware, ["time"])
    yield from _below_papi(hardware, "time")


def _guest(bench: Bench) -> Iterator[str]:
    print("bench: pairs in the arm64 guest", file=sys.stderr, flush=True)
    outcomes = pairs.in_guest(bench.workspace.folder / "guest", bench.repeats,
                              ["harness:mrs", *THROUGH_KERNEL])
    yield "### arm64 Linux on QEMU's Cortex-A53: instructions and cycles"
    yield from _table(outcomes, ["user", "all"])
    text = f"{LABELS['harness:mrs']}, at most {MOST_INSTRUCTIONS} instructions, none in the kernel"
    if (own := outcomes["harness:mrs"]).failure:
        yield f"Goal: {text}. **Not judged.**"
    else:
        user, in_all = round(own.cost("user")), round(own.cost("all"))
        yield markdown.goal(text, user == in_all <= MOST_INSTRUCTIONS)
    yield from _below_papi(outcomes, "user")
    yield from _below_papi(outcomes, "all")


def measure(bench: Bench) -> list[str]:
    return ["An empty region with two events. A run's figure is that of its median batch of pairs, "
            "less that of an empty loop; the programs take turns. The two kinds of region also "
            "record what they read, which `PAPI_read` and `read()` leave to the caller.",
            *_host(bench), *_guest(bench)]
