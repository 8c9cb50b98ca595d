"""Runs harness in a folder of the test's own, under limits on memory or the size of files."""

import json
import resource
from typing import Any

from tests.support.case import FolderTest
from tests.support.process import Done, Word
from tests.support.results import Json, read_runs, result_document

MIB = 1 << 20


def result_text(**run: Any) -> str:
    run["counters"] = {"instructions": {"value": 1, "source": "exact"}}
    return json.dumps(result_document(run), ensure_ascii=False)


class InputTest(FolderTest):
    def attempt(self, *arguments: Word, memory: int | None = None, file_size: int | None = None,
                targets: str = "", status: int | None = None, **options: Any) -> Done:
        def limit() -> None:
            for kind, size in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_FSIZE, file_size)):
                if size is not None:
                    resource.setrlimit(kind, (size, size))

        return self.harness(*arguments, status=status, preexec_fn=limit, HARNESS_TARGETS=targets,
                            LC_ALL="C.UTF-8", **options)

    def runs(self, command: str, *arguments: Word) -> list[Json]:
        self.attempt(command, "--save", "saved.json", *arguments, status=0)
        return read_runs(self.folder / "saved.json")

    def assert_refused(self, done: Done, words: str, status: int = 2) -> None:
        self.assertEqual((done.returncode, done.stderr.count("\n")), (status, 1), done.stderr)
        self.assertIn(words, done.stderr)

    def assemble(self, name: str, more: str = "") -> str:
        """An AArch64 file with `leaf` at 4096, and `main` at 4100."""
        source = self.write("image.s", ".globl main\n.type leaf, %function\nleaf: ret\n"
                            ".size leaf, 4\n.type main, %function\nmain: nop\nret\n"
                            f".size main, 8\n{more}\n")
        self.tool("aarch64-linux-gnu-gcc", "-nostdlib", "-static", source, "-o", name,
                  "-Wl,-Ttext=0x1000,-emain,--build-id=none")
        return name
