"""Runs harness in a folder of the test's own, under limits on memory or the size of files."""

import json
import os
import resource
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path
from typing import IO, Any

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
HARNESS = os.environ["HARNESS_PROGRAM"]
MIB = 1 << 20

Json = dict[str, Any]
Done = subprocess.CompletedProcess[str]


def wire_log(*records: str, version: int = 1) -> str:
    lines = (f"@harness{version} 7 {number} {text}" for number, text in enumerate(records))
    return "".join(f"{line} *{zlib.crc32(line.encode()):08x}\n" for line in lines)


def result_text(**run: Any) -> str:
    run["counters"] = {"instructions": {"value": 1, "source": "exact"}}
    return json.dumps({"format": "harness-result", "version": 1, "runs": [run]}, ensure_ascii=False)


class InputTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, contents: str | bytes) -> str:
        (self.folder / name).write_bytes(
            contents.encode() if isinstance(contents, str) else contents)
        return name

    def harness(self, *arguments: str | Path, memory: int | None = None,
                file_size: int | None = None, stdin: IO[bytes] | None = None,
                stdout: int = subprocess.PIPE, targets: str = "") -> Done:
        def limit() -> None:
            for kind, most in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_FSIZE, file_size)):
                if most is not None:
                    resource.setrlimit(kind, (most, most))

        return subprocess.run([HARNESS, *arguments], cwd=self.folder, preexec_fn=limit,
                              env=os.environ | {"HARNESS_TARGETS": targets, "LC_ALL": "C.UTF-8"},
                              stdin=stdin or subprocess.DEVNULL, stdout=stdout,
                              stderr=subprocess.PIPE, encoding="utf-8", check=False, timeout=120)

    def runs(self, *arguments: str | Path) -> list[Json]:
        done = self.harness(arguments[0], "--save", "saved.json", *arguments[1:])
        self.assertEqual(done.returncode, 0, done.stderr)
        runs: list[Json] = json.loads((self.folder / "saved.json").read_text())["runs"]
        return runs

    def assert_refused(self, done: Done, words: str, status: int = 2) -> None:
        self.assertEqual((done.returncode, done.stderr.count("\n")), (status, 1), done.stderr)
        self.assertIn(words, done.stderr)

    def assemble(self, name: str, more: str = "") -> str:
        """An AArch64 file with `leaf` at 4096, and `main` at 4100."""
        source = self.write("image.s", ".globl main\n.type leaf, %function\nleaf: ret\n"
                            ".size leaf, 4\n.type main, %function\nmain: nop\nret\n"
                            f".size main, 8\n{more}\n")
        subprocess.run(["aarch64-linux-gnu-gcc", "-nostdlib", "-static", source, "-o", name,
                        "-Wl,-Ttext=0x1000,-emain,--build-id=none"], cwd=self.folder, check=True)
        return name
