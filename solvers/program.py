"""A linear model as plain arrays: what every back end is given, and what it gives back."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..instances.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Program:
    """min cost x + offset, with row_lower <= A x <= row_upper and lower <= x <= upper."""

    cost: Floats
    offset: float
    lower: Floats
    upper: Floats
    integer: Bools
    whole: Bools  # integer, or safe to treat so
    row_lower: Floats
    row_upper: Floats
    rows: Ints  # A's entries, sorted by row and then by column
    columns: Ints
    coefficients: Floats

    def value(self, point: Floats) -> float:
        return float(self.cost @ point + self.offset)

    def admits(self, point: Floats) -> bool:
        """Whether the rows of integers hold to rounding, where solvers would accept an overshoot of 5e-7."""

        def by_row(entries: np.ndarray) -> np.ndarray:
            return np.bincount(self.rows, entries, len(self.row_lower))

        terms = self.coefficients * point[self.columns]
        activity = by_row(terms)
        excess = np.maximum(self.row_lower - activity, activity - self.row_upper)
        tolerance = np.where(by_row(~self.integer[self.columns]), 1e-5, 1e-12)
        return bool((excess <= tolerance * (1 + by_row(np.abs(terms)))).all())


@dataclass(frozen=True, eq=False)
class Job:
    """One run of a back end."""

    solver: str
    program: Program
    deadline: float = math.inf  # by time.time(), which processes share
    gap: float = 0.0
    threads: int = 1
    node_limit: int | None = None
    start: Floats | None = None  # a feasible point
    isolated: bool = False  # it runs in a process of its own, where nobody sees what it prints


class Report(NamedTuple):
    """News from a back end. The last report has an `ending`: finished, infeasible, unbounded or stopped."""

    bound: float = -math.inf
    point: Floats | None = None
    ending: str | None = None


Listener = Callable[[Report], None]
