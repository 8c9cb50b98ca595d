"""Each kind of hole is named and makes a lower bound, until a statement fills it."""

import re
import shutil
import unittest
from pathlib import Path

from tests.commands.stack.worst_case import chain_of, holes_of, static, with_frames, worst_from
from tests.support.memory import compiler_frames
from tests.support.paths import KERNEL_SOURCES, RUNTIME, new_path
from tests.support.targets import LINUX

TARGETS = [*LINUX, "cortex-m0", "cortex-m4"]
HOLES = [("alloca", "grows"), ("alloca", "varies"), ("indirect call", "dispatch"),
         ("indirect call", "forwards"), ("recursion", "ping"), ("recursion", "recurse")]
FILLING = ["dispatch=on_key,on_tick", "forwards=on_key", "recursion recurse=10",
           "recursion ping=4", "alloca grows=320", "alloca varies=1K"]


def each(option: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def with_library(target: str, *flags: str) -> tuple[Path, Path]:
    library = new_path("libdeep.so")
    built = with_frames("imports.c", target, "-O2", "-DLIBRARY", "-shared", "-fPIC")
    shutil.copytree(built.parent, library.parent, dirs_exist_ok=True)
    shutil.copy(built, library)
    return with_frames("imports.c", target, "-O2", f"-L{library.parent}", "-ldeep",
                       f"-Wl,-rpath,{library.parent}", *flags), library


class Holes(unittest.TestCase):
    def test_each_hole_is_named_and_can_be_filled(self) -> None:
        builds = [(target, level, False) for target in TARGETS for level in ["-O0", "-O2"]]
        for target, level, clang in builds + [(target, "-O2", True) for target in TARGETS]:
            with self.subTest(target=target, level=level, clang=clang):
                program = with_frames("holes.c", target, level, clang=clang)
                seen = static(program)
                self.assertEqual(holes_of(worst_from(seen)["main"]), HOLES)
                self.assertEqual(seen.bound("stack_static_main"), "lower")
                self.assertEqual(seen.bound("stack_static"), "lower")

                names = ["main", "dispatch", "recurse", "ping", "grows", "varies"]
                seen = static(program, *each("--calls", FILLING), *each("--function", names))
                roots = worst_from(seen)
                self.assertEqual(holes_of(roots["main"]), [])
                self.assertIsNone(seen.bound("stack_static_main"))
                size = compiler_frames(program)
                if target == "x86_64" and not clang:
                    size["grows"] -= 16  # padding that GCC counts here, and adds to the alloca
                expected = {"dispatch": size["dispatch"] + size["on_tick"],
                            "recurse": 10 * size["recurse"] + size["leaf"],
                            "ping": 4 * size["ping"] + 3 * size["pong"] + size["leaf"],
                            "grows": size["grows"] + 320 + size["leaf"],
                            "varies": size["varies"] + 1024 + size["leaf"]}
                expected["main"] = size["main"] + max(expected.values())
                self.assertEqual({name: roots[name]["bytes"] for name in names}, expected)

    def test_any_one_hole_makes_a_lower_bound(self) -> None:
        program = with_frames("holes.c", "x86_64", "-O2")
        for left in FILLING:
            with self.subTest(left=left):
                seen = static(program, *each("--calls", [s for s in FILLING if s != left]))
                [(kind, function)] = holes_of(worst_from(seen)["main"])
                self.assertIn(f"{function}=", left)
                self.assertEqual(seen.bound("stack_static_main"), "lower")
                self.assertIn("Static worst case from main: at least ", seen.out)
                self.assertRegex(seen.out,
                                 f"lower bound because of 1 hole\n(.*\n)* *{kind} +{function} ")

    def test_only_the_remedies_that_apply_are_offered(self) -> None:
        program = with_frames("holes.c", "x86_64", "-O2")
        for function, remedy in [("ping", "recursion FUNCTION=DEPTH"),
                                 ("grows", "alloca FUNCTION=BYTES"),
                                 ("dispatch", "FUNCTION=CALLEE,...")]:
            out = static(program, "--function", function).out
            self.assertEqual(re.findall("--calls '(.*)'", out), [remedy])

    def test_a_recursion_is_spelled_out(self) -> None:
        seen = static(with_frames("holes.c", "x86_64", "-O2"), "--function", "ping")
        self.assertEqual(worst_from(seen)["ping"]["holes"][0]["cycle"], ["ping", "pong"])
        self.assertIn("ping > pong > ping", seen.out)

    def test_a_local_behind_a_pointer_moves_it_once_the_edge_is_given(self) -> None:
        for target in TARGETS:
            with self.subTest(target=target):
                program = with_frames("holes.c", target, "-O2", "-DBUFFER=4096")
                sizes = compiler_frames(program)
                self.assertLess(static(program).numbers["stack_static_main"], 4096)
                main = worst_from(static(program, "--calls", FILLING[0]))["main"]
                self.assertEqual(chain_of(main),
                                 [(name, sizes[name]) for name in ["main", "dispatch", "on_tick"]])
                self.assertGreater(main["bytes"], 4096)

    def test_a_stack_pointer_from_memory_is_an_unknown_frame(self) -> None:
        for target in LINUX:
            with self.subTest(target=target):
                program = with_frames("by_hand.S", target)
                root = worst_from(static(program, "--function", "switches"))["switches"]
                self.assertEqual(holes_of(root), [("unknown frame", "switches")])
                seen = static(program, "--function", "switches", "--calls", "stack switches=48")
                root = worst_from(seen)["switches"]
                self.assertEqual([root["bytes"], holes_of(root)], [48, []])

    def test_the_region_runtime_has_no_unknown_frame(self) -> None:
        for target, state in (("cortex-a9", "-marm"), ("cortex-a9", "-mthumb"),
                              ("cortex-m4", "-mthumb")):
            with self.subTest(target=target, state=state):
                program = with_frames(KERNEL_SOURCES / "crc32.c", target, "-O2", state,
                                      RUNTIME)
                holes = [hole for root in worst_from(static(program)).values()
                         for hole in holes_of(root)]
                self.assertEqual([function for kind, function in holes
                                  if kind == "unknown frame" and "harness" in function], [])

    def test_a_call_leads_into_a_library(self) -> None:
        for target in LINUX:
            with self.subTest(target=target):
                program, library = with_library(target, "-Wl,-z,lazy")
                frames = [("main", compiler_frames(program)["main"]),
                          ("in_library", compiler_frames(library)["in_library"])]
                main = worst_from(static(program))["main"]
                self.assertEqual(chain_of(main), frames)
                self.assertEqual(main["chain"][1]["module"], "libdeep.so")
                self.assertEqual(holes_of(main), [("lazy binding", "main")])
                for seen in [static(program, LD_BIND_NOW="1"),
                             static(with_library(target, "-Wl,-z,now")[0])]:
                    self.assertEqual(chain_of(worst_from(seen)["main"]), frames)
                    self.assertIsNone(seen.bound("stack_static_main"))

    def test_a_missing_library_leaves_its_functions_unresolved(self) -> None:
        program, library = with_library("aarch64", "-Wl,-z,now")
        library.unlink()
        seen = static(program)
        [hole] = worst_from(seen)["main"]["holes"]
        self.assertEqual([hole["kind"], hole["import"]], ["unresolved import", "in_library"])
        self.assertEqual(seen.bound("stack_static_main"), "lower")
        seen = static(program, "--calls", "stack in_library=700")
        self.assertEqual(seen.numbers["stack_static_main"], compiler_frames(program)["main"] + 700)
        self.assertIsNone(seen.bound("stack_static_main"))


if __name__ == "__main__":
    unittest.main()
