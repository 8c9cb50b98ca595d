"""Programs that a translator can get wrong: each is counted exactly, or runs on with a warning."""

import struct
import unittest
from pathlib import Path

from tests.engines.native.native_case import PROGRAMS, NativeTest, count, main, optimised
from tests.support.paths import new_path
from tests.support.process import Word

FOLLOWED = ["restarts", "ignores_a_signal", "ignores_many_signals", "is_continued_without_a_stop",
            "writes_much", "shuts_out_sigtrap", "stops_a_child", "sees_faults", "shares_with_vfork",
            "execs_in_a_thread", "reads_the_clock", "generates_code", "discards_code",
            "patches_itself", "patches_ahead_of_a_thread", "patches_one_of_many",
            "calls_on_and_on", "checks_alignment", "mends_an_invalid_instruction"]
LET_GO = {"uses_gs": "uses the GS register", "filters_its_calls": "filters its system calls",
          "traces_a_child": "uses ptrace", "returns_far": "far branch",
          "takes_every_low_address": "addresses of the code cache",
          "asks_for_every_low_address": "addresses of the code cache",
          "is_let_go_while_its_parent_waits": "through /proc",
          "is_let_go_while_a_sibling_waits": "through /proc",
          "runs_code_that_it_cannot_read": "cannot be read",
          "patches_itself_through_proc": "through /proc", "serves_its_faults": "own page faults",
          "keeps_sigtrap_waiting": "keeps a SIGTRAP waiting", "is_flooded": "signals faster"}
REMARKED = {"gathers_much": "cut short", "limits_its_memory": "limit on its address space",
            "locks_its_memory": "mlockall"}


def situation(name: str, *flags: str) -> list[Word]:
    (source,) = (path for path in PROGRAMS.iterdir() if f"SITUATION({name})" in path.read_text())
    return [optimised(source, *flags), name]


class HardPrograms(NativeTest):
    def test_what_is_followed_is_counted_to_the_end(self) -> None:
        for name in FOLLOWED:
            with self.subTest(name):
                whole = self.same_as_plain(situation(name))
                self.assertEqual(whole.status, 0)
                self.assert_exact(whole)
                watched = self.same_as_plain(situation(name, "-static"), "--function", "spin")
                self.assertEqual(watched["instructions"], 2001)

    def test_handlers_see_the_programs_own_addresses_and_registers(self) -> None:
        self.assertEqual(count(*situation("sees_faults")).out.splitlines(),
                         ["11 at 1000 names 100 with 77", "4 at 0100 names 010 with 77",
                          "8 at 0010 names 001 with 77", "5 at 0001 names 000 with 77"])

    def test_what_cannot_be_followed_runs_on_and_is_a_lower_bound(self) -> None:
        for name, reason in LET_GO.items():
            with self.subTest(name):
                counted = self.same_as_plain(situation(name))
                self.assertEqual((counted.status, counted.bound), (0, "lower"))
                self.assertFalse(counted.run["complete"])
                self.assertIn(reason, counted.warnings)

    @unittest.skipUnless("ospke" in Path("/proc/cpuinfo").read_text(), "no protection keys here")
    def test_a_program_that_shuts_itself_out_of_the_cache_runs_on(self) -> None:
        counted = self.same_as_plain(situation("denies_itself_all_memory"))
        self.assertEqual((counted.status, counted.bound), (0, "lower"))
        self.assertIn("protection key", counted.warnings)

    def test_a_program_at_a_fixed_address_has_the_round_ones_below_it(self) -> None:
        self.assert_exact(self.same_as_plain(situation("wants_round_addresses", "-no-pie")))

    def test_what_a_program_may_notice_is_said(self) -> None:
        for name, remark in REMARKED.items():
            with self.subTest(name):
                counted = count(*situation(name))
                self.assert_exact(counted)
                self.assertIn(remark, counted.warnings)

    def test_the_kernels_own_vdso_runs_too(self) -> None:
        self.assert_exact(self.same_as_plain(situation("reads_the_clock"), "--cpu", "host"))

    def test_code_that_changes_unseen_is_found_out(self) -> None:
        counted = count(*situation("patches_its_file"))
        self.assertEqual((counted.out, counted.bound), ("5 1\n", "approximate"))
        self.assertIn("changed its read-only code", counted.warnings)

    def test_a_program_built_with_a_sanitizer_still_checks_for_leaks(self) -> None:
        command = situation("reads_the_clock", "-fsanitize=address")
        counted = self.same_as_plain(command)
        self.assertEqual((counted.status, counted.bound), (0, "lower"))
        remedy = "--env LSAN_OPTIONS=detect_leaks=0"
        self.assertIn(remedy, counted.warnings)
        self.assert_exact(self.same_as_plain(command, *remedy.split()))

    def test_threads_that_die_with_their_process_are_exact(self) -> None:
        for end, status in {"exit": 0, "kill": 137, "abort": 134}.items():
            with self.subTest(end):
                file = new_path("turns")
                file.write_bytes(bytes(4096))
                counted = count("--function", "churn", optimised("crowd-x86_64.c"), end, file)
                turns = sum(struct.unpack("<512q", file.read_bytes()))
                self.assertEqual(counted.status, status)
                self.assert_exact(counted)
                # Each of the three has run its increment, and up to two instructions more.
                self.assertIn(3 * turns - counted["instructions"], range(7))


if __name__ == "__main__":
    main()
