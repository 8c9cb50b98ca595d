"""The installing steps of the scripts, against stand-ins for dpkg, apt, sudo and micromamba."""

import shutil
import subprocess
import unittest

from tests.support.case import ScriptTest
from tests.support.paths import ROOT
from tests.support.process import Done

REAL_TOOLS = ["bash", "dirname", "env", "mkdir", "realpath", "rm", "sed", "sort", "touch", "tr"]
DATABASE = """installed cmake,
installed gcc,c-compiler, gcc-x86-64-linux-gnu (= 4:12.2.0-3)
config-files qemu-user,
"""


class SetUpTest(ScriptTest):
    """Only the stand-ins and a few harmless tools are on the PATH."""

    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(ROOT / "scripts/lib", self.folder / "scripts/lib")
        self.log = self.write("log", "")
        self.stand_in("dpkg-query", f"printf '{DATABASE}'")
        self.stand_in("dpkg", "echo amd64")
        self.stand_in("id", "echo 0")
        self.stand_in("apt-cache", "printf '%s\\n' cmake llvm-9-dev llvm-21-dev llvm-22-tools")
        self.stand_in("apt-get", 'echo "apt-get $*" >>"$HOME/log"')
        for tool in REAL_TOOLS:
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool) or tool)

    def stand_in(self, name: str, body: str) -> None:
        self.write(f"bin/{name}", f"#!/bin/sh\n{body}\n")

    def run_script(self, body: str) -> Done:
        script = self.write("scripts/try", "#!/usr/bin/env bash\nset -euo pipefail\n"
                            'for f in "$HOME"/scripts/lib/*.sh; do source "$f"; done\n' + body)
        return subprocess.run([script], capture_output=True, text=True, cwd="/",
                              env={"PATH": str(self.folder / "bin"), "HOME": str(self.folder)})


class Packages(SetUpTest):
    def install(self, *packages: str) -> Done:
        self.write("scripts/packages/list.txt", "\n".join(packages))
        return self.run_script("install_packages list")

    def assert_one_line_failure(self, run: Done, text: str) -> None:
        self.assertEqual((run.returncode, len(run.stderr.splitlines())), (1, 1), run.stderr)
        self.assertIn(text, run.stderr)
        self.assertEqual(self.log.read_text(), "")

    def test_what_is_installed_or_provided_or_native_needs_no_apt(self) -> None:
        run = self.install("cmake", "gcc-x86-64-linux-gnu", "libc6-dev-amd64-cross")
        self.assertEqual((run.returncode, run.stderr, self.log.read_text()), (0, "", ""))

    def test_only_what_is_missing_is_named_and_installed(self) -> None:
        run = self.install("cmake", "qemu-user", "make", "libc6-dev-arm64-cross")
        missing = "libc6-dev-arm64-cross make qemu-user"
        self.assertEqual(run.stderr.splitlines()[-1], f"try: installing Debian packages: {missing}")
        self.assertRegex(self.log.read_text(), f"update\n.* --no-install-recommends {missing}\n$")

    def test_the_first_alternative_that_apt_has_is_taken_in_its_highest_version(self) -> None:
        self.install("llvm-19-dev | llvm-*-dev", "llvm-9-dev | llvm-*-dev",
                     "make | cmake", "a++ | b")
        self.assertRegex(self.log.read_text(), r"recommends a\+\+ llvm-21-dev llvm-9-dev\n$")

    def test_the_choice_is_made_from_new_lists(self) -> None:
        self.stand_in("apt-cache", '[ ! -s "$HOME/log" ] || echo llvm-23-dev')
        self.install("llvm-19-dev | llvm-*-dev")
        self.assertRegex(self.log.read_text(), "recommends llvm-23-dev\n$")

    def test_no_list_names_one_version_alone(self) -> None:
        for path in (ROOT / "scripts/packages").glob("*.txt"):
            for line in path.read_text().splitlines():
                self.assertNotRegex(line.rpartition("|")[2], r"((?<!x86)-|llvm)\d\d(-|$)", path)

    def test_a_user_installs_through_sudo(self) -> None:
        self.stand_in("id", "echo 1000")
        self.stand_in("sudo", 'echo "sudo $*" >>"$HOME/log"')
        self.assertEqual(self.install("make").returncode, 0)
        self.assertRegex(self.log.read_text(), "^sudo .* update\nsudo .* install .* make\n$")

    def test_without_sudo_the_command_for_root_is_given(self) -> None:
        self.stand_in("id", "echo 1000")
        self.assert_one_line_failure(self.install("make"), "install --no-install-recommends make")

    def test_without_apt_the_way_round_is_given(self) -> None:
        (self.folder / "bin/apt-get").unlink()
        self.assert_one_line_failure(self.install("make"), "HARNESS_NO_INSTALL=1: make")
        self.assertEqual(self.run_script("HARNESS_NO_INSTALL=1 install_packages x").returncode, 0)

    def test_a_failed_installation_stops_the_script(self) -> None:
        self.stand_in("apt-get", "exit 100")
        run = self.install("make")
        self.assertEqual(run.returncode, 1)
        self.assertIn("could not install: make", run.stderr)


class CondaQemu(SetUpTest):
    def export(self) -> Done:
        return self.run_script("export_conda_qemu QEMU 1.2; bash -c 'echo \"${QEMU-unset}\"'")

    def test_it_is_installed_once(self) -> None:
        self.stand_in("micromamba", 'echo "$*" >>"$HOME/log"; mkdir -p "$5"')
        emulator = self.folder / ".cache/harness/qemu-1.2/bin/qemu-execve-aarch64"
        self.assertEqual([self.export().stdout for _ in range(2)], [f"{emulator}\n"] * 2)
        self.assertRegex(self.log.read_text(), "^create .* conda-forge qemu-execve-aarch64=1.2\n$")

    def test_without_micromamba_the_skip_is_announced(self) -> None:
        run = self.export()
        self.assertEqual(run.stdout, "unset\n")
        self.assertIn("QEMU 1.2 will be skipped", run.stderr)

    def test_a_half_made_environment_is_never_used(self) -> None:
        self.stand_in("micromamba", 'mkdir -p "$5"; exit 1')
        self.assertEqual([self.export().stdout for _ in range(2)], ["unset\n"] * 2)


if __name__ == "__main__":
    unittest.main()
