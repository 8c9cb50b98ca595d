"""The manual's links, list of pages and options, and the reading that its other tests rest on."""

import functools
import re
import unittest

from tests.commands.manual.pages import (PAGES, README, SHELLS, Step, anchors, blocks,
                                         harness_commands, links, shell_blocks)
from tests.commands.manual.shown_output import agrees
from tests.support.paths import ROOT
from tests.support.process import harness


@functools.cache
def options_of(command: str) -> set[str]:
    text = harness(command, "--help").stdout
    names = re.findall(r"^ +((?:--?[\w-]+(?:, ?)?)+)", text, re.MULTILINE)
    return set(re.findall(r"--?[\w-]+", " ".join(names)))


class Manual(unittest.TestCase):
    def test_links_lead_to_files_and_headings(self) -> None:
        broken = []
        for page in PAGES:
            for link in links(page.read_text()):
                path, _, anchor = link.partition("#")
                file = page.parent / path if path else page
                if not file.exists() or (anchor and anchor not in anchors(file.read_text())):
                    broken.append(f"{page.relative_to(ROOT)}: {link}")
        self.assertFalse(broken, "\n" + "\n".join(broken))

    def test_the_readmes_table_lists_every_page(self) -> None:
        rows = "\n".join(re.findall(r"^\|.*", README.read_text(), re.MULTILINE))
        self.assertEqual(set(PAGES) - {README} - {ROOT / link for link in links(rows)}, set())

    def test_pages_that_the_source_names_exist(self) -> None:
        files = [file for folder in ("backends", "bench", "cmake", "examples", "harness", "scripts")
                 for file in (ROOT / folder).rglob("*")
                 if file.is_file() and file.suffix not in (".pyc", ".o", ".elf")]
        missing = [f"{file.relative_to(ROOT)}: {name}" for file in files
                   for name in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text(errors="replace"))
                   if not (ROOT / name).exists()]
        self.assertFalse(missing, "\n" + "\n".join(missing))

    def test_blocks_that_are_not_run_use_options_that_exist(self) -> None:
        for page in PAGES:
            for block in blocks(page.read_text()):
                if block.mark != "not run" and block.language != "yaml":
                    continue
                script = "\n".join(step.script for step in block.steps())
                for command, options in harness_commands(script):
                    with self.subTest(page=page.name, line=block.line, command=command):
                        self.assertEqual(set(options) - options_of(command), set())

    def test_no_command_hides_in_another_kind_of_block(self) -> None:
        hidden = [f"{page.name}:{block.line}" for page in PAGES
                  for block in blocks(page.read_text())
                  if block.language not in SHELLS and re.search(r"(?m)^\$ \w", block.text)]
        self.assertEqual(hidden, [])


class Reading(unittest.TestCase):
    def test_a_console_block_has_commands_output_and_statuses(self) -> None:
        block, = shell_blocks("```c\nint i;\n```\n<!-- varies: time -->\n```console\n"
                              "$ a \\\n  b\nout\n$ echo $?\n3\n$ c\n```\n")
        self.assertEqual((block.line, block.mark), (5, "varies"))
        self.assertEqual(block.steps(), [Step("a \\\n  b", ["out"], 3), Step("c", [])])

    def test_options_are_only_those_of_harness(self) -> None:
        script = ("gcc -O2 harness/harness.c && harness stat -r 2 --flags '-g -x' \\\n  --mix"
                  " -- ls -l | wc -c  # harness list -z\nbin/harness size -DX")
        self.assertEqual(harness_commands(script),
                         [("stat", ["-r", "--flags", "--mix"]), ("size", ["-D"])])

    def test_anchors_are_githubs(self) -> None:
        self.assertEqual(anchors("# Did `-O3` use C++?\n## A\n## A\n```sh\n# no\n```\n"),
                         {"did--o3-use-c", "a", "a-1"})

    def test_what_is_stable_must_agree(self) -> None:
        printed = "title\n\n  sum  1,024 exact ██▌  3.1 ms ±5% noise\nlast line\n"
        for shown in (["title", "sum 1,024 exact █ 980 µs", "last line"], ["...", "last ..."]):
            self.assertTrue(agrees(shown, printed), shown)
        for shown in (["...", "sum 1,025 exact 3.1 ms", "..."], ["title"], ["title", "last line"],
                      ["...", "sum 1,02 ...", "..."], ["...", "last line", "...", "title"], [""]):
            self.assertFalse(agrees(shown, printed), shown)

    def test_a_block_that_varies_keeps_its_words(self) -> None:
        self.assertTrue(agrees(["12 exact"], "1,024 exact", varies=True))
        self.assertFalse(agrees(["12 measured"], "1,024 exact", varies=True))


if __name__ == "__main__":
    unittest.main()
