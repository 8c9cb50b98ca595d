"""The options of `harness size FILE`: what a function reaches, formats, limits and results."""

import json
import unittest

from tests.commands.size.size_case import SizeCase

# A Thumb instruction here is 2 bytes, and `bl` 4.
CALLS = """.syntax unified; .thumb; .text
.macro function name; .globl \\name; .type \\name, %function; \\name:
.endm
function main;   push {lr}; bl leaf; bl tail; pop {pc};  .size main, . - main
function leaf;   adds r0, #1; bx lr;                     .size leaf, . - leaf
function tail;   b.n last;                               .size tail, . - tail
function last;   movs r0, #0; adds r0, #2; bx lr;        .size last, . - last
function hidden; push {lr}; blx r1; bl leaf; pop {pc};   .size hidden, . - hidden
.data; .type counter, %object; counter: .word 1, 2; .size counter, 8
"""


class CommandTest(SizeCase):
    def setUp(self) -> None:
        super().setUp()
        self.tool("arm-none-eabi-as", "-mcpu=cortex-m4", self.write("a.s", CALLS), "-o", "a.o")
        self.tool("arm-none-eabi-ld", "-emain", "-Ttext=0x100", "-Tdata=0x1000", "a.o", "-o",
                  "a.elf")

    def test_a_sheet_has_a_row_for_each_function(self) -> None:
        lines = self.size("a.elf", "--format", "csv").splitlines()
        self.assertEqual(lines[0], "name,file,start,end,size,instructions")
        self.assertEqual(lines[1], "main,a.o,0x100,0x10c,12,4")
        self.assertEqual(lines[-2:], ["[variables],,,,8,0", "[unattributed],,,,0,0"])
        self.assertEqual(len(lines), 1 + 5 + 2)

    def test_a_function_with_all_that_it_reaches(self) -> None:
        for path in ("a.elf", "a.o"):
            rows = self.rows(path, "--function", "main")
            self.assertEqual([row["name"] for row in rows], ["main", "last", "leaf", "tail"])
            self.assertIn("reach: 24 bytes and 10 instructions", self.size(path, "--function=main"))

    def test_a_call_through_a_pointer_makes_a_bound(self) -> None:
        report = self.size("a.elf", "--function", "hidden")
        self.assertIn("at least 14 bytes and 6 instructions", report)
        self.assertIn("pointers are not followed, in hidden", report)

    def test_calls_are_followed_between_members(self) -> None:
        self.write("b.c", "int tail(void), puts(const char*); int f() { return tail() + puts(0); }")
        self.tool("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-c", "b.c")
        self.tool("arm-none-eabi-ar", "rcs", "libab.a", "a.o", "b.o")
        rows = self.rows("libab.a", "--function", "f")
        self.assertEqual([row["name"] for row in rows], ["f", "last", "tail"])
        self.assertIn("not counted: puts", self.size("libab.a", "--function", "f"))

    def test_a_function_that_is_not_there(self) -> None:
        self.assertIn("did you mean 'hidden'", self.refusal("a.elf", "--function", "hiden"))
        self.assertIn("is a variable", self.refusal("a.elf", "--function", "counter"))
        source = "volatile int v; static void f(int n) { v = n; } int main(int n) { f(n); }"
        self.firmware(source, "-g")
        self.assertIn("inlined into 'main'", self.refusal("fw.elf", "--function", "f"))

    def test_limits(self) -> None:
        cases = {"flash=42": 0, "flash=41": 1, "ram=1K": 0, "ram=7": 1, "static_instructions=13": 1}
        for limit, status in (cases | {"flash=+1%": 2, "flsh=1K": 2}).items():
            with self.subTest(limit):
                done = self.attempt("size", "a.elf", "--limit", limit, "-o", "report.md")
                self.assertEqual(done.returncode, status, done.stderr)
                self.assertNotEqual(done.stderr, "")

    def test_the_name_of_the_output_gives_its_format(self) -> None:
        for name, start in (("r.csv", "name,"), ("r.MD", "### a.elf"), ("r.txt", "a.elf: exec")):
            self.assertEqual(self.size("a.elf", "-o", name), "")
            self.assertTrue((self.folder / name).read_text().startswith(start))

    def test_a_saved_result_gives_the_same_report(self) -> None:
        run = self.saved("a.elf", "--label", "mine")
        self.assertEqual((run["label"], run["sources"]["size.flash"]), ("mine", "exact"))
        main = {"id": 0, "name": "main", "module": "a.elf", "address": 0x100, "size": 12}
        self.assertEqual(run["functions"][0], main | {"static_instructions": 4})
        self.assertEqual(self.size("result.json"), self.size("a.elf"))
        self.assertEqual(json.loads(self.size("a.elf", "--save", "-"))["runs"][0]["size"],
                         run["size"])

    def test_a_result_whose_items_do_not_add_up_is_refused(self) -> None:
        for key, value, complaint in (("size", 1, "do not sum"), ("section", 9, "not there")):
            run = self.saved("a.elf")
            run["size_detail"]["items"][0][key] = value
            self.write("bad.json",
                       json.dumps({"format": "harness-result", "version": 1, "runs": [run]}))
            self.assertIn(complaint, self.refusal("bad.json"))

    def test_names_stay_text(self) -> None:
        self.tool("arm-none-eabi-objcopy", "--redefine-sym", "leaf==1+1|\x1b[2J,<b>", "a.elf")
        for form in ("text", "md", "csv"):
            self.assertNotIn("\x1b", self.size("a.elf", "--format", form))
        self.assertIn("'=1+1|\\x1b[2J,<b>", [row["name"] for row in self.rows("a.elf")])
        self.assertNotIn("<b>", self.size("a.elf", "--format", "md"))

    def test_bad_usage(self) -> None:
        before = (self.folder / "a.elf").read_bytes()
        for words, complaint in (
            ("", "no file"),
            ("a.elf a.elf a.elf", "more than two"),
            ("a.elf --by colour", "--by"),
            ("a.elf --top 0", "--top"),
            ("a.elf --region RAM=0x100", "NAME=ORIGIN:LENGTH"),
            ("a.o --region RAM=0:1K", "not linked"),
            ("a.elf --why leaf", "map"),
            ("a.elf --by file --function main", "one of them"),
            ("a.elf -o a.elf", "input itself"),
            ("a.elf --save ./a.elf", "input itself"),
            ("a.elf --save x -o x", "both"),
        ):
            with self.subTest(words):
                self.assertIn(complaint, self.refusal(*words.split()))
        self.assertEqual((self.folder / "a.elf").read_bytes(), before)


if __name__ == "__main__":
    unittest.main()
