"""Reads the manual's Markdown: its shell blocks, headings and links."""

import re
from collections import Counter
from typing import NamedTuple

from tests.support.paths import ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
TASKS = [ROOT / "docs" / f"{name}.md"
         for name in ("pc-against-arm", "regions", "benchmarks", "projects", "board",
                      "size-and-memory", "profiles", "ci")]

SHELLS = ("sh", "bash", "shell", "console")
FENCE = re.compile(r"^(?:<!-- (not run|needs|varies): ([^\n]+) -->\n+)?"
                   r"( *)```(\w*)\n(.*?)^ *```$",
                   re.MULTILINE | re.DOTALL)


class Step(NamedTuple):
    script: str
    shown: list[str]
    status: int = 0


class Block(NamedTuple):
    line: int
    language: str
    mark: str
    reason: str | None
    text: str

    def steps(self) -> list[Step]:
        if self.language != "console":
            return [Step(self.text, [])]
        before, *commands = re.split(r"^\$ ((?:.*\\\n)*.*)\n", self.text, flags=re.MULTILINE)
        if before:
            raise ValueError(f"line {self.line}: a console block must start with '$ '")
        steps: list[Step] = []
        for script, shown in zip(commands[::2], commands[1::2]):
            if script == "echo $?":
                steps[-1] = steps[-1]._replace(status=int(shown))
            else:
                steps.append(Step(script, shown.splitlines()))
        return steps


def blocks(text: str) -> list[Block]:
    # A generated page has the examples of --help, whose files are the reader's own.
    mark = "not run" if text.startswith("<!-- Generated") else ""
    return [Block(text.count("\n", 0, found.start(4)) + 1, found[4], found[1] or mark, found[2],
                  re.sub(f"(?m)^{found[3]}", "", found[5]))
            for found in FENCE.finditer(text)]


def shell_blocks(text: str) -> list[Block]:
    return [block for block in blocks(text) if block.language in SHELLS]


def anchors(text: str) -> set[str]:
    """As GitHub names the headings."""
    seen: Counter[str] = Counter()
    names = set()
    for heading in re.findall(r"^#+ (.*)", FENCE.sub("", text), re.MULTILINE):
        name = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        names.add(f"{name}-{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return names


def links(text: str) -> list[str]:
    """Those within the checkout."""
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", text))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


def harness_commands(script: str) -> list[tuple[str, list[str]]]:
    """Each command of harness in a script, with the options that stand before any `--`."""
    bare = re.sub(r"""'[^'\n]*'|"[^"\n]*"|(?<!\S)#.*""", "_", script.replace("\\\n", " "))
    return [(command, re.findall(r" (--[\w-]+|-[A-Za-z])", words.split(" -- ")[0]))
            for command, words in re.findall(r"(?<![^\s/])harness ([a-z]+)\b([^\n;|&]*)", bare)]
