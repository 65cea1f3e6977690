"""Comparisons that treat a difference of rounding as a tie, so that decisions do not depend on the unit."""

import numpy as np

from ...instances.arrays import Bools, Floats, Ints

_ROUNDING = 1e-12


def at_most(values: Floats | float, limit: Floats | float) -> Bools:
    return values <= limit + _ROUNDING * np.abs(limit)


def first_least(values: Floats) -> Ints:
    """The lowest index of the least value, along the last axis."""
    return at_most(values, values.min(axis=-1, keepdims=True)).argmax(axis=-1)
