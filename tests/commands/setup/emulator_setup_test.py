"""`harness setup` with the real apt, dpkg-source and ninja, on an archive of the test's own.

The source package in it "builds" copies of this machine's working emulators. Installing packages
is only logged. scripts/fresh-debian tries the real thing.
"""

import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from tests.support.case import ScriptTest
from tests.support.paths import BUILD, HARNESS
from tests.support.process import Word, harness, output, wait_until
from tests.support.results import read_runs

LOOP = BUILD / "tests/programs/loop-aarch64"
WORKING = {Path(path).name: path for path in re.findall(
    r"(/\S+) [\d.]+ loads the plugin", harness("doctor").stdout)}
TOOLS = ["apt-config", "env", "sh"]

CONTROL = """Source: qemu
Maintainer: Nobody <nobody@harness.invalid>
Build-Depends: debhelper-compat (= 13), python3-pip:native | python3-other, python3-sphinx

Package: qemu-user
Architecture: any
Description: a stand-in
"""
CHANGES = """qemu (9.9) unstable; urgency=low

  * None.

 -- Nobody <nobody@harness.invalid>  Mon, 01 Jan 2024 00:00:00 +0000
"""
CONFIGURE = """#!/bin/sh
echo "configure $*" >>{folder}/log
[ ! -e {folder}/broken ] || {{ echo "ERROR: glib is too old" >&2; exit 1; }}
cat >build.ninja <<'END'
rule copy
  command = echo compile >>{folder}/log; while [ -e {folder}/slow ]; do sleep 0.05; done; $
            cp {emulator} $out
build qemu-aarch64: copy
END
"""


