"""An installed harness gives an ordinary user the same in every locale, and from its own files."""

import os
import shutil
import unittest
from pathlib import Path

from tests.slow.install.every_command import READS_CODE, EveryCommand
from tests.slow.install.installation import ODD, User, install, nops_in, run, scratch
from tests.support.paths import BUILD

GERMAN = "de_DE.UTF-8"
LATIN = "fr_FR.ISO-8859-1"


class LocaleTest(unittest.TestCase):
    folder: Path
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = scratch(cls)
        cls.prefix = install(BUILD, cls.folder / ODD)
        for locale in GERMAN, LATIN:
            language, characters = locale.split(".")
            run("localedef", "-i", language, "-f", characters, cls.folder / locale, umask=0o022)

    def user(self, name: str, source: str = "work.c", **variables: str) -> User:
        return User(self.prefix / "bin/harness", self.folder / name, source,
                    LOCPATH=str(self.folder), **variables)

    def test_every_command_in_latin_1_with_names_that_are_not_utf_8(self) -> None:
        name = os.fsdecode(ODD.encode("latin-1"))
        user = self.user(name, f"{name}.c", LC_ALL=LATIN)
        self.assertEqual(user.run("locale", "charmap", "decimal_point"), "ISO-8859-1\n,\n")
        EveryCommand(self, user, self.prefix / "share/harness").check()

    def test_figures_are_read_and_written_alike(self) -> None:
        user = self.user("figures", LANG=GERMAN)
        self.assertEqual(user.run("locale", "decimal_point"), ",\n")
        runs = user.results("compare", "work.c", "--target", "armv7", "--opt", "O0,O2")
        self.assertEqual([nops_in(each) for each in runs], [100, 100])

        def reports(locale: str) -> list[str]:
            return [user.run(user.program, "compare", "compare.json", "--format", form,
                             "--limit", "instructions=+0.5%", LANG=locale)
                    for form in ("text", "csv", "md")]
        plain = reports("C")
        self.assertRegex(plain[0], r"\d\.\d\d")
        for locale in "POSIX", LATIN, "no_SUCH.locale", "":
            self.assertEqual(reports(locale), plain, locale)
        self.assertEqual(reports(GERMAN), reports("C.UTF-8"))

    def test_a_program_that_sets_its_locale_reports_with_points(self) -> None:
        # Far less than a nanosecond falls on each item.
        user = self.user("runtime", LC_ALL=GERMAN)
        (user.folder / "work.c").write_text(
            '#include <harness/harness.h>\n#include <locale.h>\n'
            'int main(void) {\n  HARNESS_REGION_ITEMS("many", 1000000000);\n'
            '  return setlocale(LC_ALL, "") == 0;\n}\n')
        data = self.prefix / "share/harness"
        user.run("cc", "-I", data, "work.c", data / "harness/harness.c", "-o", "work")
        report = user.run("./work", HARNESS_EVENTS="task-clock")
        self.assertIn("1,000,000,000 items", report)
        self.assertRegex(report, r" 0\.\d+ +measured")

    def test_a_translated_compiler_is_understood(self) -> None:
        user = self.user("compiler", LC_ALL=GERMAN, LANGUAGE="de")
        (user.folder / "work.c").write_text("int main(void) { return absent; }\n")
        self.assertIn("Fehler", user.run("cc", "work.c", status=1))
        self.assertIn("did not compile: 'absent' undeclared",
                      user.harness("compare", "work.c", status=2))

    @unittest.skipUnless(READS_CODE, "needs instrument")
    def test_a_translated_linker_is_understood(self) -> None:
        user = self.user("linker", LC_ALL=LATIN, LANGUAGE="fr")
        (user.folder / "work.c").write_text("void absent(void);\nint main(void) { absent(); }\n")
        link = ["aarch64-linux-gnu-gcc", "-nostdlib", "-static", "-Wl,-e,main", "work.c"]
        self.assertNotIn("undefined reference", user.run(*link, status=1))
        self.assertIn("undefined reference to `absent'",
                      user.harness("instrument", "-o", "out", "--", *link, status=2))

    def test_a_define_in_two_words_reaches_the_installed_runtime(self) -> None:
        user = self.user("define")
        report = user.harness("compare", "work.c", "--backend", "probe", "--variant",
                              "own=cc -D 'HARNESS_PROBE_HEADER=<absent.h>'", status=2)
        self.assertIn("harness.c did not compile: absent.h", report)

    def test_a_broken_installation_names_its_own_folder(self) -> None:
        alone = self.folder / "alone/bin/harness"
        run("mkdir", "-p", alone.parent, umask=0o022)
        shutil.copy(self.prefix / "bin/harness", alone)
        user = User(alone, self.folder / "broken")
        self.assertIn(f"missing from '{self.folder}/alone/share/harness'",
                      user.harness("compare", "work.c", status=2))
        self.assertIn(f"missing from '{self.folder}/alone/lib", user.harness("doctor"))


if __name__ == "__main__":
    unittest.main()
