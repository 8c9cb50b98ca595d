"""Two builds against nm and size."""

import unittest

from tests.commands.size.map_case import ARM, SCRIPT, LinkTest
from tests.support.results import read_runs


def function(name: str, size: int, *aliases: str, local: bool = False) -> str:
    """Thumb code of `size` bytes, in two-byte instructions."""
    text = f'.section .text.{name},"ax"\n.thumb\n'
    for each in name, *aliases:
        text += ("" if local else f".global {each}\n") + f".type {each},%function\n"
        text += f".size {each},{size}\n{each}:\n"
    return text + f".rept {size // 2 - 1}\nadds r0,#1\n.endr\nbx lr\n"


def variable(name: str, size: int) -> str:
    return (f'.section .bss.{name},"aw",%nobits\n.type {name},%object\n'
            f".size {name},{size}\n{name}: .space {size}\n")


def static(name: str, size: int) -> str:
    return function(name, size, local=True)


BUILDS = {
    "old": {
        "a": function("reset", 20) + function("work", 200) + static("helper", 40)
        + function("gone", 16)
        + function("copy", 32, "__copy") + variable("count.0", 8) + variable("buffer", 100)
        + function("_Z3maxIiET_S0_", 12),
        "b": static("helper", 60) + function("moved", 24),
    },
    "new": {
        "a": function("reset", 20) + function("work", 100) + static("work.part.0", 80)
        + static("work.constprop.0.isra.0", 60) + static("work.cold", 8) + static("helper", 44)
        + function("__copy", 36) + variable("count.3", 8) + variable("buffer", 1100)
        + function("moved", 24) + variable("reset.calls", 4)
        + function("_Z3maxIiET_S0_", 12) + function("_Z3maxIlET_S0_", 28),
        "b": static("helper.llvm.12345", 52) + function("fresh", 72),
        "c": static("helper", 4),
    },
}


