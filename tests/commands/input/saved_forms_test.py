"""Each kind of file reads the same however it was saved, or is refused with the place."""

import json
import unittest
from collections.abc import Iterator

from tests.commands.input.input_case import InputTest, result_text
from tests.support.wire import wire_log

NAME = "Jörg–€"
PERF = "1234,,instructions,1000,100.00,,\n567,,L1-dcache-loads,1000,100.00,,\n"
MAP = (f".text 0x1000 0x18\n .text.f\n  0x1000 0x18 {NAME}.o\n  0x1000   f\n"
       "OUTPUT(a elf32-littlearm)\n")
LOG = wire_log("begin run=1", "event id=0 name=cycles source=measured",
               "region id=0 name=a calls=2", "count region=0 event=0 total=90", "end")


class SavedForms(InputTest):
    def forms(self, text: str, *, takes_title: bool = True) -> Iterator[str]:
        """Writes each form to a file whose name says which it is."""
        windows = text.replace("\n", "\r\n")
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
                         "cp1252"):
            yield self.write(encoding, windows.encode(encoding))
        yield self.write("returns", text.replace("\n", "\r"))
        yield self.write("blank-lines", "\n" + text.replace("\n", "\n\n"))
        if takes_title:
            yield self.write("cyrillic-title", ("# Замер\n" + text).encode("utf-16-le"))
            yield self.write("long-title", ("# Результаты измерений\n" + text).encode("utf-16-be"))
            yield self.write("mixed", "# Größe\n".encode("cp1252") + text.encode())
            yield self.write("joined", "\ufeff# first\n\ufeff" + text)

    def test_a_result(self) -> None:
        for path in self.forms(result_text(label=NAME) + "\n", takes_title=False):
            self.assertEqual(self.runs("compare", path)[0]["label"], NAME, path)

    def test_every_character_of_windows_1252(self) -> None:
        label = bytes(range(0x80, 0x100)).decode("cp1252", errors="ignore")
        path = self.write("a.json", result_text(label=label).encode("cp1252"))
        self.assertEqual(self.runs("compare", path)[0]["label"], label)

    def test_perfs_output(self) -> None:
        for path in self.forms(PERF):
            counters = self.runs("compare", path)[0]["counters"]
            self.assertEqual({name: each["value"] for name, each in counters.items()},
                             {"instructions": 1234, "L1-dcache-loads": 567}, path)

    def test_a_wire_log(self) -> None:
        for path in self.forms(LOG):
            for command in ("compare", "collect"):
                [region] = self.runs(command, path)[0]["regions"]
                self.assertEqual(region["counters"]["cycles"]["value"], 90, path)

    def test_a_consoles_own_bytes_are_no_encoding_and_no_record(self) -> None:
        for start in (b"\0", bytes(512), b"\xff\0\xfe\0\x80\0\x80\0\xf8\0\n",
                      b"[me@harness2 ~]$ ./a\n"):
            [run] = self.runs("compare", self.write("a.log", start + LOG.encode()))
            self.assertEqual((run["complete"], run["regions"][0]["calls"]), (True, 2))

    def test_a_map_and_a_table_of_sizes(self) -> None:
        for text in (MAP, f"NAME;FILE;START;END;SIZE\nf;{NAME}.o;0x1000;0x1018;24\n"):
            for path in self.forms(text):
                done = self.attempt("size", path, "--by", "file", "--format", "csv")
                self.assertRegex(done.stdout, rf"{NAME}\.o,.*\b24\b", path + done.stderr)

    def test_targets(self) -> None:
        row = {"Name": "mine", "LIKE": "cortex-m4", "description": NAME}
        text = json.dumps({"Targets": [row]}, indent=1, ensure_ascii=False)
        for path in self.forms(text, takes_title=False):
            self.assertRegex(self.attempt("list", "targets", targets=path).stdout, f"mine +{NAME}")

    def test_hints(self) -> None:
        image = self.assemble("a.elf")
        for path in self.forms("main=leaf\nSTACK main=4K\n"):
            [run] = self.runs("memory", "--static", "--calls-file", path, image)
            self.assertEqual(run["memory"]["stack_static_main"], 4096, path)

    def test_what_would_be_misread_is_refused(self) -> None:
        cases = [
            (PERF + "1.2E+09,,LLC-loads,1000,100.00,,\n", "line 3 of 'a' has the count '1.2E+09'"),
            (PERF + "12,,LLC-loads,10", "line 3 of 'a' has no numbers"),
            (PERF + "18446744073709551615,msec,cpu-clock,10,100.00,,\n",
             "line 3 of 'a' has a count or a variance beyond 64 bits"),
            ('{"counter-value": "1e-308", "event": "cycles", "pcnt-running": 100}', "too small"),
            (result_text(times={"user": {"value": 1e-308, "source": "exact"}}), "too small"),
            (result_text(Complete=False), "runs[0].Complete is not in lower case"),
            (result_text() + "\n\0" + result_text(), "zero byte at line 2"),
            (result_text(functions=[{"name": "f", "line": 2**32 + 1}]), "line is too large")]
        for text, words in cases:
            self.assert_refused(self.attempt("compare", self.write("a", text)), words)

    def test_a_damaged_line_of_why_extract_is_named(self) -> None:
        self.write("why", "Title\nreference\textracted\tsymbol\n\na.o lib.a(b.o) f\n")
        done = self.attempt("size", self.write("a.map", MAP), "--why", "f", "--why-extract", "why")
        self.assert_refused(done, "line 4 of 'why'")


if __name__ == "__main__":
    unittest.main()
