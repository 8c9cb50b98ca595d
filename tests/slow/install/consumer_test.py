"""A user's project gets the runtime by find_package, FetchContent or pkg-config."""

import unittest
from pathlib import Path

from tests.slow.install.installation import (ODD, User, install, nops_in, repository_of_files, run,
                                             scratch, setting)
from tests.support.paths import BUILD, ROOT
from tests.support.process import Word
from tests.support.results import named

FIND = "find_package(harness 0.1 REQUIRED)"
FETCH = """include(FetchContent)
FetchContent_Declare(harness GIT_REPOSITORY "{}" GIT_TAG main)
FetchContent_MakeAvailable(harness)"""
ARM64 = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
         "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc"]
# No library, header or package can be found.
NOTHING = ["-DCMAKE_FIND_ROOT_PATH=/nonexistent"] + [
    f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("LIBRARY", "INCLUDE", "PACKAGE")]


class ConsumerTest(unittest.TestCase):
    folder: Path
    prefix: Path
    url: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = scratch(cls)
        cls.prefix = install(BUILD, cls.folder / ODD)
        cls.url = repository_of_files(cls.folder / "origin.git")
        run("chmod", "-R", "a+rX", cls.folder / "origin.git")

    def setUp(self) -> None:
        # The repository is not this user's own.
        settings = self.folder / "gitconfig"
        settings.write_text("[safe]\ndirectory = *\n")
        settings.chmod(0o644)
        self.user = User(self.prefix / "bin/harness", self.folder / f"é {self._testMethodName}",
                         GIT_CONFIG_GLOBAL=str(settings))
        self.data = self.prefix / "share/harness"

    def configure(self, text: str, *options: Word, status: int = 0) -> str:
        project = self.user.folder / "CMakeLists.txt"
        project.write_text(f"cmake_minimum_required(VERSION 3.19)\n{text}\n")
        project.chmod(0o644)
        return self.user.run("cmake", "-B", "out", "-G", setting("CMAKE_GENERATOR"),
                             f"-DCMAKE_PREFIX_PATH={self.prefix}", *options, status=status)

    def build(self, language: str, getting: str, *options: Word, board: str = "") -> None:
        source = "work.c" if language == "C" else "work.cpp"
        self.user.run("cp", "--no-clobber", "work.c", "work.cpp")
        if board:
            options += ("--toolchain", self.data / "cmake/toolchains/board.cmake",
                        f"-DHARNESS_BOARD={board}")
        self.configure(f"project(user {language})\n{getting}\nadd_executable(work {source})\n"
                       f"target_link_libraries(work harness::harness {board and 'harness::board'})",
                       *options)
        self.user.run("cmake", "--build", "out")

    def assert_counts(self, target: str = "", program: str = "out/work") -> None:
        [result] = self.user.results("stat", "--backend", "qemu", "-e", "instructions",
                                     *(["--target", target] if target else []), program)
        self.assertEqual(nops_in(result), 100)

    def assert_reports(self, program: str = "out/work") -> None:
        """The runtime is in the program, not only the markers."""
        self.user.run(self.user.folder / program, HARNESS_OUTPUT=f"{program}.log")
        [result] = self.user.results("collect", f"{program}.log")
        self.assertEqual(named(result["regions"], "nops")["calls"], 1)

    def test_found_in_c(self) -> None:
        self.build("C", f"{FIND}\n{FIND}")
        self.assert_reports()

    def test_found_in_cxx_before_the_language_is_enabled(self) -> None:
        self.build("NONE", f"{FIND}\nenable_language(CXX)")
        self.assert_reports()

    def test_a_project_in_an_older_standard_is_given_the_one_that_it_needs(self) -> None:
        self.build("CXX", f'{FIND}\nadd_compile_options("SHELL:-include harness/harness.hpp")',
                   "-DCMAKE_CXX_STANDARD=11")
        self.assert_reports()

    def test_c90_is_raised_too(self) -> None:
        self.build("C", FIND, "-DCMAKE_C_STANDARD=90")
        self.assert_reports()

    def test_found_for_arm64_with_the_toolchain_file(self) -> None:
        self.build("C", FIND, "--toolchain", self.data / "cmake/toolchains/aarch64-linux-gnu.cmake",
                   "-DHARNESS_ARM64_ROOT=/nonexistent")
        self.assert_counts("aarch64")

    def test_found_for_a_32_bit_board_in_c(self) -> None:
        self.build("C", "find_package(harness 0.1 REQUIRED board)", "-DCMAKE_PREFIX_PATH=",
                   board="cortex-m4")
        self.assert_counts("cortex-m4")

    def test_found_for_a_64_bit_board_in_cxx(self) -> None:
        self.build("CXX", FIND, board="cortex-a53")
        self.assert_counts("cortex-a53")

    def test_what_is_not_there_is_refused(self) -> None:
        for wanted, cause in (("99", "compatible"), ("COMPONENTS board", "-DHARNESS_BOARD=")):
            text = f"project(user NONE)\nfind_package(harness {wanted} REQUIRED)"
            self.assertIn(cause, self.configure(text, status=1))

    def test_fetched_in_cxx_without_the_tool_s_dependencies(self) -> None:
        self.build("CXX", FETCH.format(self.url), *NOTHING)
        self.assert_reports()
        self.user.run("cmake", "--install", "out", "--prefix", "own")
        self.assertEqual(list(self.user.folder.glob("own/*")), [])

    def test_fetched_for_arm64(self) -> None:
        self.build("C", FETCH.format(self.url), *ARM64, *NOTHING)
        self.assert_counts("aarch64")

    def test_the_installed_example_builds(self) -> None:
        self.user.run("cmake", "-S", self.data / "examples/firmware_cmake", "-B", "out",
                      "--toolchain", self.data / "cmake/toolchains/board.cmake",
                      "-DHARNESS_BOARD=cortex-m0")
        self.user.run("cmake", "--build", "out")
        [result] = self.user.results("stat", "-e", "instructions", "out/smooth.elf")
        self.assertEqual((result["target"], result["exit_status"]), ("cortex-m0", 0))

    def test_the_runtime_alone_installs_and_serves_pkg_config(self) -> None:
        build = self.folder / "runtime"
        run("cmake", "-S", ROOT, "-B", build, "-DHARNESS_TOOL=OFF", *NOTHING)
        self.user.variables["PKG_CONFIG_PATH"] = str(
            install(build, self.folder / "plain") / "share/pkgconfig")
        self.user.run("sh", "-ec", """
            cc work.c $(pkg-config --cflags --libs harness) -o one
            c++ -c work.c $(pkg-config --cflags harness)
            c++ work.o $(pkg-config --libs harness) -o two""")
        self.assert_reports("one")
        self.assert_reports("two")

    def test_pkg_config_quotes_an_odd_prefix_for_a_cross_compiler(self) -> None:
        self.user.run("sh", "-ec", 'eval "arm-linux-gnueabihf-gcc work.c -o work '
                      '$(pkg-config --cflags --libs harness)"',
                      PKG_CONFIG_PATH=str(self.prefix / "share/pkgconfig"))
        self.assert_counts("armv7", "./work")

    def test_the_include_folder_serves_without_a_build_system(self) -> None:
        self.user.run("cc", "-I", self.prefix / "include", "work.c",
                      self.prefix / "include/harness/harness.c", "-o", "work")
        self.assert_reports("work")

    def test_all_that_is_compiled_into_programs_is_installed(self) -> None:
        def in_c(top: Path) -> set[Path]:
            return {path.relative_to(top) for pattern in ("*.[ch]", "*.ld")
                    for folder in ("harness", "backends") for path in (top / folder).rglob(pattern)}
        self.assertEqual(in_c(self.data), in_c(ROOT))


if __name__ == "__main__":
    unittest.main()
