"""Profiles, the mix and comparisons from the native backend, with QEMU's as the witness."""

from tests.engines.native.native_case import NativeTest, main, measure, optimised, plainly
from tests.support import profiles
from tests.support.paths import HARNESS, new_folder, new_path
from tests.support.process import Word
from tests.support.results import Json, read_runs

CALLS = profiles.PROGRAMS / "calls.c"
KERNEL = """
#include <harness/harness.h>
static volatile int turns = 1000, total;
int main(void) {
  HARNESS_BEGIN("sum");
  for (int turn = 0; turn < turns; ++turn) total += turn;
  HARNESS_END("sum");
  return 0;
}
"""


def both(command: str, *words: Word) -> list[Json]:
    return [measure(command, "--backend", backend, *words).run
            for backend in ("native", "qemu")]


def compare(*options: str, **variables: str) -> tuple[list[Json], str]:
    folder = new_folder()
    (folder / "kernel.c").write_text(KERNEL)
    done = plainly([HARNESS, "compare", folder / "kernel.c", "--target", "x86_64", "--opt", "O0,O2",
                    "-r", "1", "--save", folder / "saved.json", *options], b"", **variables)
    assert done.returncode == 0, done.stderr
    return read_runs(folder / "saved.json"), done.stdout.decode()


class Views(NativeTest):
    def test_own_functions_and_lines_have_the_same_counts(self) -> None:
        # The C library's differ, since it sees another CPU.
        def own_part(profile: Json) -> tuple[Json, list[Json]]:
            functions = {each["name"]: (each["calls"], each["self"])
                         for each in profile["functions"] if each.get("file") == str(CALLS)}
            return functions, [each["lines"] for each in profile["profile"]["files"]
                               if each["path"] == str(CALLS)]
        for level in "-O0", "-O2":
            with self.subTest(level):
                native, emulated = map(own_part, both("profile", optimised(CALLS, "-g", level)))
                self.assertEqual(native[0]["leaf"][0], 30)
                self.assertTrue(native[1][0])
                self.assertEqual(native, emulated)

    def test_a_program_with_no_library_has_the_same_mix(self) -> None:
        program = optimised(profiles.PROGRAMS / "runs_on-x86_64.S", "-nostdlib", "-static")
        native, emulated = both("stat", "--mix", program)
        self.assertEqual(sum(native["mix"].values()), 1 + 4 * 10 + 3 + 3 * 10 + 2 * 20)
        self.assertEqual(native["mix"], emulated["mix"])

    def test_compare_has_its_regions_and_mix(self) -> None:
        runs, table = compare("--backend", "native")
        self.assertIn("native backend, x86-64", table)
        for native, emulated in zip(runs, compare("--backend", "qemu")[0], strict=True):
            self.assertEqual(native["backend"], "native")
            self.assertEqual(native["regions"][0]["counters"]["instructions"],
                             emulated["regions"][0]["counters"]["instructions"])
            self.assertEqual(sum(native["mix"].values()),
                             native["counters"]["instructions"]["value"])

    def test_compare_takes_it_with_or_without_models(self) -> None:
        for options, has_models in {("--no-models",): False, (): True}.items():
            with self.subTest(options):
                for each in compare(*options)[0]:
                    self.assertEqual(each["backend"], "native")
                    self.assertEqual(any(counter.get("source") == "modelled"
                                         for counter in each["counters"].values()), has_models)
                    self.assertEqual(each["counters"]["instructions"]["source"], "exact")
                    self.assertGreater(each["memory"]["stack_peak"], 0)
                    self.assertIn("times", each)

    def test_compare_takes_it_where_there_is_no_qemu(self) -> None:
        runs, _ = compare(HARNESS_QEMU_X86_64="/nonexistent")
        self.assertEqual([each["backend"] for each in runs], ["native", "native"])
        self.assertGreater(runs[0]["memory"]["stack_peak"], 0)

    def test_a_saved_baseline_gates_on_its_own_engine(self) -> None:
        for backend, options, status in [("qemu", [], 0), ("native", ["--core", "skylake"], 0),
                                         ("native", ["--no-models"], 2)]:
            saved = new_path("baseline.json")
            plainly([HARNESS, "compare", "/bin/true", "--backend", backend, *options,
                     "--save", saved])
            for limit in "modelled-cycles=+0%", "modelled-cache-misses=+0%":
                with self.subTest(backend=backend, options=options, limit=limit):
                    judged = measure("compare", saved, "/bin/true", "-r", "0", "--limit", limit)
                    self.assertEqual((judged.status, judged.runs[-1]["backend"]), (status, backend))

    def test_a_baseline_of_another_engine_cannot_be_judged(self) -> None:
        saved = [new_path(f"{backend}.json") for backend in ("qemu", "native")]
        for file in saved:
            plainly([HARNESS, "stat", "--backend", file.stem, "--save", file, "/bin/true"])
        done = plainly([HARNESS, "compare", *saved, "--limit", "instructions=+500%"])
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"unlike engines: native here, qemu in the baseline", done.stdout)


if __name__ == "__main__":
    main()
