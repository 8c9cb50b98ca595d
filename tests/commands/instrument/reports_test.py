"""How a report gets from an instrumented program to a result, and what is refused on the way."""

import json
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from tests.commands.instrument.probed_case import KNOWN_CALLS, PROGRAMS, Pair, build_pair, profile
from tests.support.paths import HARNESS, ROOT, new_folder, new_path
from tests.support.process import Word, harness, run
from tests.support.profiles import Profile
from tests.support.results import named, read_runs


def life(*options: str) -> Pair:
    return build_pair(PROGRAMS / "life.c", "x86_64", "-O2", "-fno-ipa-cp", "-fno-ipa-sra",
                      options=options)


def log_of(program: Path, task: str) -> Path:
    folder = new_folder()
    run(program, task, cwd=folder)
    return folder / "harness-calls.log"


def collect(log: Path, image: Path) -> Profile:
    """The log's last run."""
    result = Profile.of("collect", log, "--elf", image)
    return Profile(result.done, result.path, result.runs[-1:])


def calls_in(saved: Path, *names: str) -> list[int]:
    """Those of the file's last run."""
    return [named(read_runs(saved)[-1]["functions"], name)["calls"] for name in names]


def listen(image: Path, saved: Path) -> tuple["subprocess.Popen[str]", dict[str, str]]:
    collector = subprocess.Popen(
        [HARNESS, "collect", "--listen", "tcp://127.0.0.1:0", "--elf", image, "--save", saved,
         "--timeout", "100s"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert collector.stderr
    return collector, os.environ | {"HARNESS_OUTPUT": collector.stderr.readline().split()[-1]}


class Reports(unittest.TestCase):
    def refused(self, *arguments: Word, status: int = 2) -> str:
        said = harness(*arguments, status=status).stderr
        self.assertEqual(said.count("\n"), 1, said)
        return said

    def test_threads_that_reach_their_first_probe_together_start_one_log(self) -> None:
        pair = build_pair(ROOT / "bench/programs/many_threads.c", "x86_64", "-O2", "-pthread",
                          "-DTURNS=10", options=("--include", "spin"))
        for _ in range(40):
            self.assertEqual(log_of(pair.probed, "16").read_text().count("started=1"), 1)

    def test_a_file_gives_what_profile_does(self) -> None:
        image = life("--coverage").probed
        collected, direct = collect(log_of(image, "fork"), image), profile(image, "fork")
        self.assertEqual(collected.calls("leaf"), [124])
        self.assertIn("Functions by self time", collected.out)
        self.assertEqual(collected.lines("life.c"), direct.lines("life.c"))
        self.assertEqual(collected.callers("leaves"), direct.callers("leaves"))

    def test_a_signal_asks_for_a_report_over_tcp(self) -> None:
        image, saved = life("--report-on", "USR1").probed, new_path("result.json")
        collector, variables = listen(image, saved)
        with collector, subprocess.Popen([image, "endless"], env=variables,
                                         stdout=subprocess.PIPE) as program:
            assert program.stdout
            program.stdout.readline()
            program.send_signal(signal.SIGUSR1)
            collector.wait()
            self.assertIsNone(program.poll())
            program.kill()
        self.assertEqual(calls_in(saved, "leaf", "never_ends"), [12, 1])

    def test_a_function_s_return_asks_for_one(self) -> None:
        image, saved = life("--report-at", "leaves").probed, new_path("result.json")
        collector, variables = listen(image, saved)
        with collector, subprocess.Popen([image, "endless"], env=variables,
                                         stdout=subprocess.DEVNULL) as program:
            collector.wait()
            program.kill()
        self.assertEqual(calls_in(saved, "leaf"), [12])

    def test_a_report_waits_for_the_function_s_tail_call(self) -> None:
        seen = profile(life("--report-at", "steps").probed, "step", status=128 + signal.SIGKILL)
        self.assertEqual(seen.callers("leaves"), {"steps": 1})
        self.assertEqual(seen.calls("leaf"), [9])

    def test_what_runs_before_the_probes_is_unknown(self) -> None:
        seen = profile(build_pair(KNOWN_CALLS, "cortex-m4", "-O2",
                                  options=("--include", "@user", "--include", "memset")).probed)
        self.assertRegex(seen.warnings, "before the probes start.*memset")

    def test_a_function_too_short_to_time_is_neither_new_nor_gone(self) -> None:
        seen = profile(build_pair(PROGRAMS / "slices.c", "x86_64", "-O2", options=()).probed)
        result, base = json.loads(seen.path.read_text()), new_path("base.json")
        result["runs"][0]["functions"][seen["four"]["id"]]["self"]["ns"] = 0
        base.write_text(json.dumps(result))
        [row] = [line for line in harness("compare", base, seen.path).stdout.splitlines()
                 if "four" in line.split()]
        self.assertIn("100", row.split())
        self.assertNotIn("new", row.split())

    def test_other_commands_say_that_probes_count(self) -> None:
        self.assertIn("is instrumented", harness("stat", "--env", "HARNESS_OUTPUT=/dev/null",
                                                 life().probed).stderr)

    def test_firmware_reports_through_semihosting(self) -> None:
        pair = build_pair(KNOWN_CALLS, "cortex-m4", "-O2", options=("--sink", "semihosting"))
        self.assertEqual(profile(pair.probed).calls("leaf"), [30])

    def test_the_cores_flags_may_be_in_a_file_of_options(self) -> None:
        folder = new_folder()
        (folder / "main.c").write_text("volatile int n;\nint main(void) { return n * n + n; }\n")
        (folder / "the core").write_text("-mcpu=cortex-m0\r\n-mthumb\r\n")
        (folder / "options").write_text(f"-O2 '@{folder}/the core'\n")
        (folder / "loop").write_text(f"@{folder}/loop\n")

        def instrument(*flags: str, status: int = 0) -> str:
            return harness("instrument", "-o", folder / "out", "--sink", "semihosting", "--",
                           "arm-none-eabi-gcc", *flags, folder / "main.c", "--specs=nosys.specs",
                           status=status).stderr

        instrument("-O2", "-mcpu=cortex-m0", "-mthumb")
        expected = (folder / "out").read_bytes()
        instrument(f"@{folder}/options")
        self.assertEqual((folder / "out").read_bytes(), expected)
        self.assertIn("names itself", instrument(f"@{folder}/loop", status=2))

    def test_quotes_in_the_prefix_and_in_tmpdir(self) -> None:
        prefix = new_path("it's \"here")
        (prefix / "bin").mkdir(parents=True)
        shutil.copy(HARNESS, prefix / "bin")
        (prefix / "cmake_install.cmake").touch()  # as a build tree, whose layout is fixed
        (prefix / "share").mkdir()
        (prefix / "share/harness").symlink_to(ROOT)
        probed = new_path("probed")
        run(prefix / "bin/harness", "instrument", build_pair(KNOWN_CALLS, "x86_64", "-O2").plain,
            "-o", probed, TMPDIR=prefix)
        self.assertEqual(profile(probed).calls("leaf"), [30])

    def test_a_timeline_is_bounded_and_has_regions(self) -> None:
        seen = profile(life("--timeline", "6").probed, "region")
        events = json.loads(harness("report", seen.path, "--format", "trace").stdout)["traceEvents"]
        spans = sorted((event for event in events if event["ph"] == "X"),
                       key=lambda event: float(event["ts"]))
        self.assertEqual([event["name"] for event in spans],
                         ["main", "has_region", "three", "leaves", "leaf", "leaf"])
        self.assertIn("1 later call had no room", seen.warnings)

    def test_a_damaged_log_is_marked_and_claims_no_gap_in_coverage(self) -> None:
        image = life("--coverage").probed
        log = log_of(image, "deep")
        lines = log.read_text().splitlines(keepends=True)
        kept = [line for line in lines if " blocks " not in line and " edge " not in line]
        log.write_text("".join(kept))
        seen = collect(log, image)
        self.assertFalse(seen.run["complete"])
        self.assertEqual({row[2] for row in seen.lines("life.c").values()}, {None})
        self.assertNotIn("never ran", seen.out)

    def test_a_crash_gives_no_profile(self) -> None:
        said = harness("profile", life().probed, "crash", status=125).stderr
        self.assertIn("sent no report", said)

    def test_the_wrong_image_is_refused(self) -> None:
        log = log_of(life().probed, "deep")
        self.assertIn("another instrumented image",
                      self.refused("collect", log, "--elf", life("--coverage").probed))
        self.assertIn("is not instrumented", self.refused("collect", log, "--elf", life().plain))
        self.assertIn("--elf", self.refused("collect", log))

    def test_the_input_is_never_changed(self) -> None:
        pair, out = life(), new_path("out")
        before = pair.plain.read_bytes()
        self.refused("instrument", pair.plain, "-o", pair.plain)
        self.assertIn("instrumented already", self.refused("instrument", pair.probed, "-o", out))
        self.assertIn("leaves", self.refused("instrument", pair.plain, "-o", out, "--include",
                                             "leavs"))
        self.refused("instrument", KNOWN_CALLS, "-o", out)
        self.assertFalse(out.exists())
        harness("instrument", pair.plain, "-o", out)
        self.assertEqual(pair.plain.read_bytes(), before)

    def test_patterns_choose_functions(self) -> None:
        seen = profile(life("--include", "lea*", "--exclude", "leaf").probed, "threads")
        self.assertEqual({each["name"] for each in seen.functions}, {"leaves", "leaves_handlers"})

    def test_what_cannot_be_patched_is_listed_with_its_reason(self) -> None:
        pair = build_pair(KNOWN_CALLS, "x86_64", "-O2", "-static",
                          options=("--include", "@user", "--include", "_exit"))
        self.assertIn("skipped _exit: it makes a system call", pair.summary)
        self.assertIn("no probes, so they count as part of their callers: _exit",
                      profile(pair.probed).warnings)


if __name__ == "__main__":
    unittest.main()
