"""Thins matrices of test cases. With HARNESS_TEST_FULL=1, which CI sets, they stay whole."""

import itertools
import os
from collections.abc import Iterable
from typing import Any

Case = tuple[Any, ...]


def _covering(axes: tuple[Iterable[Any], ...], strength: int) -> list[Case]:
    """Cases in which any `strength` values of different axes occur together. The choice is
    greedy, and always the same."""
    values = [list(axis) for axis in axes]
    cases = list(itertools.product(*(range(len(axis)) for axis in values)))
    if not os.environ.get("HARNESS_TEST_FULL"):
        covers = {case: set(itertools.combinations(enumerate(case), strength)) for case in cases}
        missing = set().union(*covers.values())
        cases = []
        while missing:
            cases.append(max(covers, key=lambda case: len(covers[case] & missing)))
            missing -= covers[cases[-1]]
    return [tuple(axis[index] for axis, index in zip(values, case)) for case in sorted(cases)]


def pairwise(*axes: Iterable[Any]) -> list[Case]:
    """Cases with one value from each axis, in which every two values meet."""
    return _covering(axes, 2)


def each_value(*axes: Iterable[Any]) -> list[Case]:
    """Cases in which every value occurs. Use it only where another test has all their pairs."""
    return _covering(axes, 1)
