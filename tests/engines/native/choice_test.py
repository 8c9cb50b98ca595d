"""When `auto` takes the native backend, what it refuses, and the CPU that programs see."""

import functools
import shutil
from pathlib import Path

from tests.engines.native.native_case import NativeTest, count, main, measure, optimised, plainly
from tests.support.compiler import build
from tests.support.paths import HARNESS, new_file, new_folder

NOWHERE = "/nonexistent"  # as PATH and as the cache, it hides every QEMU
TRUE = "/bin/true"
EXACT = ("-e", "instructions,rep-iterations")  # no PMU has the second


@functools.cache
def has_pmu() -> bool:
    return measure("stat", "--backend", "perf", "-e", "instructions", TRUE).status == 0


def denied() -> list[Path]:
    return [optimised("denies_ptrace-x86_64.c")]


def set_user_id() -> Path:
    copy = Path(shutil.copy(TRUE, new_folder()))
    copy.chmod(0o4755)
    return copy


class Choice(NativeTest):
    def test_it_needs_nothing_else_installed(self) -> None:
        for words in [("stat", *EXACT), ("stat", "--mix"), ("profile",), ("stat", *EXACT, "-d"),
                      ("stat", "--core", "skylake"), ("stat", "--cpu", "host", "-d"),
                      ("profile", "-d")]:
            with self.subTest(words):
                counted = measure(*words, TRUE, PATH=NOWHERE, XDG_CACHE_HOME=NOWHERE)
                self.assertEqual((counted.status, counted.run["backend"]), (0, "native"))
                self.assert_exact(counted)

    def test_qemus_own_options_go_to_qemu(self) -> None:
        for words in [("stat", "--cpu", "qemu64"), ("stat", "--sysroot", "/")]:
            with self.subTest(words):
                self.assertEqual(measure(*words, TRUE).run["backend"], "qemu")

    def test_where_ptrace_is_denied_it_falls_back_with_a_notice(self) -> None:
        for words in [("stat", *EXACT), ("profile",)]:
            with self.subTest(words):
                counted = measure(*words, TRUE, launcher=denied())
                self.assertEqual((counted.status, counted.run["backend"]), (0, "qemu"))
                self.assertIn("ptrace is denied", counted.warnings)
        refused = measure("stat", "--backend", "native", TRUE, launcher=denied())
        self.assertEqual(refused.status, 125)
        self.assertRegex(refused.err, r"\Aharness: ptrace is denied here .*SYS_PTRACE\n\Z")

    def test_doctor_says_whether_it_works(self) -> None:
        healthy = plainly([HARNESS, "doctor"], PATH=NOWHERE, XDG_CACHE_HOME=NOWHERE).stdout.decode()
        self.assertRegex(healthy, r"ok +native +counts x86-64")
        self.assertEqual("with the native backend" in healthy.splitlines()[-1], not has_pmu())
        self.assertRegex(plainly([*denied(), HARNESS, "doctor"]).stdout.decode(),
                         r"no +native +ptrace is denied.*\n +remedy: ")
        listed = plainly([HARNESS, "list", "events"],
                         PATH=NOWHERE, XDG_CACHE_HOME=NOWHERE).stdout.decode()
        self.assertRegex(listed, r"rep-iterations +exact +available")
        self.assertRegex(listed, r"cycles +modelled +available")

    def test_its_cpu_models_are_not_mistaken_for_qemus(self) -> None:
        for words, cause in [(("--cpu", "host", "--sysroot", "/"),
                              "this run needs the qemu backend"),
                             (("--cpu", "x86-64-v2", "--backend", "qemu"),
                              "this run needs the qemu backend"),
                             (("--cpu", "x86-64-v4"), "x86-64-v3, x86-64-v2")]:
            with self.subTest(words):
                refused = measure("stat", *words, TRUE)
                self.assertEqual(refused.status, 125)
                self.assertIn(cause, refused.err)

    def test_a_set_user_id_program_goes_to_qemu_with_a_warning(self) -> None:
        counted = measure("stat", *EXACT, set_user_id())
        self.assertEqual(counted.run["backend"], "qemu")
        self.assertIn("it has only your rights", counted.warnings)

    def test_what_it_does_not_have_is_refused_in_one_line(self) -> None:
        arm = build(new_file("arm.c", "int main(void) { return 0; }"), "aarch64")
        for words, cause in [(("stat", "--sysroot", "/", TRUE), "does not have --sysroot"),
                             (("stat", "--cpu", "max", TRUE), "x86-64-v3, x86-64-v2"),
                             (("stat", "-p", "1"), "a running process"),
                             (("stat", str(arm)), "only x86-64 programs"),
                             (("stat", str(set_user_id())), "set-user-ID"),
                             (("profile", "--sample", TRUE), "cannot sample")]:
            with self.subTest(words):
                refused = measure(words[0], "--backend", "native", *words[1:])
                self.assertEqual((refused.status, refused.run), (125, {}))
                self.assertEqual(len(refused.err.splitlines()), 1)
                self.assertIn(cause, refused.err)


class Cpu(NativeTest):
    def test_a_model_hides_what_it_lacks(self) -> None:
        program = optimised("asks_cpu-x86_64.c")
        has_avx2 = plainly([program]).stdout.split()[1] == b"1"
        models = {"x86-64": "0 0 0", "x86-64-v2": "1 0 0"}
        if has_avx2:
            models["x86-64-v3"] = "1 1 0"
        for model, features in models.items():
            with self.subTest(model):
                counted = count("--cpu", model, program)
                self.assertEqual(counted.out, f"{features} {512 * 1024}\n")
                self.assertEqual(counted.run["engine"]["cpu"], model)
                self.assertIn(f"CPU model {model}", counted.err)
        self.assertEqual(count(program).run["engine"]["cpu"], list(models)[-1])

    def test_a_model_hides_the_kernel_too(self) -> None:
        def entries(*options: str) -> dict[str, str]:
            shown = count(*options, "--env", "LD_SHOW_AUXV=1", TRUE).out
            return dict(line.replace(" ", "").split(":", 1) for line in shown.splitlines())
        fixed = entries()
        self.assertEqual(len(fixed), 20)
        self.assertEqual((fixed["AT_MINSIGSTKSZ"], fixed["AT_HWCAP2"]), ("11952", "0x0"))
        self.assertEqual(len(entries("--cpu", "host")),
                         len(plainly([TRUE], LD_SHOW_AUXV="1").stdout.splitlines()))

    def test_reading_the_clock_costs_the_same_every_time(self) -> None:
        counted = self.same_as_plain([optimised("reads_clocks-x86_64.c")])
        repeated = count("-r", "5", counted.run["command"][0])
        self.assertEqual(repeated.run["counters"]["instructions"]["samples"],
                         5 * [counted["instructions"]])

    def test_host_shows_the_real_one(self) -> None:
        self.same_as_plain([optimised("asks_cpu-x86_64.c")], "--cpu", "host")


if __name__ == "__main__":
    main()
