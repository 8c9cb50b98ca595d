"""A full disk, a closed pipe or a kill leaves old files as they were, and no process behind."""

import json
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from tests.commands.input.input_case import InputTest
from tests.support.paths import FIXTURES, HARNESS
from tests.support.process import Word, eventually

RESULT = FIXTURES / "result-1-sections.json"
LOG = FIXTURES / "wire-1.log"
STAT = ("stat", "-e", "task-clock")


class SafeOutput(InputTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "out").mkdir()
        self.write("out/old", "old\n")

    def assert_untouched(self, what: object) -> None:
        files = {path.name: path.read_text() for path in (self.folder / "out").iterdir()}
        self.assertEqual(files, {"old": "old\n"}, what)

    def writers(self, path: str) -> list[tuple[Word, ...]]:
        image = self.assemble("a.elf")
        commands: list[tuple[Word, ...]] = [
            ("report", RESULT, "-o", path), ("collect", LOG, "--save-log", path),
            ("collect", LOG, "--append", "-o", path), (*STAT, "--append", "-o", path, "true")]
        for flag in ("-o", "--save"):
            commands += [("compare", RESULT, flag, path), ("collect", LOG, flag, path),
                         ("size", image, flag, path), ("memory", "--static", flag, path, image),
                         (*STAT, flag, path, "true")]
        return commands

    def test_a_file_that_cannot_grow(self) -> None:
        for command in self.writers("out/old"):
            done = self.attempt(*command, file_size=16)
            self.assertIn(done.returncode, (2, 125), command)
            self.assertIn("cannot write 'out/old': File too large", done.stderr, command)
            self.assert_untouched(command)

    def test_a_full_device(self) -> None:
        for command in self.writers("/dev/full"):
            done = self.attempt(*command)
            self.assertIn(done.returncode, (2, 125), command)
            self.assertIn("cannot write '/dev/full': No space left", done.stderr, command)

    def test_a_closed_pipe_does_not_lose_the_result(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        image = self.assemble("a.elf")
        for command in (("compare", str(RESULT)), ("collect", str(LOG)), ("size", image),
                        ("memory", "--static", image), (*STAT, "-o", "/dev/stdout", "true")):
            self.write("out/old", "old\n")
            self.attempt(command[0], "--save", "out/old", *command[1:], stdout=writer)
            self.assertIn('"runs"', (self.folder / "out/old").read_text(), command)

    def processes(self) -> dict[int, str]:
        """Those that run in this test's folder or below it, which only its own can."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if (entry / "cwd").readlink().is_relative_to(self.folder.resolve()):
                    found[int(entry.name)] = (entry / "exe").readlink().name
            except OSError:
                continue
        return found

    def end_all(self) -> None:
        for pid in self.processes():
            os.kill(pid, signal.SIGKILL)

    def test_a_kill(self) -> None:
        self.addCleanup(self.end_all)
        (self.folder / "tmp").mkdir()
        self.write("spin.c", "int main(void) { for (;;) {} }\n")
        self.tool("aarch64-linux-gnu-gcc", "-static", "spin.c", "-o", "spin")
        os.mkfifo(self.folder / "never.h")
        self.write("stuck.c", '#include "never.h"\n')
        save = ("--save", "out/old")
        cases = [((*STAT, *save, "sleep", "100"), "sleep"),
                 (("stat", *save, "./spin"), "qemu"), (("profile", *save, "./spin"), "qemu"),
                 (("memory", "--no-static", *save, "./spin"), "qemu"),
                 (("compare", *save, "spin"), "qemu"),
                 (("compare", *save, "--target", "aarch64", "stuck.c"), "cc1"),
                 (("instrument", "-o", "out/old", "--", "arm-none-eabi-gcc", "-mcpu=cortex-m4",
                   "stuck.c"), "cc1")]
        for command, awaited in cases:
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL):
                with self.subTest(command=command, signal=number.name):
                    self.kill(command, awaited, number)

    def kill(self, command: tuple[str, ...], awaited: str, number: int) -> None:
        self.write("out/old", "old\n")
        process = subprocess.Popen(["env", "--default-signal", HARNESS, *command], cwd=self.folder,
                                   env=os.environ | {"TMPDIR": str(self.folder / "tmp")},
                                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                   stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

        def is_under_way() -> bool:
            """One that only tells its version does not last."""
            before = self.processes().items()
            time.sleep(0.1)
            return any(name.startswith(awaited) for _, name in before & self.processes().items())

        self.assertTrue(eventually(lambda: process.poll() is not None or is_under_way(), 30))
        self.assertIsNone(process.poll())
        process.send_signal(number)
        self.assertNotEqual(process.wait(timeout=30), 0)
        self.assertTrue(eventually(lambda: not self.processes(), 30), self.processes())
        self.assertEqual(os.listdir(self.folder / "tmp"), [])
        self.assertEqual(os.listdir(self.folder / "out"), ["old"])
        if (text := (self.folder / "out/old").read_text()) != "old\n":
            self.assertNotEqual(number, signal.SIGKILL)
            self.assertFalse(json.loads(text)["runs"][0]["complete"])


if __name__ == "__main__":
    unittest.main()
