"""An instrumented program keeps its protections and limits, and code that it copies stays whole."""

import itertools
import re
import shutil
import signal
import unittest
from pathlib import Path

from tests.commands.instrument.probed_case import (KNOWN_CALLS, PROCESSES, PROGRAMS, build_pair,
                                                   instrumented, profile)
from tests.support.compiler import build
from tests.support.matrix import each_value
from tests.support.paths import new_folder, new_path
from tests.support.process import Word, harness, run
from tests.support.results import Json, Result
from tests.support.targets import HOST

IS_X86 = HOST == "x86_64"


def ran(*command: Word) -> tuple[int, str]:
    done = run(*command, status=None, cwd=new_folder(), timeout=60)
    return done.returncode, done.stdout


def headers(program: Path) -> list[str]:
    return re.findall(r"^  ([A-Z_]+) +0x", ran("readelf", "-lW", program)[1], re.MULTILINE)


class Surroundings(unittest.TestCase):
    def test_code_that_is_copied_gets_no_probes(self) -> None:
        for (target, mode), kind in itertools.product(PROCESSES, ["-pie", "-static"]):
            with self.subTest(target=target, mode=mode, kind=kind):
                pair = build_pair(PROGRAMS / "copied.c", target, mode, "-O1", kind)
                skipped = re.findall(r"skipped (\w+): the program may read", pair.summary)
                self.assertEqual(sorted(skipped),
                                 ["after_label", "by_helper", "by_loop", "by_memcpy", "in_section"])
                seen = profile(pair.probed)
                self.assertEqual(seen.out, "10 20 30 40 50 60\n")
                self.assertEqual(seen.calls("only_called", "run_copy"), [1, 5])

    def test_every_header_and_note_is_kept(self) -> None:
        for (target, mode), kind in itertools.product(PROCESSES[:3], ["-pie", "-static"]):
            with self.subTest(target=target, kind=kind):
                pair = build_pair(PROGRAMS / "life.c", target, mode, "-O2", kind)
                self.assertEqual(sorted(headers(pair.probed)),
                                 sorted([*headers(pair.plain), "LOAD"]))
                self.assertNotIn("do not strip", pair.summary)
                before, after = (re.findall(r"Build ID.*|OS: .*|Properties.*",
                                            ran("readelf", "-n", file)[1])
                                 for file in (pair.plain, pair.probed))
                self.assertEqual(after, before)
                # The notes of markers have moved, and still lead to them.
                counted = harness("stat", "--backend", "qemu", "--env", "HARNESS_OUTPUT=/dev/null",
                                  build_pair(PROGRAMS / "life.c", target, mode, "-O2", kind,
                                             options=("--exclude", "has_region")).probed, "region")
                self.assertIn("three", counted.stderr + counted.stdout)

    def test_bti_stays_on_and_is_met(self) -> None:
        plain = build(PROGRAMS / "guarded-aarch64.c", "aarch64", "-O2", "-static", "-nostdlib",
                      "-mbranch-protection=standard")
        pair = instrumented(plain, "--coverage", "--include", "*")
        self.assertNotRegex(pair.summary, "skipped (leaf|signs|calls)")
        for program in (pair.plain, pair.probed):
            self.assertEqual(ran("qemu-aarch64", "-cpu", "max", program)[0], 13)
            self.assertEqual(ran("qemu-aarch64", "-cpu", "max", program, "stray")[0],
                             -signal.SIGILL)
        self.assertEqual(profile(pair.probed, status=13).calls("leaf", "signs"), [8, 4])

    @unittest.skipUnless(IS_X86, "the program steps itself")
    def test_a_shadow_stack_and_ibt_are_met(self) -> None:
        options = ("--coverage", "--include", "@user", "--include", "qsort", "--exclude", "on_step")
        for flag in ["-fplt", "-fno-plt"]:
            with self.subTest(flag=flag):
                pair = build_pair(PROGRAMS / "stepped-x86_64.c", "x86_64", "-O2", "-fcf-protection",
                                  flag, "-mno-red-zone", "-Wl,-z,ibt,-z,shstk,-z,now",
                                  options=options)
                self.assertEqual(ran(pair.plain), (0, "1 0 0\n"))
                seen = profile(pair.probed)
                self.assertEqual(seen.out, "1 0 0\n")
                self.assertEqual(seen.callers("order"), {"qsort": 1})
                self.assertEqual(seen.callers("leaf"), {"works": 5})
                self.assertIn("GNU_PROPERTY", headers(pair.probed))

    @unittest.skipUnless(IS_X86, "QEMU has no seccomp")
    def test_sandboxes_and_limits(self) -> None:
        for kind, options in [("-pie", ()), ("-static", ()), ("-pie", ("--include", "leaf"))]:
            pair = build_pair(PROGRAMS / "confined.c", "x86_64", "-O2", kind, options=options)
            for task in ["strict", "filter", "clock", "files", "space"]:
                with self.subTest(kind=kind, options=options, task=task):
                    self.assertEqual([ran(pair.plain, task), ran(pair.probed, task)],
                                     [(0, "done\n")] * 2)
            stopped = profile(pair.probed, "filter")
            self.assertEqual((stopped.run["complete"], stopped.calls("leaf")), (False, [1]))
            self.assertIn("sandbox", stopped.warnings)
            whole = profile(pair.probed, "name")
            self.assertEqual((whole.run["complete"], whole.calls("leaf")), (True, [2]))

    def test_calls_before_the_start_and_after_exit_count(self) -> None:
        for (target, mode), kind in itertools.product(PROCESSES[:3], ["-pie", "-static"]):
            with self.subTest(target=target, kind=kind):
                probed = build_pair(PROGRAMS / "confined.c", target, mode, "-O2", kind).probed
                self.assertEqual(profile(probed, "flush").calls("in_resolver", "in_flush"), [1, 1])
                self.assertEqual(profile(probed, "raw", status=3).calls("leaf"), [2])

    def test_a_log_says_how_its_program_ended(self) -> None:
        probed = build_pair(PROGRAMS / "life.c", HOST, "-O2",
                            options=("--report-at", "steps")).probed

        def collected(*tasks: str, under: tuple[str, ...] = ()) -> list[Json]:
            log = new_path("log")
            for task in tasks:
                ran("env", f"HARNESS_OUTPUT={log}", *under, probed, task)
            return Result.of("collect", log, "--elf", probed).runs

        runs = collected("exit", "fork", "step", "crash")
        self.assertEqual([(each.get("exit_status"), each["complete"]) for each in runs],
                         [(5, True), (0, True), (None, False), (None, False)])
        [emulated] = collected("deep", under=(f"qemu-{HOST}",))
        self.assertIn("emulator", " ".join(emulated["warnings"]))

    def test_a_coroutine_keeps_its_callees(self) -> None:
        for (target, mode), level in each_value(PROCESSES[:3], ["-O2", "-O0"]):
            with self.subTest(target=target, level=level):
                seen = profile(build_pair(PROGRAMS / "coroutines.c", target, mode, level).probed)
                for name in ["first", "second", "third"]:
                    self.assertEqual(seen.callers(f"in_{name}"), {name: 10})
                self.assertEqual(seen.callers("in_resume"), {"resumes": 20})
                self.assertEqual(seen.callers("resumes"), {"main": 20})
                self.assertNotIn("had not returned", seen.warnings)

    @unittest.skipUnless(shutil.which("musl-gcc"), "needs musl-gcc")
    def test_programs_of_musl(self) -> None:
        for kind in ["-static", "-pie"]:
            with self.subTest(kind=kind):
                plain = new_path("plain")
                run("musl-gcc", "-O2", "-g", kind, KNOWN_CALLS, "-o", plain)
                seen = profile(instrumented(plain).probed)
                self.assertEqual(seen.calls("main", "leaf", "recurse"), [1, 30, 50])
                self.assertTrue(seen.run["complete"])


if __name__ == "__main__":
    unittest.main()
