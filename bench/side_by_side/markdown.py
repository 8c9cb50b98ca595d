"""Tables and figures as Markdown."""

from .process import Timing


def table(header: list[str], rows: list[list[str]], numeric: bool = True) -> str:
    """Padded to be readable as plain text. With `numeric`, columns after the first align right."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    right = [numeric and index > 0 for index in range(len(widths))]
    rule = ["-" * (width - 1) + (":" if r else "-") for width, r in zip(widths, right)]

    def line(cells: list[str]) -> str:
        padded = (cell.rjust(width) if r else cell.ljust(width)
                  for cell, width, r in zip(cells, widths, right))
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, rule, *rows]))


def seconds(value: float) -> str:
    return f"{value:.3f} s"


def times(timing: Timing) -> str:
    """The wall time, and the CPU time in brackets."""
    return f"{seconds(timing.wall)} ({seconds(timing.cpu)})"


def ratio(value: float) -> str:
    return f"{value:.2f}x"


def count(value: int | None) -> str:
    return "n/a" if value is None else f"{value:,}"


def goal(text: str, met: bool) -> str:
    return f"Goal: {text}. **{'Met' if met else 'Missed'}.**"
