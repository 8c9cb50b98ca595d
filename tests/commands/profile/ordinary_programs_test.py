"""Stripped and split code, C++ names, an RTOS, and a program with many functions."""

import csv
import io
import json
import resource
import unittest

from tests.support.paths import new_path
from tests.support.process import harness, output, run
from tests.support.profiles import ProfileTest, build, profile


class StrippedCode(ProfileTest):
    def test_a_cold_piece_that_recurses_is_followed(self) -> None:
        program = build("pieces-x86_64.S", "x86_64")
        symbols = output("x86_64-linux-gnu-nm", program)
        places = {row.split()[-1]: row.split()[0] for row in symbols.splitlines()}
        run("x86_64-linux-gnu-strip", program)
        for scenario, in_hot in [("", 3), ("pointer", 5)]:
            with self.subTest(scenario=scenario):
                seen = self.checked(program, *scenario.split())
                hot, outer = (f"sub_{int(places[name], 16):x}" for name in ["hot", "passes_on"])
                self.assertEqual(seen.callers(hot), {outer: 5})
                self.assertEqual(seen.inclusive(outer), 5 * (1 + in_hot + 2) + 4 * 2)

    def test_a_program_starts_at_its_loaders_entry_point(self) -> None:
        seen = self.checked(build("calls.c", "x86_64", "-O2"))
        [[_, first, _, _, calls, *_]] = [row for row in seen.run["profile"]["calls"]
                                         if row[0] is None]
        function = seen.functions[first]
        loader = seen.run["profile"]["modules"][seen.run["profile"]["bodies"][first]["module"]]
        with open(loader["path"], "rb") as file:
            entry = int.from_bytes(file.read(32)[24:], "little")
        self.assertEqual([function["address"], calls], [entry, 1])

    def test_the_code_that_a_handler_returns_to_has_a_name(self) -> None:
        seen = self.checked(build("process.cpp", "x86_64", "-O2"), "timer")
        self.assertEqual([each for each in seen.functions if each["name"].startswith("0x")], [])


class Names(ProfileTest):
    def test_an_inlined_copy_covers_its_own_function_alone(self) -> None:
        seen = self.checked(build("named.cpp", "x86_64", "-O1"))
        covered = {each["name"].removeprefix("(anonymous namespace)::"): body.get("covered")
                   for each, body in zip(seen.functions, seen.run["profile"]["bodies"])}
        self.assertEqual([covered["twin(int)"], covered["twin(char)"]], [True, False])
        self.assertEqual([covered["Shape::~Shape()"], covered["Shape::~Shape() [deleting]"]],
                         [True, False])

    def test_a_long_name_is_brief_in_a_table_and_whole_in_csv(self) -> None:
        seen = self.checked("--function", "takes", build("named.cpp", "x86_64", "-O1"))
        self.assertRegex(seen.out, r" 1 +void takes<std::map<\.\.\.> >\(std::map<\.\.\.> const\*\)")
        rows = csv.DictReader(io.StringIO(harness("report", seen.path, "--format", "csv").stdout))
        self.assertTrue(any("takes<" in row["name"] and "basic_string" in row["name"]
                            for row in rows))

    def test_a_limit_on_a_function_blames_only_what_ran_below_it(self) -> None:
        program = build("named.cpp", "x86_64", "-O1")
        before, after = profile(program), profile(program, "twice")
        each_turn = (after.own("sub_total") - before.own("sub_total")) // 1010
        out = harness("compare", before.path, after.path, "--limit", "instructions@near_caller=+0",
                      status=1).stdout
        self.assertRegex(out, rf"\+{1010 * each_turn:,} .* sub_total\n")
        self.assertIn(f"below near_caller: sub_total (+{10 * each_turn})\n", out)


class Rtos(ProfileTest):
    def test_announced_tasks_are_kept_apart(self) -> None:
        for scenario in ["yield", "preempt"]:
            with self.subTest(scenario=scenario):
                seen = self.checked(build("tasks-bare.c", "cortex-m4", "-O2"), scenario)
                leaf = seen["leaf"]["id"]
                self.assertEqual([sum(row[4] for row in task["calls"] if row[1] == leaf)
                                  for task in seen.run["profile"]["threads"]], [30000, 20000])
                self.assertEqual(seen.callers("works"), {"main": 1, "second": 1})
                self.assertNotRegex(seen.out, r" 0 +0.0% +0 +<")

    def test_an_export_does_not_hide_a_fault(self) -> None:
        saved = new_path("a.json")
        program = build("tasks-bare.c", "cortex-m4", "-O2")
        harness("profile", "--save", saved, program, "fault", status=139)
        for form in ["csv", "folded", "lcov", "callgrind"]:
            done = harness("report", saved, "--format", form)
            self.assertIn("HardFault", done.stderr, form)
        self.assertRegex(done.stdout, "\ndesc: Warning: .*HardFault")

    def test_one_task_has_no_counts_of_instructions(self) -> None:
        saved = profile(build("tasks-bare.c", "cortex-m4", "-O2")).path
        for option in ["--annotate", "--disassemble"]:
            done = harness("report", saved, "--thread", "2", option, "leaf", status=2)
            self.assertIn("drop --thread", done.stderr)


class SavedResults(ProfileTest):
    def test_a_function_without_its_costs_is_refused(self) -> None:
        seen = profile(build("calls.c", "cortex-m0", "-O2"))
        text = seen.path.read_text()
        for key in ["self", "inclusive"]:
            result = json.loads(text)
            del result["runs"][0]["functions"][3][key]
            seen.path.write_text(json.dumps(result))
            [line] = harness("report", seen.path, status=2).stderr.splitlines()
            self.assertIn("function 3", line)

    def test_the_whole_call_graph_takes_little_longer_than_a_summary(self) -> None:
        count = 40000
        source = new_path("many.s")
        functions = "".join(f".type f{n},@function\nf{n}: ret\n.size f{n},1\n"
                            for n in range(count))
        calls = "".join(f"call f{n}\n" for n in range(count))
        source.write_text(f"{functions}.globl _start\n_start:\n{calls}"
                          "mov $60,%eax\nxor %edi,%edi\nsyscall\n")
        seen = self.checked(build(source, "x86_64", "-nostdlib", "-static"))

        def seconds(*options: str) -> float:
            before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
            harness("report", seen.path, *options)
            return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

        self.assertGreater(len(seen.functions), count)
        self.assertLess(seconds("--all"), 3.5 * seconds())


if __name__ == "__main__":
    unittest.main()
