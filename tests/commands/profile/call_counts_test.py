"""Calls that are known by construction, on every target."""

import json
import unittest

from tests.support.compiler import compile_and_link
from tests.support.paths import new_folder, new_path
from tests.support.process import harness, run
from tests.support.profiles import ENGINES, PROGRAMS, Profile, ProfileTest, build
from tests.support.targets import BOARDS, LINUX

CALLS = {"main": 1, "thrice": 10, "leaf": 30, "recurse": 50, "ping": 11, "pong": 10, "is_even": 51,
         "is_odd": 50, "passes_on": 4, "last_step": 4, "arm_calls": 5, "thumb_passes_on": 5,
         "arm_leaf": 5, "pointed_at": 6, "chooses": 12, "case_taken": 2, "catches": 7,
         "is_left": 7, "jumps_out": 7, "afterwards": 7, "sorts": 1, "order": 1, "never_called": 0}


class Calls(ProfileTest):
    def assert_known_calls(self, seen: Profile) -> None:
        self.assertEqual({name: seen[name]["calls"] for name in CALLS}, CALLS)
        for callee, callers in [("leaf", {"thrice": 30}), ("recurse", {"main": 1, "recurse": 49}),
                                ("ping", {"main": 1, "pong": 10}), ("is_odd", {"is_even": 50}),
                                ("last_step", {"passes_on": 4}), ("afterwards", {"catches": 7}),
                                ("arm_leaf", {"thumb_passes_on": 5}), ("sorts", {"main": 1})]:
            self.assertEqual(seen.callers(callee), callers, callee)
        for chain in [["thrice", "leaf"], ["recurse"], ["ping", "pong"], ["is_even", "is_odd"],
                      ["passes_on", "last_step"]]:
            self.assertEqual(seen.inclusive(chain[0]), sum(map(seen.own, chain)), chain)
        self.assertEqual(seen.inclusive("is_left"), seen.own("is_left")
                         + seen.inclusive("jumps_out"))
        self.assertGreater(seen.inclusive("sorts"), seen.own("sorts") + seen.own("order"))

    def test_every_target_and_level(self) -> None:
        for target in [*LINUX, *BOARDS]:
            is_like_another = target in ("cortex-a15", "cortex-m7")
            for level in ["-O2"] if is_like_another else ["-O0", "-O2", "-Os"]:
                with self.subTest(target=target, level=level):
                    self.assert_known_calls(self.checked(build("calls.c", target, level)))

    def test_static_programs_and_clang(self) -> None:
        for target, backend in ENGINES:
            with self.subTest(target=target, backend=backend):
                program = build("calls.c", target, "-O2", "-static")
                self.assert_known_calls(self.checked("--backend", backend, program))
        program = new_path("program")
        compile_and_link("clang", "-O2", "-g", PROGRAMS / "calls.c", result=program)
        self.assert_known_calls(self.checked(program))

    def test_totals_and_inclusive_costs_are_those_of_stat(self) -> None:
        for target in ["x86_64", "armv7", "cortex-m0", "cortex-a53"]:
            program = build("calls.c", target, "-O2")
            seen = self.checked(program)
            total = sum(each["self"]["instructions"] for each in seen.functions)
            for name in ["", "catches", "main"]:
                options = ["--function", name] if name else []
                cost = seen.inclusive(name) if name else total
                with self.subTest(target=target, options=options):
                    saved = harness("stat", "--backend", seen.run["backend"], "-e", "instructions",
                                    *options, "--save", "-", program).stdout
                    counters = json.loads(saved)["runs"][0]["counters"]
                    self.assertEqual(counters["instructions"]["value"], cost)

    def test_modelled_costs_sum_to_those_of_stat(self) -> None:
        for target in ["x86_64", "aarch64", "cortex-m4"]:
            with self.subTest(target=target):
                program = build("calls.c", target, "-O2")
                seen = self.checked("-d", program)
                names = [metric["name"] for metric in seen.run["profile"]["metrics"]]
                self.assertEqual(len(names), 2 if target == "cortex-m4" else 7)
                saved = harness("stat", "--backend", seen.run["backend"], "-e", ",".join(names),
                                "--save", "-", program)
                counters = json.loads(saved.stdout)["runs"][0]["counters"]
                for name in names:
                    self.assertEqual(sum(each["self"][name] for each in seen.functions),
                                     counters[name]["value"])
                    self.assertEqual(seen.run["sources"][f"functions.{name}"],
                                     counters[name]["source"])

    def test_a_function_that_runs_into_another_calls_it(self) -> None:
        seen = self.checked(build("runs_on-x86_64.S", "x86_64", "-nostdlib", "-static"))
        self.assertEqual([seen.own(name) for name in ["_start", "first", "second"]],
                         [1 + 4 * 10 + 3, 3 * 10, 2 * 20])
        self.assertEqual(seen.callers("second"), {"_start": 10, "first": 10})
        self.assertEqual(seen.inclusive("first"), 5 * 10)

    def test_a_stripped_program_has_the_same_calls_without_names(self) -> None:
        program = build("calls.c", "aarch64", "-O2")
        named = self.checked(program)
        run("aarch64-linux-gnu-strip", program, "-o", f"{program}.bare")
        by_address = {each["address"]: each for each in self.checked(f"{program}.bare").functions
                      if each["module"] == "program.bare"}
        for name in [name for name, calls in CALLS.items() if calls]:
            found = by_address[named[name]["address"]]
            self.assertEqual([found["calls"], found["self"]], [CALLS[name], named[name]["self"]],
                             name)

    def test_a_separate_debug_file_gives_names_and_lines(self) -> None:
        program = build("calls.c", "x86_64", "-O2")
        folder = new_folder()
        for command in [["--only-keep-debug", str(program), "a.debug"],
                        ["--strip-all", "--add-gnu-debuglink=a.debug", str(program), "a"]]:
            run("x86_64-linux-gnu-objcopy", *command, cwd=folder)
        seen = self.checked(folder / "a")
        self.assert_known_calls(seen)
        self.assertEqual(seen["leaf"]["file"], str(PROGRAMS / "calls.c"))
        self.assertIn("never ran: never_called", seen.out)


if __name__ == "__main__":
    unittest.main()
