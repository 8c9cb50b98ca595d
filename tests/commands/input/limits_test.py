"""The limits of docs/input.md: large files pass, and what is beyond them is refused in one line."""

import json
import os
import subprocess
import unittest

from tests.commands.input.input_case import MIB, InputTest, result_text
from tests.support.paths import FIXTURES
from tests.support.process import Done
from tests.support.wire import wire_log

CAP = 300 * MIB


class Limits(InputTest):
    def every_reader(self, path: str, words: str) -> None:
        link = self.folder / "link"
        for suffix in (".map", ".csv"):
            link.with_suffix(suffix).symlink_to(path)
        for command in (("compare", path), ("report", path), ("size", "link.map"),
                        ("size", "link.csv")):
            self.assert_refused(self.attempt(*command, memory=CAP), words)
        self.assert_refused(self.attempt("list", "targets", targets=path, memory=CAP), words)
        self.assert_refused(self.attempt("memory", "--static", "--calls-file", path,
                                         self.assemble("a.elf"), memory=CAP), words, status=125)

    def endless(self, line: str, memory: int) -> Done:
        with subprocess.Popen(["yes", line], stdout=subprocess.PIPE) as writer:
            return self.attempt("compare", "-", stdin=writer.stdout, memory=memory)

    def test_an_endless_line(self) -> None:
        self.every_reader("/dev/zero", "is longer than 16 MiB")

    def test_a_file_that_is_too_large(self) -> None:
        os.truncate(self.folder / self.write("big", ""), 1024 * MIB + 1)
        self.every_reader("big", "is larger than 1 GiB")

    def test_a_long_line_is_named(self) -> None:
        done = self.attempt("compare", self.write("a", "\n\n" + "x" * (16 * MIB + 1)), memory=CAP)
        self.assert_refused(done, "line 3 of 'a' is longer")

    def test_an_endless_pipe(self) -> None:
        self.assert_refused(self.endless("y", CAP), "more than 20,000,000 lines")
        self.assert_refused(self.endless("{" * 4000, 2048 * MIB), "larger than 1 GiB")
        self.assert_refused(self.endless("{" * 4000, CAP), "harness: out of memory")

    def test_memory_may_run_out_at_any_step(self) -> None:
        path = self.write("a", result_text(functions=[{"name": "f", "self": {"a": 1}}] * 400_000))
        for memory in (120, 170, 220):
            done = self.attempt("compare", path, memory=memory * MIB)
            self.assert_refused(done, "harness: out of memory")

    def test_shapes_that_would_take_too_long(self) -> None:
        line = "1,,{},1000,100.00,,\n".format
        events = [f"event id={n} name=e{n} source=measured" for n in range(1001)]
        cases = [('{"runs":' + "[" * 1_000_000, "nested more than 64 deep"),
                 (json.dumps({str(n): 0 for n in range(100_001)}), "more than 100,000 keys"),
                 (result_text(label="x" * (16 * MIB + 1)), "string longer than 16 MiB"),
                 (json.dumps({"runs": [{}] * 10_001}), "more than 10,000 runs"),
                 ("".join(line(f"e{n}") for n in range(20_001)), "20,000 counters"),
                 (line("a") + line("b") * 101, "more than 100 times"),
                 (wire_log("begin run=1", *events, "end"), "at most 1,000 events"),
                 ("," * MIB, "holds no result")]
        for text, words in cases:
            self.assert_refused(self.attempt("compare", self.write("a", text), memory=CAP), words)

    def test_a_newer_version_is_refused_by_name(self) -> None:
        newer = self.write("a.json", '{"format": "harness-result", "version": 2, "runs": 5}')
        for command in ("compare", "report", "size"):
            self.assert_refused(self.attempt(command, newer), "version 2 of harness-result")
        self.write("a.log", wire_log("begin", "end", version=2))
        for command in ("compare", "collect"):
            self.assert_refused(self.attempt(command, "a.log"), "wire format 2")
        self.write("t.json", '{"Version": 2, "targets": []}')
        self.assert_refused(self.attempt("list", "targets", targets="t.json"),
                            "version 2 of harness-targets")
        self.write("table", '{"format": "harness-probes", "version": 2}')
        image = self.assemble("a.elf", '.section .harness.probes\n.incbin "table"')
        self.assert_refused(self.attempt("collect", FIXTURES / "wire-1-calls.log", "--elf", image),
                            "version 2 of harness-probes")

    def test_a_map_of_a_million_lines(self) -> None:
        count = 334_000
        inputs = "".join(f" .text.f{n}\n  {n * 8:#x} 0x8 lib.a(m{n // 8}.o)\n  {n * 8:#x}   f{n}\n"
                         for n in range(count))
        self.write("a.map", f".text 0x0 {count * 8:#x}\n{inputs}OUTPUT(a elf32-littlearm)\n")
        done = self.attempt("size", "a.map", "--by", "section", memory=1024 * MIB)
        self.assertIn(f"{count * 8:,}", done.stdout, done.stderr)

    def test_a_profile_of_200_000_functions_on_one_line(self) -> None:
        ids = range(200_000)
        cost = {"instructions": 3}
        self.write("a.json", result_text(
            functions=[{"name": f"f{n}", "calls": 1, "self": cost, "inclusive": cost} for n in ids],
            profile={"metrics": [{"name": "instructions", "source": "exact"}],
                     "modules": [{"path": "a"}], "bodies": [{"module": 0}] * len(ids),
                     "calls": [[None, n, None, 0, 1, 0, [3]] for n in ids],
                     "tree": [[None, n, 3] for n in ids]}))
        done = self.attempt("report", "a.json", memory=1024 * MIB)
        self.assertIn("600,000", done.stdout, done.stderr)


if __name__ == "__main__":
    unittest.main()
