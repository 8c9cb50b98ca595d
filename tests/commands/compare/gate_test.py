"""--limit."""

import unittest

from tests.commands.compare.table_case import (TableTest, exact, failed, measured, mix, modelled,
                                               region, run, unavailable)
from tests.support.results import Json

HELD, BROKE, UNDECIDED = 0, 1, 2


def timed(*samples: float) -> Json:
    return run(times={"elapsed": measured(*samples, unit="ns")})


def bounded(instructions: int, bound: str) -> Json:
    return run(instructions, bounds={"counters.instructions": bound})


class GateTest(TableTest):
    def gate(self, base: Json | list[Json], new: Json | list[Json], limit: str, status: int,
             words: str = "") -> str:
        """Returns the verdict, without the tables above it."""
        files = [self.save(name, *(runs if isinstance(runs, list) else [runs]))
                 for name, runs in (("base.json", base), ("new.json", new))]
        text = self.compare(*files, "--limit", limit, status=status).stdout.partition("\nGate ")[2]
        self.assertTrue(text.startswith(("passed", "failed", "cannot judge")[status]), text)
        self.assertIn(words, text)
        return text

    def test_a_limit_holds_up_to_its_very_value(self) -> None:
        for limit, last in [("=+1%", 1010), ("=+0.7%", 1007), ("=+0%", 1000), ("=-10%", 900),
                            ("=+25", 1025), ("=-1", 999), ("=+1k", 2000), ("=500", 500),
                            (" <= 1.5K", 1500), ("=2e3", 2000)]:
            with self.subTest(limit):
                base = run(400 if limit == "=500" else 1000)
                self.gate(base, run(last), "instructions" + limit, HELD)
                self.gate(base, run(last + 1), "instructions" + limit, BROKE)
        self.gate(run(10**14), run(10**14 + 1), "instructions=+0%", BROKE)

    def test_a_floor(self) -> None:
        def with_cycles(cycles: int) -> Json:
            return run(counters={"instructions": measured(1200), "cycles": measured(cycles)})
        for limit in ("ipc>=1.5", "IPC>=-25%", "ipc>=-0.5"):
            self.gate(with_cycles(600), with_cycles(800), limit, HELD)
            self.gate(with_cycles(600), with_cycles(801), limit, BROKE)

    def test_the_rows_that_broke_it_are_shown(self) -> None:
        base = run(1000, regions=[region("sum", 200), region("sort", 400)])
        new = run(1005, regions=[region("sum", 210), region("sort", 395)])
        lines = self.gate(base, new, "instructions=+1%", BROKE, "1 of 3 checks").splitlines()
        self.assertEqual([line.split() for line in lines[2:]],
                         [["broke", "instructions=+1%", "new.json", "sum", "200", "210", "+10",
                           "(+5.00%)", "202"]])
        self.gate(base, new, "instructions@sort=+1%", HELD)
        self.gate(base, new, "instructions@total=+1%", HELD)
        self.assertEqual([row["gate"] for row in
                          self.rows("base.json", "new.json", "--limit", "instructions=+1%",
                                    status=1)
                          if row["gate"]], ["broke", "held", "held"])

    def test_a_region_may_have_any_name(self) -> None:
        for name in ("a=b", "x@y:z", "sum<int>", "two words", "total", "é,%"):
            with self.subTest(name):
                self.gate(run(regions=[region(name, 10)]), run(regions=[region(name, 11)]),
                          f"instructions@{name}=+0", BROKE)
        self.gate(run(regions=[region("total", 10)]), run(regions=[region("total", 11)]),
                  "instructions@program:total=+0", HELD)

    def test_a_name_means_one_kind_of_scope(self) -> None:
        def main(phase: int, function: int, calls: int = 1, **more: Json | list[Json]) -> Json:
            return run(phases=[{"name": "main", "counters": {"instructions": exact(phase)}}],
                       functions=[{"name": "main", "calls": calls,
                                   "inclusive": {"instructions": function}}]) | more
        self.gate(main(10, 10), main(11, 11), "instructions@main=+0", BROKE, "1 of 1 check ")
        self.gate(main(10, 10), main(10, 11), "instructions@main=+0", HELD)
        self.gate(main(10, 10), main(10, 11), "instructions@function:main=+0", BROKE)
        self.gate(main(10, 10), main(10, 10, 2), "calls@main=+0", BROKE)
        self.gate(main(10, 10), main(10, 10, functions=[]), "instructions@main=+0", HELD)
        marked = [region("main", 5)]
        self.gate(main(10, 10, regions=marked), main(11, 11, regions=marked),
                  "instructions@main=+0", HELD, "for the phase, write '@phase:main'")
        self.gate(main(10, 10, regions=marked), main(10, 10), "instructions@main=+0", UNDECIDED,
                  "the region has vanished")

    def test_any_quantity_of_a_result(self) -> None:
        def sized(n: int) -> Json:
            counters = {"cpu/event=0x3c/": exact(n), "faults:u": exact(n)}
            time = measured(n * 1000, unit="ns")
            return run(counters=counters, mix=mix(load=n), times={"elapsed": time},
                       regions=[{"name": "r", "calls": n, "mix": mix(load=1),
                                 "counters": counters | {"time": time}}],
                       phases=[{"name": "start-up", "counters": {"instructions": exact(n)}}],
                       functions=[{"name": "f", "calls": n, "inclusive": {"instructions": n}}],
                       size={"flash": n}, memory={"stack_peak": n})
        for limit in ("cpu/event=0x3c/=+0", "page-faults=+0", "faults:u=+0", "mix.load=+0",
                      "load=+0",
                      "time=1.024ms", "elapsed@total=+0%", "calls=+0", "instructions@start-up=+0",
                      "instructions@f=+0", "calls@function:f=+0", "size.flash=1K", "flash=1KiB",
                      "stack_peak=1024B"):
            with self.subTest(limit):
                self.gate(sized(1024), sized(1024), limit, HELD)
                self.gate(sized(1024), sized(1025), limit, BROKE)

    def test_what_was_not_measured_is_never_a_pass(self) -> None:
        base = run(regions=[region("sum", 10)])
        for new, words in [
                (run(), "the region has vanished"),
                (run(regions=[region("sum", 0, calls=0)]), "never entered"),
                (base | {"counters": {"cycles": exact(1)}}, "the counter has vanished"),
                (base | {"counters": {"instructions": unavailable("no PMU")}},
                 "unavailable: no PMU"),
                (base | {"counters": {"instructions": exact(0)}}, "counted nothing"),
                (base | {"exit_status": 3}, "exited with status 3"),
                (base | {"exit_status": 139, "signal": 11}, "killed by signal 11"),
                (base | {"complete": False}, "incomplete"),
                (failed("program", "no compiler"), "failed")]:
            for limit in ("instructions=+50%", "instructions=1M"):
                with self.subTest(words=words, limit=limit):
                    self.gate(base, new, limit, UNDECIDED, words)
        self.gate(base | {"exit_status": 1}, base, "instructions=+1%", UNDECIDED,
                  "'base.json' exited")
        self.gate(run(counters={"instructions": unavailable("no PMU")}), run(), "instructions=+1%",
                  UNDECIDED, "unavailable in the baseline")

    def test_an_incomplete_run_that_succeeded_is_judged_only_on_request(self) -> None:
        for cost, exit_status, status in (1000, 0, HELD), (2000, 0, BROKE), (1000, 1, UNDECIDED):
            name = self.save("a.json", run(cost, complete=False, exit_status=exit_status))
            self.compare(name, "--limit", "instructions=1K", "--allow-incomplete", status=status)
            verdict = self.compare(name, "--limit", "instructions=1K", status=UNDECIDED).stdout
            self.assertEqual("--allow-incomplete" in verdict, exit_status == 0)

    def test_a_limit_that_matches_nothing(self) -> None:
        base = run(regions=[region("crc32", 10)])
        self.gate(base, base, "instrucions=+1%", UNDECIDED, "did you mean 'instructions'?")
        self.gate(base, base, "instructions@crc23=+1%", UNDECIDED, "crc32")
        self.assertIn("no two runs",
                      self.compare("base.json", "--limit", "instructions=+1%", status=2).stdout)

    def test_a_new_region_is_said_and_a_named_one_needs_a_baseline(self) -> None:
        new = run(regions=[region("sum", 10)])
        self.gate(run(), new, "instructions=+1%", HELD, "region 'sum' is new")
        self.gate(run(), new, "instructions@sum=+1%", UNDECIDED, "the baseline lacks it")

    def test_a_ceiling_spares_only_a_saved_run_that_serves_as_a_baseline(self) -> None:
        self.gate(run(2000), run(1000), "instructions=1500", BROKE, "1 of 2 checks")
        self.gate([run(2000, "a"), run(1, "b")], [run(1, "a"), run(1, "b")], "instructions=1500",
                  BROKE, "1 of 4 checks")
        self.compare(self.save("both.json", run(2000, "a"), run(1000, "b")), "--limit",
                     "instructions=1500", status=BROKE)
        files = self.save("old.json", run(2000)), self.save("new.json", run(1000))
        for role in ("--baseline", "old.json"), ("--limit", "instructions=+0"):
            for form in "text", "md":
                self.assertIn("not applied to the baseline: old.json",
                              self.compare(*files, "--limit", "instructions=1500", *role,
                                           "--format", form).stdout)

    def test_a_limit_has_one_scope_for_every_quantity(self) -> None:
        whole = {"times": {"elapsed": measured(9, unit="ns"), "user": measured(9, unit="ns")},
                 "size": {"flash": 9}, "memory": {"stack_peak": 9}}
        limited = run(function="work", whole_program={"instructions": exact(2000)}) | whole
        marked = run(regions=[region("sum", 10)]) | whole
        for limit in "time=+10%", "time=1s", "user=+10%", "flash=+10%", "stack_peak=+0":
            self.gate(limited, limited, limit, UNDECIDED, "covers function 'work'")
            self.gate(limited, limited, limit.replace("=", "@total="), HELD)
        self.gate(limited, limited, "flash=9", HELD)
        self.gate(limited, limited, "flash=8", BROKE)
        self.gate(marked, marked, "time=+10%", UNDECIDED, "covers region 'sum'")
        for limit in "time@total=+10%", "flash=+0", "stack_peak=+0", "user=+0":
            self.gate(marked, marked, limit, HELD)

    def test_any_growth_from_0_is_beyond_a_percentage(self) -> None:
        none, one = (run(counters={"page-faults": exact(count)}) for count in (0, 1))
        self.gate(none, none, "page-faults=+1%", HELD)
        self.gate(none, one, "page-faults=+1000%", BROKE)
        self.gate(none, one, "page-faults=+1", HELD)

    def test_a_bound_decides_only_on_its_own_side(self) -> None:
        for base, new, status in [
                (run(100), bounded(90, "upper"), HELD),
                (run(100), bounded(200, "upper"), UNDECIDED),
                (run(100), bounded(90, "lower"), UNDECIDED),
                (run(100), bounded(200, "lower"), BROKE),
                (bounded(100, "lower"), run(90), HELD),
                (bounded(100, "lower"), run(200), UNDECIDED),
                (bounded(100, "upper"), run(90), UNDECIDED),
                (bounded(100, "upper"), run(200), BROKE),
                (bounded(100, "lower"), bounded(100, "lower"), UNDECIDED),
                (run(100), bounded(100, "approximate"), UNDECIDED)]:
            with self.subTest(base=base, new=new):
                self.gate(base, new, "instructions=+1%", status)

    def test_a_bound_is_judged_as_counted_only_on_request(self) -> None:
        base, new = (bounded(n, "lower") for n in (100, 102))
        base["counters"]["instructions"]["note"] = "other threads worked"
        self.gate(base, base, "instructions=+1%", UNDECIDED, "(other threads worked)")
        self.gate(base, new, "instructions=+1%", UNDECIDED, "'counted-instructions=+1%'")
        self.gate(base, base, "counted-instructions=+1%", HELD)
        self.gate(base, new, "counted-instructions=+1%", BROKE)
        self.gate(base, base | {"complete": False}, "counted-instructions=+1%", UNDECIDED)

    def test_binary_output_is_compared_by_its_checksum(self) -> None:
        old, new = (run(output={"checksum": "ab", "start": start}) for start in ("\ufffd", "x"))
        self.assertNotIn("different output",
                         self.compare(self.save("a.json", old), self.save("b.json", new)).stdout)

    def test_modelled_cycles_must_be_asked_for(self) -> None:
        base, new = (run(counters={"cycles": modelled(n), "cache-misses": modelled(n)})
                     for n in (100, 110))
        self.gate(base, base, "cycles=+1%", UNDECIDED, "'modelled-cycles=+1%'")
        self.gate(base, base, "ipc>=1", UNDECIDED, "'modelled-ipc>=1'")
        self.gate(base, base, "modelled-cycles=+1%", HELD)
        self.gate(base, new, "modelled-cycles=+1%", BROKE)
        self.gate(base, new, "cache-misses=+1%", BROKE)
        self.gate(base, run(counters={"cache-misses": measured(1)}), "cache-misses=+1%", UNDECIDED,
                  "unlike sources")

    def test_a_machine_with_a_pmu_keeps_its_models(self) -> None:
        def models(n: int, prefix: str = "") -> Json:
            return {prefix + "cycles": modelled(n), prefix + "L1-dcache-load-misses": modelled(n),
                    "L1-dcache-store-misses": modelled(7)}

        def both(n: int) -> Json:
            return run(counters=models(n, "modelled-") | {
                "cycles": measured(400), "measured-instructions": measured(1200),
                "L1-dcache-load-misses": measured(5000)})
        for limit in ("modelled-cycles=+0", "modelled-ipc>=+0", "L1-dcache-load-misses=+0",
                      "L1-dcache-misses=+0"):
            with self.subTest(limit):
                self.gate(run(counters=models(100)), both(100), limit, HELD)
                self.gate(run(counters=models(100)), both(101), limit, BROKE)
                self.gate(both(100), run(counters=models(101)), limit, BROKE)
        self.gate(run(counters=models(100)), both(100), "cycles=+0", UNDECIDED, "'modelled-cycles")
        self.gate(both(100), both(200), "cycles=+0", HELD)
        values = {row["quantity"]: (row["value"], row["source"])
                  for row in self.rows(self.save("a.json", both(100)))}
        self.assertEqual([values[name] for name in ("ipc", "modelled-ipc", "L1-dcache-misses")],
                         [("3", "measured"), ("10", "modelled"), ("107", "modelled")])

    def test_measured_loads_are_not_added_to_modelled_stores(self) -> None:
        mixed = run(counters={"L1-dcache-load-misses": measured(5),
                              "L1-dcache-store-misses": modelled(7)})
        self.gate(mixed, mixed, "L1-dcache-misses=+0", UNDECIDED, "matches nothing")

    def test_a_mean_beyond_its_limit_is_never_a_pass(self) -> None:
        # The standard error of each mean is 10 / sqrt(3), and t is 2.776: the margin is 22.7.
        self.gate(timed(90, 100, 110), timed(112, 122, 132), "time=+1%", UNDECIDED, "too noisy")
        self.gate(timed(90, 100, 110), timed(90, 100, 110), "time=+1%", HELD)
        self.gate(timed(100, 100, 900), timed(200, 200, 200), "time=+1%", UNDECIDED,
                  "too noisy to judge; measure the baseline again")
        self.gate(timed(90, 100, 110), timed(113, 123, 133), "time=+1%", BROKE, "may vary")
        self.gate(timed(90, 100, 110), timed(90, 100, 110), "time=-5%", BROKE)
        self.gate(timed(100), timed(102), "time=+1%", BROKE, "one sample")
        self.gate(timed(90, 100, 110), timed(200, 200, 9000), "time=+1%", UNDECIDED, "too noisy")

    def test_both_sides_must_end_at_one_place(self) -> None:
        stopped = run(engine={"stopped_at": "idle"})
        self.gate(run(), stopped, "instructions=+1%", UNDECIDED, "--stop-at")
        self.gate(stopped, stopped, "instructions=+1%", HELD)

    def test_each_side_may_be_a_file_for_each_target(self) -> None:
        old = [self.save("x.json", run(900, "x86_64")), self.save("m.json", run(100, "m4"))]
        for grown, status in (100, HELD), (110, BROKE):
            self.compare(*old, self.save("x2.json", run(900, "x86_64")),
                         self.save("m2.json", run(grown, "m4")), "--limit", "instructions=+1%",
                         status=status)

    def test_runs_are_paired_whatever_the_order_of_their_files(self) -> None:
        def files(*names: str, status: int, labels: str = "target") -> None:
            """A name is the target, the cost, and "old" or "new"."""
            for name in names:
                target, cost, age = name.split("-")
                label = {"target": target, "same": "./app", "own": age + target}[labels]
                self.save(name, run(int(cost), label, target=target))
            self.compare(*names, "--limit", "instructions=+1%", status=status)
        a, b = "a-900-old", "b-100-old"
        same_a, same_b, worse_b = "a-900-new", "b-100-new", "b-200-new"
        for labels in "target", "same":
            with self.subTest(labels):
                files(a, b, same_a, same_b, status=HELD, labels=labels)
                files(a, b, same_a, worse_b, status=BROKE, labels=labels)
                files(a, same_a, b, worse_b, status=BROKE, labels=labels)
                files(a, b, same_b, status=UNDECIDED, labels=labels)
                files(a, b, same_a, status=UNDECIDED, labels=labels)
        files(a, b, same_a, worse_b, status=UNDECIDED, labels="own")
        files(a, b, same_a, status=UNDECIDED, labels="own")
        files(a, b, status=HELD, labels="own")

    def test_namesakes_in_one_file_are_paired_in_their_order(self) -> None:
        base, limit = [run(900), run(100)], "instructions=+1%"
        self.gate(base, base, limit, HELD, "2 checks")
        self.gate(base, [run(900), run(200)], limit, BROKE)
        self.gate(base, run(200), limit, UNDECIDED, "vanished")
        self.gate(run(100), [run(100), run(200)], limit, BROKE)

    def test_a_counter_that_never_ran_is_no_pass(self) -> None:
        self.compare(self.write("a.csv", "900,,instructions,5,100.00,,\n"),
                     self.write("b.csv", "900,,instructions,0,0.00,,\n"),
                     "--limit", "instructions=+1%", status=UNDECIDED)

    def test_counts_from_unlike_rigs_are_not_judged_for_one_target(self) -> None:
        engine = {"version": "7.2.1", "cpu": "max", "environment": "clean", "vector_bits": 128}
        base = run(target="aarch64", engine=engine, size={"flash": 9})
        self.assertNotIn("warning", self.gate(base, base, "instructions=+1%", HELD))
        cases: list[tuple[Json, str]] = [
            ({"backend": "native"}, "unlike engines"),
            ({"engine": engine | {"version": "10.2.0"}}, "unlike engine versions"),
            ({"engine": engine | {"cpu": "cortex-a53"}}, "unlike CPU models"),
            ({"engine": engine | {"vector_bits": 256}}, "unlike vector lengths"),
            ({"engine": engine | {"environment": "inherited"}}, "unlike environments")]
        for change, words in cases:
            with self.subTest(words):
                self.gate(base, base | change, "instructions=+1%", UNDECIDED, words)
                self.assertIn(words, self.compare("base.json", "new.json").stdout)
                self.gate(base, base | change, "flash=+0", HELD)
                self.gate(base, base | change, "instructions=1M", HELD)
                self.gate(base, base | change | {"target": "x86_64"}, "instructions=+1%", HELD,
                          "different targets")
        self.gate(base, base | {"engine": engine | {"version": "7.2.2"}}, "instructions=+1%", HELD,
                  "different engine versions")
        self.gate(base, base | {"may_vary": True}, "instructions=+1%", HELD, "may vary")

    def test_times_of_two_machines_are_not_judged(self) -> None:
        fast, slow = (timed(100, 100) | {"machine": {"cpu": cpu}} for cpu in ("Zen 4", "Atom"))
        self.gate(slow, fast, "time=+1%", UNDECIDED, "unlike CPU models")
        self.gate(fast, fast | {"backend": "perf"}, "time=+1%", HELD)

    def test_less_work_is_no_gain(self) -> None:
        def given(*arguments: str, **engine: str | int) -> Json:
            return run(command=["./p", *arguments], engine=engine)
        for base, new, words in [
                (given("4096"), given(), "no arguments, and its baseline with '4096'"),
                (given("-n", "4096"), given("-n", "512"), "ran with '-n 512'"),
                (given("--size=10"), given("--size=9"), "ran with '--size=9'"),
                (given(variables="A N=10"), given(variables="N=10"), "--env A;"),
                (given(variables="N=10"), given(variables="N=9"), "--env N=10"),
                (given(input_bytes=10), given(input_bytes=0), "0 bytes of standard input")]:
            with self.subTest(words):
                self.gate(base, new, "instructions=+1%", UNDECIDED, words)
                self.gate(new, base, "instructions=+1%", HELD)
        self.gate(given("/tmp/in9"), given("/tmp/in1"), "instructions=+1%", HELD,
                  "different arguments")

    def test_a_region_with_fewer_items_is_no_gain(self) -> None:
        def work(calls: int, items: int) -> Json:
            return run(regions=[region("sum", 10, calls) | {"items": items}])
        self.gate(work(1, 100), work(1, 99), "instructions=+1%", UNDECIDED, "fewer items")
        self.gate(work(1, 100), work(1, 99), "items=-1", HELD)
        self.gate(work(2, 100), work(1, 100), "instructions=+1%", HELD, "fewer calls")

    def test_a_quantity_that_has_changed_its_meaning_needs_a_new_baseline(self) -> None:
        old = run(memory={"heap_unfreed": 72704, "heap_peak": 9}, size={"ram": 9})
        new = old | {"revision": 2}
        self.gate(old, new, "heap_unfreed=+0", UNDECIDED, "an older harness")
        self.assertNotIn("revision", self.saved_again("base.json")["runs"][0])
        for limit in "heap_peak=+0", "ram=+0", "instructions=+0":
            self.gate(old, new, limit, HELD)
        for same in old, new:
            self.gate(same, same, "heap_unfreed=+0", HELD)

    def test_memory_of_another_subject_is_not_judged(self) -> None:
        both, one = (run(memory={"pool_peak": 9}, engine={"subject": subject})
                     for subject in ("--alloc a --alloc b", "--alloc a"))
        self.gate(both, one, "pool_peak=+0", UNDECIDED, "was measured with '--alloc a'")

    def test_rows_of_an_unknown_engine_have_no_growth_to_judge(self) -> None:
        rows = self.write("a.csv", "900,,instructions,,100.00,,,exact\n")
        self.assertIn("-o FILE",
                      self.compare(rows, rows, "--limit", "instructions=+1%", status=2).stdout)
        self.compare(rows, "--limit", "instructions=900")

    def test_each_function_of_a_name_is_judged_against_its_own_past(self) -> None:
        def profile(*costs: tuple[str, int]) -> Json:
            return run(functions=[{"name": "f", "file": file, "inclusive": {"instructions": cost}}
                                  for file, cost in costs])
        base = profile(("x/a.c", 90), ("x/b.c", 10))
        self.gate(base, profile(("b.c", 10), ("a.c", 90)), "instructions@f=+0", HELD, "2 checks")
        self.gate(base, profile(("b.c", 80), ("a.c", 10)), "instructions@f=+0", BROKE, "f#2")

    def test_the_runs_of_two_files_are_paired_by_label(self) -> None:
        base = [run(100, "x86_64"), run(900, "armv7")]
        limit = "instructions=+1%"
        self.gate(base, base[::-1], limit, HELD, "2 checks")
        self.gate(base, [run(100, "x86_64"), run(910, "armv7")], limit, BROKE, "armv7 (new.json)")
        self.gate(base, base[:1], limit, UNDECIDED, "'armv7' has vanished")
        self.gate(base, [run(1, "renamed")], limit, UNDECIDED, "'x86_64' has vanished")
        self.gate(base, [*base, run(5000, "riscv64")], limit, HELD, "riscv64: it has no baseline")
        self.save("new.json", run(50, "x86_64"), run(900, "armv7"))
        self.compare("base.json", "new.json", "--baseline", "new.json", "--limit", limit,
                     status=BROKE)
        self.compare("base.json", "base.json", "--limit", limit, status=HELD)

    def test_the_verdict_reaches_the_log_when_the_report_is_a_file(self) -> None:
        done = self.compare(self.save("a.json", run(100)), self.save("b.json", run(200)), "--limit",
                            "instructions=+1%", "-o", "report.md", status=BROKE)
        self.assertIn("+100 (+100.00%)", done.stderr)
        self.assertTrue((self.folder / "report.md").read_text().startswith("## Gate failed"))

    def test_bad_syntax_is_refused_before_any_input_is_read(self) -> None:
        for limit, words in [("instructions", "has no '='"), ("=+1%", "names no quantity"),
                             ("instructions=", "no number"), ("instructions=nan", "no number"),
                             ("instructions=+-1", "no number"), ("instructions=1%", "write +1%"),
                             ("instructions=+1,5%", "comma"),
                             ("instructions@=1", "names no region"),
                             ("time=5min", "unknown unit 'min'"),
                             ("time=1e308s", "too large"),
                             ("a=+1%,b=+2%", "its own --limit")]:
            with self.subTest(limit):
                self.assert_refused("absent.json", "--limit", limit, words=words)


if __name__ == "__main__":
    unittest.main()
