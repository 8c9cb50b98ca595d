"""A user's CMake project gets harness::harness by add_subdirectory, and nothing of the tool."""

import unittest

from tests.runtime.linux.recorder import PROGRAMS, report_of
from tests.support.paths import ROOT, new_path
from tests.support.process import run


class UserProject(unittest.TestCase):
    def check(self, language: str, other_language: str, region: str, faults: int,
              *sources: str) -> None:
        project = new_path("CMakeLists.txt")
        paths = " ".join(f'"{PROGRAMS / source}"' for source in sources)
        project.write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            project(user LANGUAGES {language})
            add_subdirectory("{ROOT}" harness)
            add_executable(user {paths})
            target_link_libraries(user PRIVATE harness::harness)
            """)
        folder = project.parent / "build"
        run("cmake", "-S", project.parent, "-B", folder)
        run("cmake", "--build", folder)
        self.assertEqual(report_of(folder / "user", region).regions[region]["total"], faults)
        self.assertNotRegex((folder / "CMakeCache.txt").read_text(),
                            f"CMAKE_{other_language}_COMPILER:|fmt_DIR|CLI11_DIR")

    def test_c_only(self) -> None:
        self.check("C", "CXX", "figures", 91, "scenarios.c")

    def test_cxx_only(self) -> None:
        self.check("CXX", "C", "lambda", 7, "language.cpp", "other_unit.cpp")


if __name__ == "__main__":
    unittest.main()
