"""Compares the output that a page shows with what was printed, as far as it is stable."""

import re

# A time moves from run to run, and with it the ratio, the verdict and the order of what follows.
TIME = re.compile(r"~?[\d.,]+ (?:ns|us|µs|ms|s)\b.*")
VERSION = re.compile(r"\b\d+\.\d+\.\d+\b")
BAR = re.compile("[▏▎▍▌▋▊▉█]")
NUMBER = re.compile(r"\d[\d,.]*")


def stable(line: str, varies: bool) -> str:
    line = VERSION.sub("VERSION", TIME.sub("TIME", BAR.sub("", line)))
    return " ".join((NUMBER.sub("N", line) if varies else line).split())


def agrees(shown: list[str], printed: str, varies: bool = False) -> bool:
    """A shown `...` stands for any lines, or at the end of a line for any rest of it."""
    pattern = ""
    for line in filter(None, (stable(line, varies) for line in shown)):
        if line == "...":
            pattern += r"(?:.*\n)*?"
        elif line.endswith(" ..."):
            pattern += re.escape(line.removesuffix(" ...")) + r"(?: .*)?\n"
        else:
            pattern += re.escape(line) + r"\n"
    lines = filter(None, (stable(line, varies) for line in printed.splitlines()))
    return re.fullmatch(pattern, "".join(f"{line}\n" for line in lines)) is not None
