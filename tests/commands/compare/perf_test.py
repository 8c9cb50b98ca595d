"""The output of `perf stat` as an input."""

import json
import shutil
import subprocess
import unittest

from tests.commands.compare.table_case import TableTest, exact, run
from tests.support.results import Json, result_document

# One run, field by field, with "." for the decimal mark.
FIELDS = [("1234.56", "msec", "task-clock", "1234560000", "100.00", "0.998", "CPUs utilized"),
          ("7654321", "", "instructions:u", "1234560000", "100.00", "1.50", "insn per cycle"),
          ("", "", "", "", "", "0.25", "stalled cycles per insn"),
          ("5000000", "", "cycles:u", "617280000", "50.00", "", ""),
          ("<not counted>", "", "branches", "0", "0.00", "", ""),
          ("<not supported>", "", "cache-misses", "0", "100.00", "", "")]
EXPECTED = {"task-clock": (1234560000, "measured"), "instructions:u": (7654321, "measured"),
            "cycles:u": (5000000, "scaled"), "branches": (None, "unavailable"),
            "cache-misses": (None, "unavailable")}


def as_csv(separator: str, mark: str = ".", repeated: bool = False) -> str:
    rows = [row[:3] + ("2.50%" if row[2] else "",) * repeated + row[3:] for row in FIELDS]
    return "".join(separator.join(field.replace(".", mark) for field in row) + "\n" for row in rows)


def as_json(mark: str, quote: str) -> str:
    return "".join(
        f'{{"counter-value" : "{value}", "unit" : "{unit}", "event" : "{event}", '
        f'"event-runtime" : {time}, "pcnt-running" : {percent}, '
        f'"metric-value" : {quote}{metric or "0.000000"}{quote}, "metric-unit" : "{words}"}}\n'
        if event else f'{{"metric-value" : {quote}{metric}{quote}, "metric-unit" : "{words}"}}\n'
        for value, unit, event, time, percent, metric, words in FIELDS).replace(".", mark)


