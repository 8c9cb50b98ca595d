"""compare --rev, on repositories that the tests make."""

import fcntl
import os
import pty
import re
import select
import shutil
import subprocess
import unittest
from pathlib import Path

from tests.commands.compare.compare_case import EXACT_ONLY, instructions
from tests.support.case import FolderTest
from tests.support.histories import GIT_VARIABLES, KERNEL, Repository, cost
from tests.support.paths import HARNESS, write_file
from tests.support.process import Word
from tests.support.results import Json, Result, named

QUICK = (*EXACT_ONLY, "--no-memory")
SOURCES = ("src/kernel.c", "-Iinclude")


def contents(folder: Path) -> dict[Path, tuple[int, bytes]]:
    return {path: (path.lstat().st_mtime_ns, path.read_bytes() if path.is_file() else b"")
            for path in folder.rglob("*")}


def growth(result: Result) -> list[int]:
    """Of the region, from the first run."""
    counts = [instructions(named(run["regions"], "work")) for run in result.runs]
    return [count - counts[0] for count in counts]


def warnings(run: Json) -> str:
    return "\n".join(run.get("warnings", []))


class Revisions(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.repository = Repository(self.folder / "my repo")
        self.top = self.repository.top
        self.first = self.repository.commit(
            "Start", {"src/kernel.c": KERNEL, "include/cost.h": cost(100)},
            GIT_COMMITTER_DATE="2020-02-03T04:05:06+02:00")
        self.repository.git("switch", "-qc", "topic")
        self.second = self.repository.commit("Grow", {"include/cost.h": cost(110)})

    def compare(self, *arguments: Word, **options: object) -> Result:
        defaults = {"cwd": self.top, "XDG_CACHE_HOME": self.folder / "cache", **GIT_VARIABLES}
        return Result.of("compare", *QUICK, *arguments, **(defaults | options))

    def refusal(self, *arguments: Word, **options: object) -> str:
        result = self.compare(*arguments, status=2, **options)
        self.assertEqual((result.runs, len(result.err.splitlines())), ([], 1), result.err)
        return result.err

    def test_each_target_is_judged_against_the_first_revision_and_nothing_is_touched(self) -> None:
        write_file(self.top / "include/cost.h", cost(999))
        os.utime(self.top / "src/kernel.c", (1, 1))  # which git would note in its index
        before = contents(self.top)
        result = self.compare(*SOURCES, "--rev", "main,HEAD", "--target", "aarch64,cortex-m4",
                              "--limit", "instructions@work=+9", status=1)
        self.assertEqual(contents(self.top), before)
        self.assertEqual(re.findall(r"broke +\S+ +(\S+) -O2 \(HEAD\) .* \+(\d+) \(", result.out),
                         [("aarch64", "10"), ("cortex-m4", "10")])
        self.assertEqual(["uncommitted" in warnings(run) for run in result.runs],
                         [False, False, True, True])
        self.assertEqual(result.run["commit"],
                         {"hash": self.first, "subject": "Start", "date": "2020-02-03T02:05:06Z",
                          "dirty": False, "revision": "main"})
        self.assertIn("aarch64 -O2 (HEAD)", self.harness("report", result.path).stdout)

    def test_the_working_tree_has_its_changed_and_new_files(self) -> None:
        write_file(self.top / "include/cost.h", '#include "new.h"\n')
        write_file(self.top / "include/new.h", cost(130))
        result = self.compare(*SOURCES, "--rev", "main,WORKTREE,HEAD")
        self.assertEqual(growth(result), [0, 30, 10])
        self.assertEqual([run["commit"]["dirty"] for run in result.runs], [False, True, False])

    def test_counts_do_not_depend_on_the_folder_or_the_name(self) -> None:
        self.repository.commit("Print a path", {"src/kernel.c": '#include "where.h"\n',
                                                "include/where.h": """#include <stdio.h>
            int main(void) { return puts(__FILE__ __BASE_FILE__) < 0; }"""})
        plain = self.compare(*SOURCES).run
        for run in self.compare(*SOURCES, "--rev", "topic,WORKTREE").runs:
            self.assertEqual((run["counters"], run["output"]), (plain["counters"], plain["output"]))

    def test_paths_lead_to_the_revision_however_they_are_written(self) -> None:
        (self.folder / "link").symlink_to(self.top)
        (self.top / "untracked").mkdir()
        self.write("outside.c", KERNEL)
        for folder, *arguments in (
                (self.top / "untracked", "../src/kernel.c", "-I../include"),
                (self.top, "../outside.c", "--flags", f"-isystem '{self.folder}/link/include'"),
                (self.folder, "link/src/kernel.c", "--flags", "'-Wp,-Imy repo/include'")):
            with self.subTest(arguments=arguments):
                self.assertEqual(growth(self.compare(*arguments, "--rev", "main,HEAD", cwd=folder)),
                                 [0, 10])

    def test_a_library_comes_from_the_revision_and_must_be_in_git(self) -> None:
        self.write("main.c", "int work(void);\nint main(void) { return work(); }\n")
        (self.top / "lib").mkdir()
        for value in (3, 4):
            self.write("work.c", f"int work(void) {{ return {value}; }}\n")
            self.tool("gcc", "-c", "work.c")
            self.tool("ar", "rc", self.top / "lib/libwork.a", "work.o")
            if value == 3:
                self.assertIn("'lib' is not in 'main' or 'HEAD'; commit it", self.refusal(
                    *SOURCES, "-Llib", "-lwork", "--rev", "main,HEAD"))
            self.repository.commit("Build the library", {})
        for library in (["-Llib", "-lwork"], ["lib/libwork.a"]):
            runs = self.compare("../main.c", *library, "--rev", "HEAD~,HEAD").runs
            self.assertEqual([run["exit_status"] for run in runs], [3, 4])

    def test_a_header_from_the_working_tree_fails_the_run(self) -> None:
        result = self.compare("src/kernel.c", "--rev", "main,HEAD", CPATH=self.top / "include",
                              status=2)
        self.assertIn("cost.h' from the working tree", warnings(result.run))
        result = self.compare("src", "--build", "$CC $CFLAGS kernel.c -o k", "--rev", "main,HEAD",
                              CPATH=self.top / "include", status=2)
        self.assertIn("include' from the working tree", warnings(result.run))

    def test_a_source_that_a_revision_lacks(self) -> None:
        self.repository.commit("Add a file", {"src/-new.c": "int main(void) { return 0; }\n",
                                              "src/more.c": "int more;\n"})
        result = self.compare(*SOURCES, "src/more.c", "--rev", "main,HEAD")
        self.assertEqual(growth(result), [0, 10])
        self.assertIn("without 'src/more.c'", warnings(result.run))
        self.repository.git("switch", "-q", "--detach", "main")
        result = self.compare("./-new.c", "--rev", "HEAD,topic", cwd=self.top / "src", status=2)
        self.assertEqual([warnings(run).split(";")[0] for run in result.runs],
                         ["'HEAD' has no './-new.c'", ""])
        self.assertIn("'no.c' is not in", self.refusal("no.c", "--rev", "main,topic"))

    def test_a_project_in_a_subfolder_builds_only_what_changed_and_is_never_stale(self) -> None:
        log = self.folder / "compiled"
        spy = write_file(self.folder / "spy", f'#!/bin/sh\necho "$*" >>"{log}"\nexec "$@"\n')
        spy.chmod(0o755)
        project = f"""cmake_minimum_required(VERSION 3.16)
            project(p C)
            set(CMAKE_C_COMPILER_LAUNCHER "{spy}")
            add_executable(bench kernel.c other.c)
            target_include_directories(bench PRIVATE ../include)
            """
        self.repository.commit("Add a project", {"src/CMakeLists.txt": project,
                                                 "src/other.c": "int other;\n"})
        self.repository.commit("Grow", {"include/cost.h": cost(115)})
        write_file(self.top / "include/cost.h", cost(999))
        before = contents(self.top)
        result = self.compare("src", "--rev", "HEAD~,HEAD,HEAD~")
        self.assertEqual(growth(result), [0, 5, 0])
        self.assertEqual(result.runs[0]["counters"], result.runs[2]["counters"])
        compiled = [line.rpartition("/")[2] for line in log.read_text().splitlines()]
        self.assertEqual((compiled.count("kernel.c"), compiled.count("other.c")), (3, 1))
        self.assertEqual(contents(self.top), before)

    def test_a_build_command_and_a_dependency_come_from_the_revision(self) -> None:
        self.write("outside/kernel.c", KERNEL)
        for arguments in ([".", "--build", f"$CC $CFLAGS src/kernel.c '-I{self.top}/include' -o k"],
                          ["../outside", "--with", ".", "--build", "$CC $CFLAGS kernel.c -o k"]):
            self.assertEqual(growth(self.compare(*arguments, "--run", "k", "--rev", "main,HEAD")),
                             [0, 10])

    def test_a_range_follows_first_parents_and_three_dots_give_the_merge_base(self) -> None:
        self.repository.git("switch", "-q", "main")
        other = self.repository.commit("Elsewhere", {"README": "text"})
        result = self.compare(*SOURCES, "--rev", "main...topic")
        self.assertEqual([run["commit"]["hash"] for run in result.runs], [self.first, self.second])
        self.repository.git("merge", "-q", "-m", "Merge it", "topic")
        result = self.compare(*SOURCES, "--rev", f"{self.first}..", "--limit", "instructions=+1%",
                              status=1)
        self.assertEqual([run["commit"].get("parent") for run in result.runs],
                         [None, self.first, other])
        self.assertRegex(result.out, r"broke at \w+ \(Merge it\)")
        self.assertIn("holds no commits", self.refusal(*SOURCES, "--rev", "main..topic"))
        self.assertIn("more than 1,000", self.refusal(*SOURCES, "--rev",
                                                      ",".join(["HEAD~2..HEAD"] * 334)))

    def test_a_ceiling_spares_the_first_revision(self) -> None:
        self.repository.commit("Shrink", {"include/cost.h": cost(10)})
        self.compare(*SOURCES, "--rev", "main,HEAD", "--limit", "instructions@work=50",
                     "--keep", self.folder / "kept")
        self.assertEqual(sorted(os.listdir(self.folder / "kept")), ["HEAD", "main"])

    def test_export_ignore_a_sparse_checkout_and_a_name_like_an_option(self) -> None:
        self.repository.commit("Hide", {".gitattributes": "include export-ignore\n"})
        self.repository.git("update-ref", "refs/tags/--all", self.first)
        self.repository.git("sparse-checkout", "set", "src")
        self.assertEqual(growth(self.compare(*SOURCES, "--rev=--all,HEAD")), [0, 10])

    def test_submodules(self) -> None:
        inner = Repository(self.folder / "inner")
        inner.commit("Start", {"cost.h": cost(1)})
        self.repository.git("submodule", "add", "-q", inner.top, "third")
        self.repository.commit("Add a submodule", {})
        Repository(self.top / "third").commit("Grow", {"cost.h": cost(3)})
        self.repository.commit("Update it", {})
        write_file(self.top / "third/cost.h", cost(8))
        arguments = ("src/kernel.c", "-Ithird", "--rev")
        self.assertEqual(growth(self.compare(*arguments, "HEAD~,WORKTREE,HEAD")), [0, 7, 2])

        self.tool("git", "clone", "-q", self.top, "clone", **GIT_VARIABLES)
        clone = Repository(self.folder / "clone")
        self.assertIn("without the submodule 'third'",
                      warnings(self.compare(*SOURCES, "--rev", "HEAD", cwd=clone.top).run))
        clone.git("switch", "-q", "--detach", "HEAD~")
        clone.git("submodule", "update", "-q", "--init")
        result = self.compare(*arguments, "HEAD,topic", cwd=clone.top, status=2)
        self.assertRegex(warnings(result.runs[1]), "'third' lacks the commit .*git fetch")

    def test_a_shallow_clone_says_what_to_fetch(self) -> None:
        self.tool("git", "clone", "-q", "--depth=1", self.top.as_uri(), "clone", **GIT_VARIABLES)
        clone = Repository(self.folder / "clone")
        for name in ("HEAD~", self.first):
            self.assertIn("--unshallow", self.refusal(*SOURCES, "--rev", name, cwd=clone.top))
        remedy = self.refusal(*SOURCES, "--rev", "origin/main,HEAD", cwd=clone.top)
        clone.git(*remedy.split("run git ")[1].split(";")[0].split())
        self.assertIn("did you mean 'origin/main'",
                      self.refusal(*SOURCES, "--rev", "main,HEAD", cwd=clone.top))
        self.assertIn("--unshallow",
                      self.refusal(*SOURCES, "--rev", "origin/main...HEAD", cwd=clone.top))
        self.assertEqual(growth(self.compare(*SOURCES, "--rev", "origin/main,HEAD", cwd=clone.top)),
                         [0, 10])

    def test_what_cannot_work_is_refused(self) -> None:
        foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
        self.assertIn(f"safe.directory '{self.top}'",
                      self.refusal(*SOURCES, "--rev", "main", **foreign))
        self.assertNotIn("commit", self.compare(*SOURCES, **foreign).run)
        self.assertIn("git was not found", self.refusal(*SOURCES, "--rev", "main", PATH="/none"))
        self.assertIn("has no commit 'HEAD:src'", self.refusal(*SOURCES, "--rev", "HEAD:src"))
        self.assertIn("commas", self.refusal(*SOURCES, "--rev", "main,"))
        self.assertIn("is a program", self.refusal(*SOURCES, "/bin/true", "--rev", "main"))
        self.assertIn("no input and no flag", self.refusal(
            "../" + self.write("outside.c", KERNEL), "--rev", "main"))
        shutil.rmtree(self.top / ".git")
        self.assertIn("needs a git repository", self.refusal(*SOURCES, "--rev", "main"))

    def test_the_checkout_of_a_repository_that_is_gone_is_removed(self) -> None:
        self.compare(*SOURCES, "--rev", "main")
        [before] = (self.folder / "cache/harness/revisions").iterdir()
        self.compare(*SOURCES, "--rev", "main", cwd=self.top.rename(self.folder / "moved"))
        [after] = before.parent.iterdir()
        self.assertNotEqual(after, before)

    def test_a_second_command_says_what_it_waits_for(self) -> None:
        self.compare(*SOURCES, "--rev", "main")
        [path] = self.folder.glob("cache/harness/revisions/*/lock")
        screen, terminal = pty.openpty()
        for descriptor in screen, terminal:
            self.addCleanup(os.close, descriptor)
        with path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            second = subprocess.Popen(
                [HARNESS, "compare", *QUICK, *SOURCES, "--rev", "main"], cwd=self.top,
                env=os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")},
                stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=terminal)
            shown = os.read(screen, 200) if select.select([screen], [], [], 60)[0] else b""
        self.assertEqual(second.wait(), 0)
        self.assertIn(b"waiting for another compare --rev", shown)

    def test_a_hook_can_refuse_a_commit(self) -> None:
        hook = write_file(self.top / ".git/hooks/pre-commit", f"""#!/bin/sh
            cd src && exec '{HARNESS}' compare kernel.c -I../include {' '.join(QUICK)} \\
                --rev HEAD,WORKTREE --limit instructions=+0""")
        hook.chmod(0o755)
        for instructions_, status in ((111, 1), (109, 0)):
            write_file(self.top / "include/cost.h", cost(instructions_))
            self.repository.git("commit", "-qam", "Try", status=status,
                                XDG_CACHE_HOME=self.folder / "cache")
        self.assertEqual(self.repository.git("status", "--porcelain"), "")

    def test_plain_sources_record_their_commit(self) -> None:
        write_file(self.top / "notes.txt", "untracked")
        commit = self.compare(*SOURCES).run["commit"]
        self.assertEqual([commit[key] for key in ("hash", "parent", "subject", "dirty")],
                         [self.second, self.first, "Grow", False])
        write_file(self.top / "untracked.c", KERNEL)
        self.assertTrue(self.compare("untracked.c", "-Iinclude").run["commit"]["dirty"])
        write_file(self.top / "include/cost.h", cost(1))
        self.assertTrue(self.compare(*SOURCES).run["commit"]["dirty"])


if __name__ == "__main__":
    unittest.main()