class Assembled(LinkTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        for build, files in BUILDS.items():
            for name, text in files.items():
                source = cls.write(f"{build}/{name}.s",
                                   f'.file "{name}.c"\n.syntax unified\n{text}')
                cls.tool(*ARM, "-c", source, "-o", f"{build}/{name}.o")
            cls.tool("arm-none-eabi-ld", "-T", cls.write("link.ld", SCRIPT), f"-Map={build}.map",
                     *(f"{build}/{name}.o" for name in files), "-o", f"{build}.elf")

    def changes(self, *arguments: str) -> list[tuple[str, int, int]]:
        return [(row["name"], int(row["old"]), int(row["new"])) for row in self.rows(*arguments)
                if row["delta"] != "0" and row["name"][0] != "["]

    def test_rows_by_growth(self) -> None:
        expected = [("buffer", 100, 1100), ("fresh", 0, 72), ("work", 200, 248),
                    ("long max<long>(long)", 0, 28), ("__copy", 32, 36), ("helper", 40, 44),
                    ("helper", 0, 4), ("reset.calls", 0, 4), ("helper", 60, 52), ("gone", 16, 0)]
        self.size("old.elf", "--save", "old.json")
        for arguments in (("old.elf", "new.elf"), ("old.json", "new.elf"), ("old.map", "new.map"),
                          ("old.elf", "new.elf", "--map", "old.map", "--map", "new.map")):
            with self.subTest(arguments):
                self.assertEqual(self.changes(*arguments), expected)

    def test_columns(self) -> None:
        lines = self.size("old.elf", "new.elf", "--format", "csv").splitlines()
        self.assertEqual(lines[0], "name,file,old,new,delta")
        self.assertIn("helper,b.c,60,52,-8", lines)

    def test_every_division_sums_to_both_totals(self) -> None:
        old, new = sum(self.gnu_size("old.elf")), sum(self.gnu_size("new.elf"))
        kinds = ("section", "function", "variable", "file", "library")
        for by in (), *(("--by", each) for each in kinds):
            for sides in ("old.elf", "new.elf"), ("old.map", "new.elf"):
                with self.subTest(by=by, sides=sides):
                    rows = self.rows(*sides, *by)
                    self.assertEqual([sum(int(row[key]) for row in rows)
                                      for key in ("old", "new", "delta")],
                                     [old, new, new - old])
                    deltas = [int(row["delta"]) for row in rows]
                    self.assertEqual(deltas, sorted(deltas, reverse=True))

    def test_rows_that_are_not_shown_are_summed(self) -> None:
        growth = sum(self.gnu_size("new.elf")) - sum(self.gnu_size("old.elf"))
        report = self.size("old.elf", "new.elf", "--top", "2")
        self.assertRegex(report, rf"\d+ more rows\] +\+{growth - 1000 - 72} ")

    def test_a_file_against_itself(self) -> None:
        self.tool("gcc", "-static", self.write("e.c", "int main(void) { return 0; }"), "-o",
                  "static")
        for name in "new.elf", "new.map", "static":
            self.assertEqual({row["delta"] for row in self.rows(name, name)}, {"0"})
        self.assertIn("No row changed", self.size("new.elf", "new.elf", "--limit", "flash=+0"))

    def test_templates_and_clones_on_request(self) -> None:
        self.assertIn(("max<>", 12, 40), self.changes("old.elf", "new.elf", "--group-templates"))
        kept = self.changes("old.elf", "new.elf", "--keep-clones")
        self.assertLessEqual({("work", 200, 100), ("work.cold", 0, 8)}, set(kept))

    def test_limits(self) -> None:
        flash = sum(self.gnu_size("new.elf")[:2]) - sum(self.gnu_size("old.elf")[:2])
        for limit, status in ((f"flash=+{flash}", 0), (f"flash=+{flash - 1}", 1), ("flash=+1%", 1),
                              ("size@work=+48", 0), ("size@work=+47", 1), ("size@work=247", 1),
                              ("instructions@work=+24", 0), ("instructions@work=+23", 1),
                              ("instructions=+68", 0), ("instructions=+67", 1),
                              ("static_instructions=+67", 1), ("size@.bss=+1K", 0),
                              ("size@.bss=+1000", 1),
                              ("size@b.c:helper=+0", 0), ("size@a.c:helper=+0", 1),
                              ("size@copy=+3", 1), ("size@wor?=+48", 0), ("size@wo*=+47", 1),
                              ("size@help*=+9", 2), ("size@.bs*=+1K", 0), ("size@gon*=+0", 2),
                              ("size@wrok*=+99", 2),
                              ("size@fresh=72", 0), ("size@fresh=+100", 2), ("size@gone=+0", 2),
                              ("size@gone=100", 2), ("size@wrok=+99", 2), ("cycles=+1%", 2),
                              ("instructions@buffer=+0", 2)):
            with self.subTest(limit):
                self.size("old.elf", "new.elf", "--limit", limit, status=status)
        self.size("old.map", "new.map", "--limit", "instructions=+999", status=2)

    def test_new_bytes_of_no_known_file_may_be_those_of_any(self) -> None:
        for size in 16, 4016:
            source = ("static __attribute__((used)) int own(void) { return 1; }\n"
                      f'const char* text = "{"x" * size}";\nint main(void) {{ return 0; }}\n')
            (self.folder / "u.c").write_text(source)
            self.tool("gcc", "-O1", "u.c", "-o", f"u{size}")
        for limit, status in ("size@u.c=+3999", 2), ("size@u.c=+4100", 0), ("size@u.c=-1", 1):
            self.size("u16", "u4016", "--limit", limit, status=status)

    def test_both_runs_are_saved(self) -> None:
        self.size("old.elf", "new.elf", "--save", "both.json")
        runs = read_runs(self.folder / "both.json")
        self.assertEqual([run["size"]["text"] for run in runs],
                         [self.gnu_size("old.elf")[0], self.gnu_size("new.elf")[0]])
        self.assertEqual(self.changes("both.json", "new.elf"), [])

    def test_a_table_of_functions_is_compared_with_functions(self) -> None:
        rows = self.size("old.elf", "--format", "csv").splitlines()[1:]
        self.write("ti.csv",
                   "".join(row.rpartition(",")[0] + "\n" for row in rows if row[0] != "["))
        self.assertEqual(sum(int(row["delta"]) for row in self.rows("ti.csv", "new.elf")), 2 * 68)
        self.assertIn("only the functions", self.size("ti.csv", "new.elf"))

    def test_our_own_table_has_all_bytes(self) -> None:
        self.write("own.csv", self.size("old.elf", "--format", "csv"))
        growth = sum(self.gnu_size("new.elf")[:3]) - sum(self.gnu_size("old.elf")[:3])
        for limit, status in ((f"size=+{growth}", 0), (f"size=+{growth - 1}", 1), ("flash=+1M", 2),
                              ("instructions=+68", 0), ("instructions=+67", 1),
                              ("size@work=+48", 0), ("size@a.c=+500", 2)):
            with self.subTest(limit):
                self.size("own.csv", "new.elf", "--limit", limit, status=status)

    def test_our_own_table_passes_no_limit_if_it_is_cut(self) -> None:
        lines = self.size("new.elf", "--format", "csv").splitlines(keepends=True)
        for text, status in (*(("".join(lines[:end]), 2) for end in (2, -2, -1)),
                             ("".join(lines).rpartition(",")[0], 2), ("".join(lines), 0),
                             ("".join([lines[0], *sorted(lines[1:])]), 0)):
            with self.subTest(text[-30:]):
                self.size("old.elf", self.write("cut.csv", text), "--limit", "size=+1M",
                          status=status)

    def test_one_map_for_two_files_is_refused(self) -> None:
        self.assertIn("--map", self.refused("old.elf", "new.elf", "--map", "old.map"))


class Compiled(LinkTest):
    def test_inlined_into(self) -> None:
        source = self.write("i.c", "volatile int sink;\n"
                            "static void step(int x) { sink = x; sink = x * 3; sink = x ^ 5; }\n"
                            "void reset(int x) { step(x); }\n")
        for name, flag in ("apart", "-fno-inline"), ("joined", "-finline"):
            self.tool(*ARM, "-g", "-O2", flag, source, "-nostdlib", "-T",
                      self.write("link.ld", SCRIPT),
                      "-o", name)
        report = self.size("apart", "joined")
        self.assertRegex(report, r"(?s)step [^\n]*removed.*step: inlined into reset")
        self.assertRegex(report, "reset: now inlines step")
        self.assertRegex(self.size("joined", "apart"), "step: was inlined into reset")


if __name__ == "__main__":
    unittest.main()
