"""The CSV of TI's `ofd --func_info`, as it wrote it and as spreadsheets save it again."""

import unittest

from tests.commands.size.map_case import LinkTest

OLD = """\
"filter","dsp/fir.c",0x00001000,0x000014d2,1234
"init","dsp/fir.c",0x00002000,0x00002040,64
"init","hal/uart.c",0x00002040,0x00002060,32
"mix(int, int)","dsp/mix.cpp",0x00002e10,0x00002e20,16
"""
NEW = """\
"init","hal/uart.c",0x00001000,0x00001030,48
"init","dsp/fir.c",0x00001030,0x00001070,64
"filter","dsp/fir.c",0x00002000,0x000027d0,2000
"trace","hal/uart.c",0x00003000,0x00003008,8
"""
EXPECTED = """\
name,file,old,new,delta
filter,dsp/fir.c,1234,2000,766
init,hal/uart.c,32,48,16
trace,hal/uart.c,0,8,8
init,dsp/fir.c,64,64,0
"mix(int, int)",dsp/mix.cpp,16,0,-16
"""


def parted(separator: str) -> str:
    return OLD.replace('"', "").replace(",", separator).replace(f"int{separator}", "int,")


class Tables(LinkTest):
    def test_as_written_and_as_saved_again(self) -> None:
        self.write("new.csv", NEW)
        forms: dict[str, str | bytes] = {
            "as written": OLD,
            "semicolons": parted(";"),
            "unicode text": parted("\t").replace("\n", "\r\n").encode("utf-16"),
            "mark and blank lines": "\ufeff\n" + OLD.replace("\n", "\n,,,,\n\n"),
            "title and header": "Sizes of build 7,,,,\nFunction,File,Start,End,Size\n" + OLD,
            "foreign header": "Funktion;Datei;Anfang;Schluss;Größe\n" + parted(";"),
            "empty columns": "".join(f",{line},,\n" for line in OLD.splitlines()),
            "commas": OLD.replace("1234", '"1,234"'),
            "bare commas": OLD.replace("1234", "1,234"),
            "points": parted(";").replace("1234", "1.234"),
            "spaces": parted(";").replace("1234", "1\u202f234,00"),
            "scientific": OLD.replace("1234", "1.234E+03"),
            "total": OLD + "Total,,,,1346\n",
            "one cell": "".join('"' + line.replace('"', '""') + '"\n' for line in OLD.splitlines()),
        }
        for form, content in forms.items():
            with self.subTest(form):
                self.assertEqual(self.size(self.write("old.csv", content), "new.csv", "--format",
                                           "csv"),
                                 EXPECTED)

    def test_namesakes_in_many_files_of_one_name_are_paired_by_their_folders(self) -> None:
        folders = range(1, 2001)
        for name, growth, order in (("old", 0, folders), ("new", 1, folders[::-1])):
            self.write(f"{name}.csv", "".join(
                f'"init","/{name}/{n}/src/main.c",{n << 16:#x},{(n << 16) + n + growth:#x},'
                f"{n + growth}\n" for n in order))
        self.assertCountEqual(self.size("old.csv", "new.csv", "--format", "csv").splitlines()[1:],
                              [f"init,/new/{n}/src/main.c,{n},{n + 1},1" for n in folders])

    def test_a_mangled_value_is_refused_with_its_line(self) -> None:
        self.write("new.csv", NEW)
        for line, right, wrong in ((1, "1234", "1.23E+03"), (1, "1234", "1.23"), (1, "1234", "###"),
                                   (1, "1234", "1"), (1, ",1234", ""),
                                   (4, "0x00002e10", "2.00E+10"),
                                   (1, "0x00001000", "1000"), (1, '"filter"', "02-Dec"),
                                   (2, '"init"', "#NAME?"), (2, ",64", ",-64"),
                                   (2, '"filter"', '"fil\nter"')):
            with self.subTest(wrong):
                self.write("bad.csv", OLD.replace(right, wrong, 1))
                self.assertIn(f"line {line} of 'bad.csv'", self.refused("bad.csv", "new.csv"))

    def test_a_table_alone(self) -> None:
        rows = self.rows(self.write("old.csv", OLD))
        self.assertEqual([(row["name"], row["size"], row["instructions"]) for row in rows],
                         [("filter", "1234", ""), ("init", "64", ""), ("init", "32", ""),
                          ("mix(int, int)", "16", "")])
        self.assertIn("1,346", self.size("old.csv"))
        self.assertIsNone(self.totals("old.csv").get("flash"))
        self.assertIn("only functions", self.refused("old.csv", "--by", "section"))

    def test_by_file_and_limits(self) -> None:
        sides = self.write("old.csv", OLD), self.write("new.csv", NEW)
        self.assertEqual([(row["name"], row["delta"]) for row in self.rows(*sides, "--by", "file")],
                         [("dsp/fir.c", "766"), ("hal/uart.c", "24"), ("dsp/mix.cpp", "-16")])
        for limit, status in (("size=+774", 0), ("size=+773", 1), ("size@init=+15", 1),
                              ("size@init=+16", 0), ("ram=+0", 2), ("instructions=+0", 2)):
            with self.subTest(limit):
                self.size(*sides, "--limit", limit, status=status)


if __name__ == "__main__":
    unittest.main()
