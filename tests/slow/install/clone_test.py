"""The tool built from a clone: it runs the main job, and its installation and its Debian package
work when the clone is gone."""

import gzip
import os
import re
import shutil
import unittest
from pathlib import Path

from tests.slow.install.every_command import EveryCommand
from tests.slow.install.installation import (ODD, User, install, nops_in, repository_of_files, run,
                                             scratch, setting)
from tests.support.paths import BUILD, ROOT
from tests.support.results import named, read_runs

TARGETS = ["x86_64", "aarch64", "armv7", "cortex-m4"]
SAME_SETTINGS = ("CMAKE_BUILD_TYPE", "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER", "CMAKE_CXX_FLAGS",
                 "HARNESS_LLVM", "HARNESS_WERROR")


class CloneTest(unittest.TestCase):
    folder: Path
    clone: Path
    libdir: str
    main_job: str
    prefix: Path
    package: Path
    unpacked: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = scratch(cls)
        cls.clone = cls.folder / "clone of é"
        run("git", "clone", repository_of_files(cls.folder / "origin.git"), cls.clone)

        # With the same flags and relative paths, ccache has all objects but one.
        build = cls.clone / (BUILD.relative_to(ROOT) if BUILD.is_relative_to(ROOT) else "build")
        cached = os.environ | {"CCACHE_BASEDIR": str(cls.clone), "CCACHE_NOHASHDIR": "1"}
        cls.libdir = "lib/" + run("cc", "-dumpmachine").strip()
        run("cmake", "-S", cls.clone, "-B", build, "-G", setting("CMAKE_GENERATOR"),
            f"-DCMAKE_INSTALL_LIBDIR={cls.libdir}",
            *(f"-D{name}={setting(name)}" for name in SAME_SETTINGS), env=cached)
        run("cmake", "--build", build, "--parallel", str(len(os.sched_getaffinity(0))), env=cached)
        cls.main_job = run(build / "bin/harness", "compare", "examples/kernel.cpp", "--target",
                           ",".join(TARGETS), "--opt", "O3", "--save", cls.folder / "main.json",
                           cwd=cls.clone)

        cls.prefix = install(build, cls.folder / ODD)
        run("cpack", cwd=build, umask=0o077)
        [package] = build.glob("*.deb")
        cls.package = package.rename(cls.folder / package.name)
        cls.unpacked = cls.folder / "unpacked"
        run("dpkg-deb", "--raw-extract", cls.package, cls.unpacked)
        shutil.rmtree(cls.clone)

    def field(self, name: str) -> str:
        return run("dpkg-deb", "--field", self.package, name).strip()

    def test_the_main_job_runs(self) -> None:
        runs = read_runs(self.folder / "main.json")
        self.assertEqual([each["target"] for each in runs], TARGETS)
        for each in runs:
            # Each of the picture's bytes needs at least an exclusive or and a multiplication.
            counters = named(each["regions"], "checksum")["counters"]
            self.assertGreaterEqual(counters["instructions"]["value"], 2 * 256 * 256)
        self.assertIn("region blend", self.main_job)

    def test_every_command_works_moved_and_through_a_link(self) -> None:
        self.assertTrue((self.prefix / self.libdir / "harness/qemu-plugin.so").is_file())
        link = self.folder / "link"
        link.symlink_to(self.prefix / "bin/harness")
        user = User(link, self.folder / f"in {ODD}", f"{ODD}.c")
        EveryCommand(self, user, self.prefix / "share/harness").check()

    def test_nothing_names_the_clone_or_leads_out_of_the_prefix(self) -> None:
        for top in self.prefix, self.unpacked:
            for path in top.rglob("*"):
                self.assertTrue(path.resolve(strict=True).is_relative_to(top), path)
                if path.is_file():
                    self.assertFalse(bytes(self.folder) in path.read_bytes(), path)

    def test_the_package_s_program_works(self) -> None:
        user = User(self.unpacked / "usr/bin/harness", self.folder / "with the package")
        runs = user.results("compare", user.source, "--target", "armv7,cortex-m0")
        self.assertEqual([nops_in(each) for each in runs], [100, 100])

    def test_the_package_depends_on_the_owner_of_each_library(self) -> None:
        self.assertEqual(self.field("Architecture"), run("dpkg", "--print-architecture").strip())
        depends = {item.split()[0] for item in self.field("Depends").split(", ")}
        listing = run("readelf", "--dynamic", self.unpacked / "usr/bin/harness")
        libraries = re.findall(r"NEEDED.*\[(.*)\]", listing)
        self.assertIn("libelf.so.1", libraries)
        owners = run("dpkg-query", "--search", *(f"*/{self.libdir}/{name}" for name in libraries))
        self.assertLessEqual({line.split(":")[0] for line in owners.splitlines()}, depends)

    def test_the_package_offers_what_the_demo_needs(self) -> None:
        offered = f"{self.field('Recommends')}, {self.field('Suggests')}".split(", ")
        needed = (ROOT / "scripts/packages/demo.txt").read_text().splitlines()
        # A cross compiler brings its C library.
        self.assertLessEqual({name for name in needed if not name.endswith("-cross")}, set(offered))

    def test_the_package_has_debian_s_layout(self) -> None:
        share = self.unpacked / "usr/share"
        self.assertEqual(gzip.decompress((share / "man/man1/harness.1.gz").read_bytes()),
                         (ROOT / "packaging/harness.1").read_bytes())
        for path, source in (("bash-completion/completions/harness", "packaging/harness.bash"),
                             ("zsh/vendor-completions/_harness", "packaging/_harness"),
                             ("doc/harness/docs/install.md", "docs/install.md"),
                             ("doc/harness/examples/kernel.cpp", "examples/kernel.cpp")):
            self.assertEqual((share / path).read_bytes(), (ROOT / source).read_bytes())
        notices = (share / "doc/harness/copyright").read_text()
        self.assertTrue(notices.startswith((ROOT / "LICENSE").read_text()))
        self.assertIn("CLI11", notices)
        for line in run("dpkg-deb", "--contents", self.package).splitlines():
            self.assertRegex(line, r"^(drwxr-xr-x|-rw-r--r--|-rwxr-xr-x|lrwxrwxrwx) root/root ")


if __name__ == "__main__":
    unittest.main()
