"""Translations serve later processes and mappings, but only for the same bytes."""

from tests.engines.native.native_case import NativeTest, count, main, measure, optimised
from tests.support.paths import new_path
from tests.support.process import Word

SOURCE = "comes_back-x86_64.c"
STEPS = [1, 1, 2, 1, 2, 2]
WORK = 303


class Reuse(NativeTest):
    def check(self, *arguments: Word, steps: list[int] = STEPS) -> None:
        command = [optimised(SOURCE, "-DSTEP=1"), *arguments]
        printed = [str(100 * step) for step in steps]
        whole = count(*command)
        self.assertEqual(whole.out.split(), printed)
        self.assert_exact(whole)
        watched = count("--function", "work", *command)
        self.assertEqual(watched.out.split(), printed)
        self.assertEqual(watched["instructions"], WORK * len(steps))
        for options in [], ["-d"]:
            profile = measure("profile", "--backend", "native", *options, *command)
            self.assertEqual(profile.out.split()[:len(steps)], printed)
            self.assertEqual(sum(each["self"]["instructions"] for each in profile.run["functions"]
                                 if each["name"] == "work"), WORK * len(steps))

    def test_a_program_that_is_overwritten_between_execs(self) -> None:
        self.check("exec", new_path("program"),
                   *(optimised(SOURCE, f"-DSTEP={step}") for step in STEPS))

    def test_a_library_that_is_overwritten_between_loads(self) -> None:
        self.check("load", new_path("library.so"),
                   *(optimised(SOURCE, f"-DSTEP={step}", "-shared", "-fPIC") for step in STEPS))

    def test_children_of_which_some_patch_their_code(self) -> None:
        self.check("fork", *"003050", steps=[1, 1, 3, 1, 5, 1])


if __name__ == "__main__":
    main()
