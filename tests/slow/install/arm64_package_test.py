"""The cross build of tests/slow/guest installs, and makes a package for arm64."""

import re
import unittest
from pathlib import Path

from tests.slow.install.installation import install, run, scratch
from tests.support.paths import BUILD

CROSS = BUILD / "arm64"
LIBRARIES = BUILD / "arm64-root"


class Arm64PackageTest(unittest.TestCase):
    folder: Path
    package: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = scratch(cls)
        run("cpack", "-B", cls.folder, cwd=CROSS)
        [cls.package] = cls.folder.glob("*.deb")
        run("dpkg-deb", "--extract", cls.package, cls.folder / "unpacked")

    def test_the_package_is_for_arm64_and_names_the_owners_of_its_libraries(self) -> None:
        self.assertRegex(self.package.name, r"^harness_[0-9.]+_arm64\.deb$")
        self.assertEqual(run("dpkg-deb", "--field", self.package, "Architecture"), "arm64\n")
        depends = run("dpkg-deb", "--field", self.package, "Depends")
        self.assertRegex(depends, r"libc6 \(>= 2\.\d+\)")
        # The same release's packages have the same names here.
        listing = run("readelf", "--dynamic", self.folder / "unpacked/usr/bin/harness")
        native = run("cc", "-dumpmachine").strip()
        owners = run("dpkg-query", "--search", *(
            f"*/lib/{native}/{name}" for name in re.findall(r"NEEDED.*\[(lib.*)\]", listing)))
        self.assertEqual({item.split()[0] for item in depends.split(", ")},
                         {line.split(":")[0] for line in owners.splitlines()})

    def test_both_hold_arm64_code_that_runs_and_names_no_folder_of_the_build(self) -> None:
        for prefix in self.folder / "unpacked/usr", install(CROSS, self.folder / "prefix"):
            [plugin] = prefix.glob("lib/**/harness/qemu-plugin.so")
            for binary in prefix / "bin/harness", plugin:
                self.assertIn("AArch64", run("readelf", "--file-header", binary))
                self.assertFalse(bytes(BUILD) in binary.read_bytes(), binary)
            self.assertEqual(run("qemu-aarch64", "-L", LIBRARIES, prefix / "bin/harness",
                                 "--version"), run(BUILD / "bin/harness", "--version"))


if __name__ == "__main__":
    unittest.main()