class SetupTest(ScriptTest):
    folder_suffix = ""  # apt's lists of sources cannot quote a space

    def setUp(self) -> None:
        super().setUp()
        self.bin = self.folder / "bin"
        self.log = self.write("log", "")
        self.write("bin/apt-get", f"""#!/bin/sh
case " $* " in *" -oDir::Cache="*)
  echo "apt $*" >>{self.log}; PATH=/usr/bin exec apt-get "$@";; esac
echo "system apt $*" >>{self.log}
[ ! -e {self.folder}/package ] || /bin/cp -P {self.folder}/package/* {self.bin}
""")
        self.write("bin/sudo", '#!/bin/sh\nexec "$@"\n')
        self.write("bin/dpkg-query",
                   '#!/bin/sh\nfor name; do case $name in meson|python3-[ps]*) ;; '
                   '*) echo "<installed $name>";; esac; done\n')
        for name, path in (WORKING | {tool: str(shutil.which(tool)) for tool in TOOLS}).items():
            (self.bin / name).symlink_to(path)
        self.write("apt.conf", f'Dir::Etc::SourceList "{self.folder}/sources.list";\n'
                   f'Dir::Etc::SourceParts "{self.folder}/sources";\n')
        self.variables = {"PATH": str(self.bin), "HOME": str(self.folder / "home"),
                          "APT_CONFIG": str(self.folder / "apt.conf")}

    def lose_plugins(self, folder: str = "bin") -> None:
        self.write(f"{folder}/qemu-aarch64", f"""#!/bin/sh
for word; do [ "$word" != -plugin ] || {{ echo "qemu: unknown option 'plugin'" >&2; exit 1; }}; done
exec {WORKING["qemu-aarch64"]} "$@"
""")

    def make_archive(self, one_line_list: bool = False) -> None:
        self.write("archive/qemu/debian/control", CONTROL)
        self.write("archive/qemu/debian/changelog", CHANGES)
        self.write("archive/qemu/debian/source/format", "3.0 (native)\n")
        self.write("archive/qemu/configure",
                   CONFIGURE.format(folder=self.folder, emulator=WORKING["qemu-aarch64"]))
        self.write("archive/Packages", "Package: qemu-user\nSource: qemu\nVersion: 9.9\n"
                   "Architecture: all\nFilename: ./qemu-user.deb\nSize: 1\n")
        archive = self.folder / "archive"
        output("sh", "-c", "dpkg-source -b qemu && dpkg-scansources . >Sources", cwd=archive)
        if one_line_list:
            self.write("sources.list", f"# ours\ndeb [trusted=yes] copy:{archive} ./\n")
        else:
            self.write("sources/ours.sources",
                       f"Types: deb\nURIs: copy:{archive}\nSuites: ./\nTrusted: yes\n")

    def harness(self, *words: Word, status: int = 0) -> str:
        done = harness(*words, status=status, env=self.variables)
        if status != 0:
            self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        return done.stdout + done.stderr

    def method(self) -> str:
        self.harness("stat", "--save", self.folder / "run.json", LOOP)
        run = read_runs(self.folder / "run.json")[0]
        self.assertEqual(run["counters"]["instructions"]["value"], 2004)
        return str(run["engine"]["method"])

    def logged(self, pattern: str) -> int:
        return len(re.findall(pattern, self.log.read_text(), re.MULTILINE))

    def start_slow_build(self) -> "subprocess.Popen[str]":
        self.lose_plugins()
        self.make_archive()
        self.write("slow", "")
        setup = self.start()
        wait_until(lambda: self.logged("^compile") > 0, "the build has started")
        return setup

    def start(self) -> "subprocess.Popen[str]":
        setup = self.enterContext(subprocess.Popen([HARNESS, "setup"], env=self.variables,
                                                   stdout=subprocess.PIPE, text=True))
        self.addCleanup(setup.kill)
        return setup

    def test_nothing_is_done_if_all_is_there(self) -> None:
        self.assertIn("nothing to do", self.harness("setup"))
        self.assertEqual(self.log.read_text(), "")
        self.assertFalse((self.folder / "home").exists())

    def test_what_lacks_plugins_is_built_and_then_found(self) -> None:
        self.lose_plugins()
        self.make_archive(one_line_list=True)
        self.assertIn("harness setup", self.harness("stat", LOOP))
        self.assertRegex(self.harness("doctor"), "no plugin support.*\n.*run harness setup")
        self.assertEqual(self.method(), "log")

        plan = self.harness("setup", "--dry-run")
        self.assertRegex(plan,
                         "(?s)build qemu-aarch64 with.*fetch the source.*apt: meson,.*/.cache/")
        self.assertEqual(self.log.read_text(), "")
        said = self.harness("setup")
        self.assertTrue(said.startswith(plan), said)
        self.assertIn("1 of 1 steps", said)
        self.assertEqual(self.logged("^system apt .* install .*recommends meson python3-pip$"), 1)
        self.assertEqual(self.logged("^configure .*--enable-plugins .*=aarch64-linux-user "), 1)
        self.assertEqual(self.method(), "plugin")
        kept = ["an answer" if path.parent.name == "answers" else path.name
                for path in (self.folder / "home").rglob("*") if path.is_file()]
        self.assertEqual(sorted(kept), ["an answer", "lock", "qemu-aarch64"])
        self.assertIn("nothing to do", self.harness("setup"))

        # One on PATH that loads plugins is the user's choice.
        (self.bin / "qemu-aarch64").unlink()
        (self.bin / "qemu-aarch64").symlink_to(WORKING["qemu-aarch64"])
        self.assertIn(f"{self.bin}/qemu-aarch64 ", self.harness("doctor"))

    def test_a_missing_package_is_installed_and_then_examined(self) -> None:
        (self.bin / "qemu-aarch64").unlink()
        self.lose_plugins("package")
        self.make_archive()
        self.variables["XDG_CACHE_HOME"] = str(self.folder / "my cache")
        self.assertRegex(self.harness("setup"),
                         "install with apt: qemu-user\n.* if those have none")
        self.assertEqual(self.logged("^system apt .* install .*recommends qemu-user$"), 1)
        self.assertEqual(self.method(), "plugin")

    def test_it_goes_on_after_an_interruption(self) -> None:
        for number in (signal.SIGINT, signal.SIGKILL):
            with self.subTest(number):
                self.setUp()
                setup = self.start_slow_build()
                setup.send_signal(number)
                self.assertEqual(setup.wait(), -number)
                self.assertEqual(self.method(), "log")
                (self.folder / "slow").unlink()
                self.harness("setup")
                self.assertEqual((self.logged("^apt .* source "), self.logged("^configure")),
                                 (1, 1))
                self.assertEqual(self.method(), "plugin")

    def test_two_at_once_build_once(self) -> None:
        first = self.start_slow_build()
        second = self.start()
        assert second.stdout is not None
        self.assertTrue(any("Waiting for another" in line for line in second.stdout))
        (self.folder / "slow").unlink()
        self.assertEqual((first.wait(), second.wait(), self.logged("^compile")), (0, 0, 1))

    def test_a_failed_build_names_its_log_and_can_be_tried_again(self) -> None:
        self.lose_plugins()
        self.make_archive()
        broken = self.write("broken", "")
        [log] = re.findall("could not configure QEMU.*'(.*)'", self.harness("setup", status=2))
        self.assertIn("glib is too old", Path(log).read_text())
        broken.unlink()
        self.harness("setup")
        self.assertEqual(self.method(), "plugin")

    def test_a_damaged_emulator_in_the_cache_is_built_again(self) -> None:
        self.lose_plugins()
        self.make_archive()
        self.harness("setup")
        [built] = (self.folder / "home").rglob("qemu-aarch64")
        built.write_bytes(built.read_bytes()[:5000])
        self.assertIn("harness setup", self.harness("stat", LOOP, status=125))
        self.harness("setup")
        self.assertEqual(self.method(), "plugin")

    def test_an_archive_without_the_source_is_named(self) -> None:
        self.lose_plugins()
        self.make_archive()
        (self.folder / "archive/qemu_9.9.dsc").unlink()
        self.assertRegex(self.harness("setup", status=2),
                         "could not fetch the source.*qemu_9.9.dsc")

    def test_without_apt_it_says_what_to_do(self) -> None:
        self.lose_plugins()
        for name in ("apt-get", "qemu-system-arm"):
            (self.bin / name).unlink()
        self.assertRegex(self.harness("setup", status=2),
                         "qemu-system-arm; .*--enable-plugins --target-list=aarch64-linux-user")

    def test_an_emulator_that_a_variable_names_is_not_replaced(self) -> None:
        self.lose_plugins("own")
        self.variables["HARNESS_QEMU_AARCH64"] = str(self.folder / "own/qemu-aarch64")
        self.assertIn("unset HARNESS_QEMU_AARCH64", self.harness("setup", status=2))
        self.assertEqual(self.log.read_text(), "")

    def test_a_system_emulator_before_7_2_is_refused(self) -> None:
        self.write("bin/qemu-system-arm",
                   "#!/bin/sh\necho 'QEMU emulator version 6.2.0 (Debian)'\n")
        self.assertIn("firmware needs 7.2 or later", self.harness("setup", status=2))
        self.assertRegex(self.harness("doctor"), "no +qemu-system-arm .*needs 7.2")


if __name__ == "__main__":
    unittest.main()
