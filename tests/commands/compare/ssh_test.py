"""--ssh, against an sshd that the test starts on loopback as the user who runs it."""

import os
import shlex
import signal
import socket
import subprocess
import unittest
from pathlib import Path

from tests.commands.compare.compare_case import ECHO, EMPTY, LINGER, CompareTest
from tests.support.compiler import build
from tests.support.paths import HARNESS, KERNEL_SOURCES, ROOT
from tests.support.process import is_running, wait_until
from tests.support.results import named
from tests.support.targets import HOST

AWKWARD = ["a b", "it's", '"', "$HOME", "`echo x`", "$(echo x)", ";echo x", "*", "", "\\", "!\n-"]


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


class Ssh(CompareTest):
    def setUp(self) -> None:
        super().setUp()
        # The machine's PATH has only this folder and the system's tools.
        self.remote_bin = self.folder / "bin"
        self.remote_temporary = self.folder / "it's remote"
        self.remote_bin.mkdir()
        self.remote_temporary.mkdir()
        for key in "host", "user":
            self.tool("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        port = free_port()
        self.write("known_hosts", f"[127.0.0.1]:{port} " + (self.folder / "host.pub").read_text())
        self.write("sshd_config", f"""
            ListenAddress 127.0.0.1:{port}
            HostKey {self.folder}/host
            AuthorizedKeysFile {self.folder}/user.pub
            AuthenticationMethods publickey
            StrictModes no
            PidFile none
            SetEnv PATH={self.remote_bin}:/usr/bin:/bin "TMPDIR={self.remote_temporary}" \
                   HOME={self.folder}
            """)
        self.write("ssh config", f"""
            HostName 127.0.0.1
            Port {port}
            IdentityFile {self.folder}/user
            IdentitiesOnly yes
            IdentityAgent none
            UserKnownHostsFile {self.folder}/known_hosts
            GlobalKnownHostsFile none
            KexAlgorithms curve25519-sha256
            BatchMode yes
            Host refusing
              User nobody-of-this-name
            """)
        self.ssh = ("--ssh-options", f"-F {shlex.quote('ssh config')}", "--ssh", "board")
        if os.getuid() == 0:
            # Root's sshd needs this empty folder, which Debian makes only as the service starts.
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
        log = self.folder / "sshd.log"
        log.touch()
        server = subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", self.folder / "sshd_config",
                                   "-E", log])
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        wait_until(lambda: "listening" in log.read_text() or server.poll() is not None,
                   "sshd listens")
        self.assertIsNone(server.poll(), log.read_text())

    def tearDown(self) -> None:
        wait_until(lambda: not any(self.remote_temporary.iterdir()), "the machine has cleaned up")

    def install_harness(self) -> None:
        (self.remote_bin / "harness").symlink_to(HARNESS)

    def test_the_probe_reports_where_there_is_no_harness(self) -> None:
        runs = self.compare(KERNEL_SOURCES / "fir.c", *self.ssh, "-r", "3").runs
        run = runs["board -O2"]
        self.assertEqual((len(runs), run["backend"], run["target"]), (1, "probe", HOST))
        self.assert_printed(run, "fir 2048: ok\n")
        region = named(run["regions"], "fir")
        self.assertEqual(region["calls"], 8)
        for part in region, named(run["phases"], "main"):
            self.assertEqual(len(part["counters"]["time"]["samples"]), 3)

    def test_a_suite_has_the_same_iterations_here_and_there(self) -> None:
        self.install_harness()
        suite = build(ROOT / "tests/programs/suite.cpp", HOST, "-O2", "-lbenchmark", name="old")
        runs = self.compare(suite, *self.ssh, "--target", HOST, "--no-models", "-r", "0", "--",
                            "--benchmark_filter=many/57").runs
        self.assertEqual([[region["items"] for region in run["regions"]] for run in runs.values()],
                         [[10000], [10000]])

    def test_harness_measures_where_it_is_installed(self) -> None:
        self.install_harness()
        runs = self.compare(KERNEL_SOURCES / "fir.c", *self.ssh, "--target", "armv7",
                            "-r", "2").runs
        self.assertEqual(list(runs), ["armv7 -O2", "board -O2"])
        run = runs["board -O2"]
        region = named(run["regions"], "fir")
        self.assertEqual(run["machine"]["ssh"], "board")
        self.assertGreater(region["counters"]["instructions"]["value"], 8 * 2048 * 32 // 16)
        for clock in run["times"]["elapsed"], region["counters"]["time"]:
            self.assertEqual(len(clock["samples"]), 2)

    def test_every_word_arrives_as_it_is(self) -> None:
        name = "it's $(a) `b` ;c"
        arguments = [self.write(name + ".c", ECHO), *self.ssh, "-r", "1", "--argv0", name,
                     "--env", f"WORD={name}", "--input", self.write("input", "\0end\n"),
                     "--", *AWKWARD]
        expected = "".join(f"[{word}]" for word in AWKWARD) + f"<{name}>\0end\n"
        self.assert_printed(self.compare(*arguments).runs["board -O2"], expected)
        self.install_harness()
        self.assert_printed(self.compare(*arguments).runs["board -O2"], expected)

    def test_a_binary_goes_there_with_its_files_if_it_fits(self) -> None:
        self.install_harness()
        self.tool("riscv64-linux-gnu-gcc", self.write("empty.c", EMPTY), "-static", "-o", "other")
        data = self.write("data/it's $x", "copied\n" * 100000)
        runs = self.compare("/bin/cat", "other", *self.ssh, "--ssh-copy", data, "-r", "1",
                            "--", "it's $x").runs
        self.assertEqual(list(runs), ["cat board", "other"])
        self.assert_printed(runs["cat board"], "copied\n" * 100000)

    def test_a_binary_with_no_probe_needs_harness(self) -> None:
        done = self.compare("/bin/true", *self.ssh, status=2)
        self.assert_failed(done.runs["true board"], "install harness there")

    def test_the_program_is_built_for_the_machine(self) -> None:
        uname = self.remote_bin / "uname"
        uname.write_text('#!/bin/sh\ntest "$1" = -m && echo riscv64 || /bin/uname "$1"\n')
        uname.chmod(0o755)
        self.install_harness()
        self.compare(self.write("empty.c", EMPTY), *self.ssh, "--keep", ".", "--backend", "qemu")
        self.assertIn("RISC-V", self.tool("readelf", "-h", "board-O2"))

    def test_a_machine_that_refuses_loses_no_other(self) -> None:
        done = self.compare(self.write("echo.c", ECHO), *self.ssh, "--ssh", "refusing", "-r", "1",
                            status=2)
        self.assert_printed(done.runs["board -O2"], "<>")
        self.assert_failed(done.runs["refusing"], "Permission denied")

    def test_a_timeout_ends_the_program_and_its_children(self) -> None:
        pids = self.folder / "pids"
        done = self.compare(self.write("linger.c", LINGER), *self.ssh, "--timeout", "1", "--", pids,
                            status=2)
        self.assert_failed(done.runs["board -O2"], "--timeout")
        wait_until(lambda: not any(map(is_running, pids.read_text().split())), "they have ended")

    def test_a_signal_here_ends_the_program_there(self) -> None:
        self.stop_while_lingering(signal.SIGTERM, *self.ssh)
        self.install_harness()
        self.stop_while_lingering(signal.SIGKILL, *self.ssh)


if __name__ == "__main__":
    unittest.main()
