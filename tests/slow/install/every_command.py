"""Each command of an installed harness, held to the figures of programs/work.c."""

import json
import unittest
from pathlib import Path

from tests.slow.install.installation import User, nops_in, setting
from tests.support.results import named

READS_CODE = setting("HARNESS_LLVM") == "ON"


class EveryCommand:
    def __init__(self, case: unittest.TestCase, user: User, data: Path):
        """`data` is the installation's share/harness."""
        self.case = case
        self.user = user
        self.data = data
        self.program = user.folder / Path(user.source).stem

    def check(self) -> None:
        self.user.run("cc", "-O1", "-g", "-I", self.data, self.user.source,
                      self.data / "harness/harness.c", "-o", self.program)
        steps = [self.doctor, self.list, self.stat, self.compare, self.collect]
        if READS_CODE:
            steps += [self.profile, self.size, self.memory, self.instrument, self.firmware]
        for step in steps:
            with self.case.subTest(step.__name__):
                step()
        self.case.assertEqual(list(self.user.temporary.iterdir()), [])

    def doctor(self) -> None:
        report = self.user.harness("doctor")
        self.case.assertRegex(report, "qemu aarch64 .* loads the plugin")
        self.case.assertRegex(report, "qemu-system-arm .* loads the plugin")

    def setup(self) -> None:
        self.case.assertIn("nothing to do", self.user.harness("setup", "--dry-run"))

    def list(self) -> None:
        self.case.assertIn("instructions", self.user.harness("list"))

    def stat(self) -> None:
        # Through a shell, since the plugin must load itself again at exec.
        [run] = self.user.results("stat", "--backend", "qemu", "--", "sh", "-c", '"$0"; true',
                                  self.program)
        self.case.assertEqual((run["engine"]["method"], nops_in(run)), ("plugin", 100))

    def compare(self) -> None:
        runs = self.user.results("compare", self.user.source, "--backend", "qemu",
                                 "--target", "aarch64,cortex-m4")
        self.case.assertEqual([nops_in(run) for run in runs], [100, 100])
        if READS_CODE:
            self.user.harness("report", "compare.json", "-o", "page.html")
            self.case.assertIn("cortex-m4", (self.user.folder / "page.html").read_text("utf-8"))

    def collect(self) -> None:
        log = f"{self.program}.log"
        self.user.run(self.program, HARNESS_OUTPUT=log)
        [run] = self.user.results("collect", log)
        self.case.assertEqual(named(run["regions"], "nops")["calls"], 1)

    def profile(self) -> None:
        [run] = self.user.results("profile", "--backend", "qemu", "--annotate", "step",
                                  "-o", "step.txt", self.program)
        self.case.assertEqual(named(run["functions"], "step")["calls"], 7)
        self.case.assertIn(b"table[index] = 1", (self.user.folder / "step.txt").read_bytes())

    def size(self) -> None:
        [run] = self.user.results("size", self.program)
        sizes = {item.get("symbol"): item["size"] for item in run["size_detail"]["items"]}
        self.case.assertEqual(sizes["table"], 4000)

    def memory(self) -> None:
        self.user.run("cc", "-O1", "-DHARNESS_DISABLE", "-I", self.data, self.user.source,
                      "-o", f"{self.program}.plain")
        [run] = self.user.results("memory", "--no-static", f"{self.program}.plain")
        self.case.assertEqual(run["memory"]["heap_peak"], 12345)

    def instrument(self) -> None:
        probed = f"{self.program}.probed"
        self.user.harness("instrument", self.program, "--include", "step", "-o", probed)
        self.user.run(probed)
        [run] = self.user.results("collect", "harness-calls.log", "--elf", probed)
        self.case.assertEqual(named(run["functions"], "step")["calls"], 7)

    def firmware(self) -> None:
        boards = self.data / "backends/boards"
        board = json.loads((boards / "boards.json").read_text())["cortex-m4"]
        gcc = ["arm-none-eabi-gcc", *board["compile_flags"]]
        self.user.run(*gcc, "-O1", "-DHARNESS_MARKERS_ONLY", "-I", self.data, "-c",
                      self.user.source, boards / "cortex-m4/board.c")
        image = f"{self.program}.elf"
        self.user.harness("instrument", "--include", "step", "--clock", "none", "-o", image, "--",
                          *gcc, f"{self.program}.o", "board.o", "-L", boards,
                          "-T", boards / "cortex-m4/board.ld", *board["link_flags"])
        [run] = self.user.results("profile", "--target", "cortex-m4", image)
        self.case.assertEqual(named(run["functions"], "step")["calls"], 7)
