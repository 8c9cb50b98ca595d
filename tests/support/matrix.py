"""Thins a matrix of test cases, so that every two values still meet."""

import itertools
import os
from collections.abc import Iterable
from typing import Any


def pairwise(*axes: Iterable[Any]) -> list[tuple[Any, ...]]:
    """Cases with one value from each axis, in which any two values of two axes occur together.

    The choice is greedy and always the same. HARNESS_TEST_FULL=1 gives the whole product.
    """
    values = [list(axis) for axis in axes]
    cases = list(itertools.product(*(range(len(axis)) for axis in values)))
    if not os.environ.get("HARNESS_TEST_FULL"):
        pairs = {case: set(itertools.combinations(enumerate(case), 2)) for case in cases}
        missing = set().union(*pairs.values())
        cases = []
        while missing:
            cases.append(max(pairs, key=lambda case: len(pairs[case] & missing)))
            missing -= pairs[cases[-1]]
    return [tuple(axis[index] for axis, index in zip(values, case)) for case in sorted(cases)]
