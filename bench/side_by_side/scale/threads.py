"""The commands whose work grows with the threads of a program."""

from ..workspace import PROGRAMS
from .trial import Json, Trial

# As bench/programs/many_threads.c has them.
FRAME = 65_536
BLOCK = 10_000


def _expect_spins(trial: Trial, run: Json, count: int) -> Json:
    """Each thread has called `spin` once. Returns that function."""
    [spin] = [each for each in run["functions"] if each["name"] == "spin"]
    trial.expect("the threads with one call, and its caller",
                 sum(call[0] is not None and call[1] == spin["id"] and call[4] == 1
                     for thread in run["profile"]["threads"] for call in thread["calls"]), count)
    return dict(spin)


def measure(trial: Trial, count: int, turns: int = 1_000_000) -> None:
    spin = 2 * turns + 5
    source, number = str(PROGRAMS / "many_threads.c"), str(count)
    trial.compile("threads", source, f"-DTURNS={turns}")
    trial.compile("marked", source, f"-DTURNS={turns}", "-DHARNESS_MARKERS_ONLY")

    for backend, event in (("perf", "task-clock"), ("qemu", "instructions")):
        [region] = trial.saved(f"`stat --backend {backend}`", "stat.json", "stat", "--backend",
                               backend, "-e", event, "./threads", number)["regions"]
        trial.expect("the calls and threads", (region["calls"], region["threads"]), (count, count))
    trial.expect("the instructions", region["counters"]["instructions"]["value"],
                 count * (1 + spin))

    run = trial.saved("`profile`", "profile.json", "profile", "./marked", number)
    trial.expect("the instructions", _expect_spins(trial, run, count)["self"]["instructions"],
                 count * spin)

    trial.harness(None, "instrument", "marked", "-o", "probed", "--include", "work",
                  "--include", "spin")
    _expect_spins(trial, trial.saved("`profile` with probes", "probed.json", "profile", "./probed",
                                     number), count)

    detail = trial.saved("`memory`", "memory.json", "memory", "./marked", number)["memory_detail"]
    trial.expect("the stacks that hold the frame",
                 sum(stack["peak"] > FRAME for stack in detail["stacks"]), count)
    trial.expect("the heap at its peak",
                 [each["at_peak"] for each in detail["heaps"][0]["functions"]
                  if each["chain"][0]["function"] == "work"], [count * BLOCK])
