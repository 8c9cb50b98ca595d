"""How statements are read from --calls and --calls-file, and how bad ones are refused."""

import unittest
from pathlib import Path

from tests.commands.stack.worst_case import chain_of, holes_of, static, with_frames, worst_from
from tests.support.memory import compiler_frames
from tests.support.paths import new_file, new_folder, new_path
from tests.support.process import Word

CALLS = """# where the pointers lead
dispatch = on_key, on_tick  # the table of handlers
forwards=

recursion recurse = 20
recursion\tpong=3
alloca grows=320
Alloca varies=1 KiB
"""


def written(content: bytes) -> Path:
    return new_file("calls.txt", content)


class Statements(unittest.TestCase):
    def setUp(self) -> None:
        self.program = with_frames("holes.c", "aarch64", "-O2")
        self.sizes = compiler_frames(self.program)

    def test_a_file_as_any_editor_saves_it(self) -> None:
        sizes = self.sizes
        for encoding, line_end in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r"),
                                   ("utf-16", "\r\n"), ("utf-16-be", "\n")]:
            with self.subTest(encoding=encoding, line_end=line_end):
                path = written(CALLS.replace("\n", line_end).encode(encoding))
                seen = static(self.program, "--calls-file", path)
                self.assertEqual(seen.numbers["stack_static_main"],
                                 sizes["main"] + 20 * sizes["recurse"] + sizes["leaf"])
                self.assertIsNone(seen.bound("stack_static_main"))

    def test_statements_add_up(self) -> None:
        path = written(b"dispatch=on_key\ndispatch=leaf\nrecursion recurse=5\n")
        roots = worst_from(static(self.program, "--calls-file", path, "--calls", "dispatch=on_tick",
                                  "--calls", "recursion recurse=2", "--function", "dispatch",
                                  "--function", "recurse"))
        self.assertEqual(roots["dispatch"]["bytes"], self.sizes["dispatch"] + self.sizes["leaf"])
        self.assertEqual(roots["recurse"]["bytes"], 5 * self.sizes["recurse"] + self.sizes["leaf"])

    def test_any_member_of_a_cycle_limits_it(self) -> None:
        seen = static(self.program, "--function", "ping", "--calls", "recursion pong=3")
        ping = worst_from(seen)["ping"]
        self.assertEqual([ping["bytes"], holes_of(ping)],
                         [4 * self.sizes["ping"] + 3 * self.sizes["pong"] + self.sizes["leaf"], []])

    def test_a_stated_edge_can_close_a_cycle(self) -> None:
        seen = static(self.program, "--function", "dispatch", "--calls", "dispatch=dispatch")
        self.assertEqual(holes_of(worst_from(seen)["dispatch"]), [("recursion", "dispatch")])

    def test_cpp_names(self) -> None:
        program = with_frames("names.cpp", "x86_64", "-O2")
        canvas, less = "_ZN2ui6CanvasILi40ELi50EE4drawEii", "_ZNK2ui4SlotltEi"
        for caller, statement, deepest in [
            ("ui::paint", "ui::paint=ui::Label::draw,ui::Canvas::draw", canvas),
            ("ui::paint", "ui::paint(ui::Widget*)=ui::Canvas<40, 50>::draw(int, int),", canvas),
            ("ui::paint", f"_ZN2ui5paintEPNS_6WidgetE={canvas}", canvas),
            ("ui::paint", "ui::paint=ui::Slot::operator<,ui::Label::draw", less),
            ("ui::Slot::operator=", "ui::Slot::operator=(ui::Widget*)=ui::Canvas::draw", canvas),
            ("ui::Slot::operator=", "ui::Slot::operator= = ui::Canvas::draw", canvas),
            ("ui::Slot::operator=", "ui::Slot::operator==ui::Canvas::draw", canvas),
        ]:
            with self.subTest(statement=statement):
                seen = static(program, "--function", caller, "--calls", statement)
                root = seen.detail["worst_cases"][0]
                self.assertEqual([chain_of(root)[-1][0], holes_of(root)], [deepest, []])

    def refusal(self, *options: Word) -> str:
        seen = static(self.program, *options, status=125)
        self.assertEqual([seen.out, seen.err.count("\n")], ["", 1])
        return seen.err

    def test_a_bad_statement_gets_one_line_with_its_place(self) -> None:
        for statement, told in [
            ("dispatch", "cannot read 'dispatch'; write CALLER=CALLEE"),
            ("dispatch -> on_key", "cannot read 'dispatch -> on_key'"),
            ("=on_key", "cannot read '=on_key'"),
            ("dispach=on_key", "has no function 'dispach'; did you mean 'dispatch'?"),
            ("dispatch=on_key,on_tik", "has no function 'on_tik'; did you mean 'on_tick'"),
            ("recurse=10", "put 'recursion', 'alloca' or 'stack' in front"),
            ("recursion recurse=0", "'0' is not a depth"),
            ("recursion recurse=-1", "'-1' is not a depth"),
            ("recursion recurse=99999999999999999999", "is not a depth"),
            ("alloca grows=1.5K", "'1.5K' is not a size"),
            ("alloca grows=1,024", "'1,024' is not a size"),
            ("stack leaf=", "'' is not a size"),
            ("dispatch=\x1b[31m", "has no function '\\x1b[31m'"),
        ]:
            with self.subTest(statement=statement):
                self.assertIn(told, self.refusal("--calls", statement))
                line = self.refusal("--calls-file", written(f"# ok\n\n{statement}\n".encode()))
                self.assertIn("calls.txt', line 3: ", line)
                self.assertIn(told, line)

    def test_other_mistakes_get_one_line(self) -> None:
        self.assertIn("did you mean 'recurse'", self.refusal("--function", "recurs"))
        for path in [new_path("none"), new_folder()]:
            self.assertIn("check the path given", self.refusal("--calls-file", path))
        self.assertLess(len(self.refusal("--calls-file", self.program)), 600)


if __name__ == "__main__":
    unittest.main()