class PerfTest(TableTest):
    def runs(self, text: str) -> list[Json]:
        return list(self.saved_again(self.write("perf.txt", text))["runs"])

    def values(self, text: str) -> Json:
        [only] = self.runs(text)
        return {name: (each["value"], each["source"]) for name, each in only["counters"].items()}

    def test_any_separator_and_decimal_mark(self) -> None:
        for separator in (",", ";", "\t", "|", " ", ":", ", ", "@@"):
            for mark in ".,":
                for repeated in (False, True):
                    with self.subTest(separator=separator, mark=mark, repeated=repeated):
                        self.assertEqual(self.values(as_csv(separator, mark, repeated)), EXPECTED)

    def test_json_of_old_and_new_versions_in_any_locale(self) -> None:
        for mark in ".,":
            for quote in ("", '"'):
                with self.subTest(mark=mark, quote=quote):
                    self.assertEqual(self.values(as_json(mark, quote)), EXPECTED)
        gathered = [json.loads(line) for line in as_json(".", "").splitlines()]
        self.assertEqual(self.values(json.dumps(gathered, indent=2)), EXPECTED)

    def test_comments_and_the_programs_own_output(self) -> None:
        noise = '# started on Mon\n\n#9,,instructions:u,1,100.00\n1,2,3,4,5\n{"a": 1}\nsum: 7, ok\n'
        for text in (as_csv(","), as_json(".", "")):
            self.assertEqual(self.values(noise + text + "done\n"), EXPECTED)

    def test_thousands_as_a_spreadsheet_saves_them(self) -> None:
        for line in ('"7,654,321",,cycles,"1,000",100,,', "7.654.321;;cycles;1.000;100;;",
                     "7\u202f654\u202f321;;cycles;1;100", "76,54,321;;cycles;1,2E+11;100",
                     '"7654321","","cycles","5","100.00"'):
            with self.subTest(line):
                self.assertEqual(self.values(line), {"cycles": (7654321, "measured")})

    def test_an_event_with_the_separator_in_its_name(self) -> None:
        self.assertEqual(self.values("48,,cpu/event=0x3c,inv/,10,100.00,,\n"),
                         {"cpu/event=0x3c,inv/": (48, "measured")})

    def test_the_cores_of_a_hybrid_cpu_make_one_count(self) -> None:
        def both(core: str, atom: str) -> Json:
            return self.values(f"{core.replace('@', 'cpu_core/cycles/u')}\n"
                               f"{atom.replace('@', 'cpu_atom/cycles:u/')}\n")
        # 600 in three quarters of the time and 100 in the rest, each scaled up by perf.
        self.assertEqual(both("800,,@,3,75.00", "400,,@,1,25.00"), {"cycles:u": (700, "scaled")})
        self.assertEqual(both("800,,@,4,100.00", "400,,@,4,100.00"),
                         {"cycles:u": (1200, "measured")})
        self.assertEqual(both("800,,@,4,100.00", "<not counted>,,@,0,0.00"),
                         {"cycles:u": (800, "measured")})

    def test_appended_runs_stay_apart(self) -> None:
        for heading in ("", "# started on Mon\n\n"):
            runs = self.runs(f"{heading}1,,cycles,1,100.00\n{heading}2,,cycles,1,100.00\n")
            self.assertEqual([(each["label"],
                               each["counters"]["cycles"]["value"]) for each in runs],
                             [("perf.txt #1", 1), ("perf.txt #2", 2)])

    def test_the_error_of_repeats_gives_an_interval(self) -> None:
        [row] = self.rows(self.write("perf.txt", "1000,,cycles,2.00%,5,100.00,,\n"))
        self.assertAlmostEqual(float(row["ci95"]), 20 * 2.776, places=1)

    def test_what_cannot_be_read_rightly_is_refused_with_its_line(self) -> None:
        good = "1,,branches,1,100.00,,\n"
        for text, words in [
                ("#\n     0.100150912,75,,faults,1801161,100.00,41.640,K/sec\n", "without -I"),
                ("#\n     0,100150912,75,,faults,1801161,100,00,41,640,K/sec\n", "without -I"),
                ('\n{"interval" : 0.1, "counter-value" : "1", "event" : "cycles"}\n', "without -I"),
                ("#\nCPU0,3.00,msec,task-clock,3000666,100.00,0.275,CPUs utilized\n", "one CPU"),
                ("#\nS0-D0-C0;1;176;;cycles;1759303;100.00;;\n", "one CPU"),
                ("#\n176;;cycles;/user.slice;1759303;100.00;;\n", "control group"),
                (good + "1.23457E+11,,cycles,5,100,,\n", "spreadsheet has rounded"),
                (good + "#DIV/0!,,cycles,5,100,,\n", "spreadsheet has lost"),
                (good + "#¡VALOR!,,r1a8,5,100,,\n", "spreadsheet has lost"),
                (good + "####,,cycles,5,100,,\n", "spreadsheet has lost"),
                (good + "total: 421000,,cycles,5,100.00,,\n", "'total: 421000'"),
                (good + "1000,,cycles", "cut short"),
                ("#\n1.25;MSEC;task-clock;5;100\n", "not in msec"),
                ("#\n1.234;msec;task-clock;5;100\n", "decimals or thousands"),
                ('\n{"counter-value" : "12", "unit" : "", "event" : "cyc', "cut short")]:
            with self.subTest(text):
                name = self.write("perf.txt", text)
                self.assert_refused(name, words=words)
                self.assert_refused(name, words="line 2 of 'perf.txt'")
        self.assert_refused(self.write("perf.txt", " Performance counter stats for 'true':\n"),
                            words="with -x")

    def test_a_count_with_the_kernels_work_is_unlike_ours(self) -> None:
        ours = self.save("a.json",
                         run(counters={"instructions": exact(100) | {"source": "measured"}}))
        for event, unlike in [("instructions:u", ""),
                              ("instructions", "user and kernel code here")]:
            row = self.rows(ours, self.write("perf.txt", f"150,,{event},1,100.00,,\n"))[1]
            self.assertEqual((row["quantity"], row["ratio"]), ("instructions", "1.5"))
            self.assertEqual(bool(row["unlike"]), bool(unlike))
            self.assertIn(unlike, row["unlike"])

    def test_the_sources_that_stat_adds_are_kept(self) -> None:
        [only] = self.runs("9,,cycles,,100.00,,,modelled\n4,,cycles@sum,,100.00,,,modelled\n")
        self.assertEqual(only["counters"]["cycles"], {"value": 9, "source": "modelled"})
        self.assertEqual(only["regions"][0]["counters"]["cycles"]["value"], 4)

    def test_a_c1_character_leaves_its_line_utf8_and_is_written_escaped(self) -> None:
        label = "größe\x85"
        self.write("a.json", json.dumps(result_document(run(label=label)), ensure_ascii=False))
        self.assertEqual(self.saved_again("a.json")["runs"][0]["label"], label)
        self.assertIn("größe\\u0085", (self.folder / "again.json").read_text())

    def test_the_numbers_of_our_own_table_in_any_locale(self) -> None:
        table = self.compare(self.save("a.json", run(777)), "--format", "csv").stdout
        for separator, cell, value in [(",", "12.345", 12.345), (",", '"12,345"', 12345),
                                       (",", '"1,234.5"', 1234.5), (";", "1.234,5", 1234.5),
                                       (";", "1 234 567", 1234567), ("\t", "0,125", 0.125)]:
            text = table.replace(",", separator).replace("777", cell, 1)
            self.assertEqual(self.values(text), {"instructions": (value, "exact")})
        self.assert_refused(self.write("t.csv", table.replace(",", ";").replace("777", "12.345")),
                            words="decimals or thousands")

    def test_the_real_perf(self) -> None:
        perf = shutil.which("perf")
        if not perf or subprocess.run([perf, "stat", "-e", "faults", "true"],
                                      capture_output=True, check=False).returncode != 0:
            self.skipTest("perf cannot count here")
        for options in (["-x,"], ["-x;", "-r2"], ["-j"], ["-j", "-r2"]):
            with self.subTest(options):
                text = subprocess.run(
                    [perf, "stat", *options, "-e", "faults,task-clock,duration_time", "true"],
                    env={"LC_ALL": "C"}, capture_output=True, text=True, check=True).stderr
                faults, clock, elapsed = (
                    float(json.loads(line)["counter-value"] if "-j" in options
                          else line.split(options[0][2])[0]) for line in text.splitlines())
                [only] = self.runs(text)
                self.assertEqual([each["value"] for each in only["counters"].values()],
                                 [faults, round(clock * 1e6)])
                self.assertEqual(only["times"]["elapsed"]["value"], elapsed)


if __name__ == "__main__":
    unittest.main()
