"""Every example of the help works as it is printed, given the files that it names.

Only what would reach outside the test is replaced: ssh, the serial port and the port number.
"""

import os
import pty
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.commands.help.help_case import COMMANDS, examples_of, shell_environment
from tests.support.paths import ROOT
from tests.support.targets import BOARDS, BOARDS_FOLDER

BOARD = BOARDS["cortex-m4"]

# What stands for the other machine is a shell on this one.
SSH = '#!/bin/sh\nfor command; do :; done\nexec sh -c "$command"\n'
FILES = """
    cp "$ROOT/tests/commands/help/kernel.c" .
    gcc -O1 -g -I"$ROOT" kernel.c "$ROOT/harness/harness.c" -o kernel
    aarch64-linux-gnu-gcc -O1 -static -I"$ROOT" -DHARNESS_MARKERS_ONLY kernel.c -o kernel-aarch64
    arm-none-eabi-gcc $CFLAGS -O1 -g -I"$ROOT" -DHARNESS_MARKERS_ONLY -c kernel.c -o fw.o
    arm-none-eabi-gcc $CFLAGS -O1 -c "$ROOT/backends/boards/cortex-m4/board.c"
    arm-none-eabi-gcc $CFLAGS fw.o $LDFLAGS -Wl,-Map=fw.map,--cref -o fw.elf
    cp fw.elf old.elf
    harness stat --clean-env --backend qemu --save base.json ./kernel
    cp base.json new.json
    mkdir results && cp base.json new.json results
    git init -q && git config user.name test && git config user.email test@example.com
    git add kernel.c && git commit -qm one && git tag v1 && git commit -qm two --allow-empty
    HARNESS_OUTPUT=sent.log ./kernel
    printf '%s\\n' 'cmake_minimum_required(VERSION 3.19)' 'project(kernel C)' \\
        'add_executable(bench kernel.c)' > CMakeLists.txt
"""


class HelpExamplesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        ssh = self.folder / "tools/ssh"
        ssh.parent.mkdir()
        ssh.write_text(SSH)
        ssh.chmod(0o755)
        (self.folder / "boards").symlink_to(BOARDS_FOLDER)
        link = ["board.o", "-Lboards", "-Tboards/cortex-m4/board.ld", *BOARD["link_flags"]]
        self.environment = shell_environment(ssh.parent) | {
            "ROOT": str(ROOT), "CFLAGS": " ".join(BOARD["compile_flags"]),
            "LDFLAGS": " ".join(link)}
        self.finish(self.start(FILES))

    def start(self, line: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(["bash", "-ec", line], cwd=self.folder, env=self.environment,
                                   stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                   stderr=subprocess.STDOUT, text=True)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: subprocess.Popen[str]) -> str:
        said = process.communicate(timeout=120)[0]
        self.assertEqual(process.returncode, 0, said)
        return said

    def run_example(self, example: str) -> str:
        if "/dev/ttyUSB0" in example:
            board, port = pty.openpty()
            self.addCleanup(os.close, board)
            self.addCleanup(os.close, port)
            process = self.start(example.replace("/dev/ttyUSB0", os.ttyname(port)))
            assert process.stdout
            self.assertIn("waiting for a report", process.stdout.readline())
            os.write(board, (self.folder / "sent.log").read_bytes())
        elif "--listen" in example:
            process = self.start(re.sub(r"tcp://\S+", "tcp://127.0.0.1:0", example))
            assert process.stdout
            [address] = re.findall(r"tcp://127\.0\.0\.1:\d+", process.stdout.readline())
            self.finish(self.start(f"HARNESS_OUTPUT={address} ./kernel"))
        else:
            process = self.start(example)
        return self.finish(process)

    def test_each_succeeds_and_writes_what_it_names(self) -> None:
        for command in COMMANDS:
            self.assertTrue(examples_of(command), command)
            for example in examples_of(command):
                with self.subTest(example):
                    written = [self.folder / name
                               for name in re.findall(r"(?:-o|--save) (\S+)", example)]
                    for path in written:
                        path.unlink(missing_ok=True)
                    said = self.run_example(example)
                    self.assertTrue(said or written)
                    self.assertTrue(all(path.stat().st_size > 0 for path in written))


if __name__ == "__main__":
    unittest.main()
