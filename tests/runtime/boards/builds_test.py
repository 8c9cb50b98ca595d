"""Other ways to build for a board: with a runtime, with Clang, and the two examples."""

import json
import os
import subprocess
import unittest
from typing import Any

import rig
from rig import PROGRAMS, ROOT, Outcome


def calls_in_log(log: str) -> dict[str, int]:
    """The calls of each region, as `harness collect` reads them."""
    saved = rig.new_folder() / "result.json"
    rig.run(os.environ["HARNESS_PROGRAM"], "collect", "-", "--save", saved, text=log)
    run: dict[str, Any] = json.loads(saved.read_text())["runs"][-1]
    return {region["name"]: region["calls"] for region in run["regions"]}


class Runtime(unittest.TestCase):
    def test_the_report_follows_the_last_output(self) -> None:
        for target in ("cortex-m4", "cortex-a53"):
            image = rig.build(target, "gcc", "-O1", "-flto", PROGRAMS / "reporter.c")
            self.assertEqual(rig.boot(target, image), Outcome(0, "no newline, then QEMU"))

    def test_a_strong_sink_replaces_the_board_s(self) -> None:
        image = rig.build("cortex-a53", "gcc", "-DOWN_SINK", PROGRAMS / "reporter.c")
        self.assertEqual(rig.boot("cortex-a53", image), Outcome(0, "no newline, then ", "QEMU"))

    def test_a_kernel_and_the_runtime_build_as_cxx_with_lto(self) -> None:
        image = rig.build("cortex-m7", "g++", "-O2", "-flto", ROOT / "bench/kernels/fir.c",
                          ROOT / "harness/harness.c")
        outcome = rig.boot("cortex-m7", image)
        self.assertEqual(outcome.out.splitlines()[0], "fir 2048: ok")
        self.assertEqual(calls_in_log(outcome.out), {"fir": 8})


class Builds(unittest.TestCase):
    def test_a_zynq_image_may_have_302_mb_of_bss(self) -> None:
        image = rig.build("cortex-a9", "gcc", PROGRAMS / "large.c")
        self.assertLess(image.stat().st_size, 1 << 20)
        self.assertEqual(rig.boot("cortex-a9", image), Outcome(9, ""))

    def test_clang_compiles_every_board(self) -> None:
        for index, (target, board) in enumerate(rig.TABLE.items()):
            with self.subTest(target):
                flags = ["--target=arm-none-eabi", "-fshort-enums", *board["compile_flags"],
                         "-isystem/usr/include/newlib"]
                if target == "cortex-a53":
                    flags = ["--target=aarch64-none-elf", "-mcpu=cortex-a53", "-ffunction-sections",
                             "-isystem/usr/lib/picolibc/aarch64-linux-gnu/include"]
                compiled, image = rig.new_folder() / "board.o", rig.new_folder() / "image.elf"
                language = "c++" if index % 2 else "c"
                rig.run_cleanly("clang", *flags, *rig.WARNINGS, "-O1", "-x", language,
                                "-c", rig.BOARDS / target / "board.c", "-o", compiled)
                rig.run_cleanly(rig.tool(target, "gcc"), *board["compile_flags"], compiled,
                                PROGRAMS / "reporter.c", *rig.link_flags(target), "-o", image)
                self.assertEqual(rig.boot(target, image), Outcome(0, "no newline, then QEMU"))


class Examples(unittest.TestCase):
    CONFIGURE = ["cmake", "-S", str(ROOT / "examples/firmware_cmake"), "-DCMAKE_BUILD_TYPE=Release",
                 "--toolchain", str(ROOT / "cmake/toolchains/board.cmake")]

    def test_cmake(self) -> None:
        for target in ("cortex-m4", "cortex-a53"):
            with self.subTest(target):
                folder = rig.new_folder()
                rig.run_cleanly(*self.CONFIGURE, "-B", folder, f"-DHARNESS_BOARD={target}")
                rig.run_cleanly("cmake", "--build", folder)
                outcome = rig.boot(target, folder / "smooth.elf")
                self.assertEqual((outcome.status, outcome.out.splitlines()[0]),
                                 (0, "averages from 2.0 to 1021.0"))
                self.assertEqual(calls_in_log(outcome.out), {"smooth": 10})

    def test_cmake_names_the_boards_if_given_none_of_them(self) -> None:
        outcome = rig.run(*self.CONFIGURE, "-B", rig.new_folder(), "-DHARNESS_BOARD=cortex-m3")
        self.assertEqual(outcome.status, 1)
        self.assertIn("set it to one of " + ", ".join(rig.TABLE), " ".join(outcome.err.split()))

    def test_makefile(self) -> None:
        folder = rig.new_folder()
        rig.run_cleanly("make", "-C", ROOT / "examples/firmware_zynq", f"BUILD={folder}")
        command = ["timeout", "60", *rig.emulator("cortex-a9", folder / "firmware.elf"),
                   "-serial", "null", "-serial", "stdio"]
        log = b""
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as qemu:
            assert qemu.stdout
            while not log.endswith(b"sensor: idle\r\n") and (line := qemu.stdout.readline()):
                log += line
            self.assertIsNone(qemu.poll())
            qemu.terminate()
        for level in range(4):
            energy = sum((level + i) ** 2 for i in range(1000))
            self.assertIn(f"sensor: energy {energy:#010x}\r\n", log.decode())
        self.assertEqual(calls_in_log(log.decode()), {"capture": 4, "energy": 4})


if __name__ == "__main__":
    unittest.main()
