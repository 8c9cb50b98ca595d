"""A log says how its program ended, and the gate passes only one that succeeded."""

import unittest
from pathlib import Path

from tests.runtime.linux.recorder import PROGRAMS, linked
from tests.support.firmware import emulator, image, semihosting
from tests.support.paths import FIXTURES, new_file, new_path
from tests.support.process import harness, output, run
from tests.support.results import Json, Result

PROGRAM = linked("gcc -O1", "endings.c")


def log_of(*arguments: str, program: Path = PROGRAM) -> Path:
    log = new_path("run.log")
    run(program, *arguments, status=None, HARNESS_OUTPUT=log, HARNESS_EVENTS="time")
    return log


def as_log(text: str) -> Path:
    return new_file("run.log", text)


def runs_in(log: Path) -> list[Json]:
    return Result.of("collect", log).runs


def endings(log: Path) -> list[tuple[int | None, bool]]:
    return [(each.get("exit_status"), each["complete"]) for each in runs_in(log)]


def gate(old: Path, new: Path, limit: str = "time=+100000000%") -> int:
    return harness("compare", old, new, "--limit", limit, status=None).returncode


class Linux(unittest.TestCase):
    def test_every_ending(self) -> None:
        for arguments, ending in {
            "0": (0, True), "3": (3, True), "259": (3, True), "open": (0, False),
            "trap": (None, False), "abort": (None, False), "_exit": (None, False),
            "0 0": (0, True), "0 5": (0, True), "4 0": (4, True), "0 exec": (0, True),
            "0 idle_exit": (0, True), "0 trap": (0, False), "0 _exit": (0, False),
            "trap 0": (None, False), "idle0 0": (0, True), "idle6 0": (6, True),
            "idletrap 0": (None, False),
        }.items():
            with self.subTest(arguments):
                log = log_of(*arguments.split())
                self.assertEqual(endings(log), [ending])
                self.assertEqual(gate(log, log), 0 if ending == (0, True) else 2)

    def test_the_regions_of_a_run_that_lost_a_process_are_lower_bounds(self) -> None:
        self.assertEqual(runs_in(log_of("0", "trap"))[0]["bounds"]["regions.work.time"], "lower")
        for backend in ("probe", "perf"):
            result = Result.of("stat", "--backend", backend, "-e", "page-faults", PROGRAM, "0",
                               "_exit", status=None)
            self.assertFalse(result.run["complete"], backend)

    def test_the_status_is_known_wherever_the_runtime_is_linked(self) -> None:
        library = linked("gcc -O1 -fPIC", "endings.c", link=("-shared",))
        shared = new_path("shared")
        run("gcc", library, "-o", shared)
        for program in (shared, linked("gcc -O1", "endings.c", link=("-static",))):
            self.assertEqual(endings(log_of("7", program=program)), [(7, True)])

    def test_a_crash_among_several_programs_is_a_run(self) -> None:
        text = "".join(log_of(way).read_text() for way in ("0", "trap", "2"))
        self.assertEqual(endings(as_log(text)), [(0, True), (None, False), (2, True)])

    def test_no_lines_that_are_lost_or_repeated_hide_a_failure(self) -> None:
        good = log_of("0", "0")
        lines = log_of("1", "0").read_text().splitlines(keepends=True)
        for place in range(1, len(lines)):
            for changed in (lines[:place], lines[:place] + lines[place + 1:],
                            lines + lines[place - 1:place + 1]):
                self.assertEqual(gate(good, as_log("".join(changed))), 2, changed)

    def test_an_old_log_has_no_status_and_still_gates(self) -> None:
        for name in ("wire-1.log", "wire-1-firmware.log"):
            log = FIXTURES / name
            self.assertEqual(endings(log), [(None, True)])
            self.assertEqual(gate(log, log, "cycles=+1%"), 0)


class Firmware(unittest.TestCase):
    @staticmethod
    def console(way: str, target: str = "cortex-a15") -> str:
        return output(*emulator(target, image(target, PROGRAMS / "endings.c")), *semihosting(way),
                      status=None, timeout=100)

    def test_every_ending(self) -> None:
        for way, ending in {"0": (0, True), "3": (3, True), "open": (0, False),
                            "trap": (132, True), "abort": (134, True)}.items():
            with self.subTest(way):
                log = as_log(self.console(way))
                self.assertEqual(endings(log), [ending])
                self.assertEqual(gate(log, log, "instructions=+1%"), 0 if way == "0" else 2)
        self.assertEqual(endings(as_log(self.console("trap", "cortex-m4"))), [(132, True)])

    def test_each_boot_has_its_own_ending(self) -> None:
        log = as_log(self.console("trap") + self.console("0"))
        self.assertEqual(endings(log), [(132, True), (0, True)])

    def test_a_boot_that_was_reset_before_its_end_is_incomplete(self) -> None:
        text = self.console("0")
        log = as_log(text[:text.index("@harness1 0 0 begin report=1")] + text)
        self.assertEqual(endings(log), [(None, False), (0, True)])

    def test_a_last_report_that_was_lost_whole_is_missed(self) -> None:
        text = self.console("0")
        log = as_log(text[:text.index("@harness1 0 0 begin report=1")] +
                     text[text.index("@harness1 0 0 exit"):])
        self.assertEqual(endings(log), [(0, False)])


if __name__ == "__main__":
    unittest.main()
