"""Costs in the range that solvers resolve. Each change lowers them, so that every bound stays valid."""

from dataclasses import dataclass, replace

import numpy as np

from ..instances.arrays import Floats
from .program import Program

HEADROOM = 1e5  # a cost this far above the typical one is taken to forbid its variable
_LARGEST, _SMALLEST = 1e7, 1e-4  # after scaling


@dataclass(frozen=True, eq=False)
class Scaled:
    """`program`, whose objective times `unit` never exceeds the original's."""

    program: Program
    unit: float


def typical_size(values: Floats) -> float:
    """The median of the distinct finite sizes, which any number of forbidding costs barely moves."""
    sizes = np.unique(np.abs(values[np.isfinite(values) & (values != 0)]))
    return float(sizes[(len(sizes) - 1) // 2]) if len(sizes) else 1.0


def scaled(program: Program, typical: float) -> Scaled:
    """Cap the forbidding costs, bring the smallest near 1, and move those too small to see to the offset."""
    cost = np.where(program.lower >= 0, np.minimum(program.cost, HEADROOM * typical), program.cost)
    sizes = np.abs(cost[cost != 0])
    unit = 2.0 ** np.floor(np.log2(max(sizes.min(), sizes.max() / _LARGEST))) if len(sizes) else 1.0
    cheapest_at = np.where(cost > 0, program.lower, program.upper)
    unseen = (np.abs(cost) < _SMALLEST * unit) & np.isfinite(cheapest_at)
    offset = program.offset + cost[unseen] @ cheapest_at[unseen]
    return Scaled(replace(program, cost=np.where(unseen, 0, cost) / unit, offset=offset / unit), unit)
