"""One slot at a time: the exact solver, Algorithm 1 over every hub, and the parts of a slot's cost."""

from dataclasses import replace

import numpy as np

from ...instances.arrays import Floats
from ...instances.costs import Costs
from ...instances.judge import price_options
from ...instances.schedule import Placement
from ...solvers.optimum import OPTIMAL_GAP, Optimum
from ...solvers.solve import solve
from .primal_dual import Filling
from .rounding import first_least

RUNNING_COSTS = (
    "classifier",
    "hub",
    "delay",
    "dispatch",
)  # the fields of Costs that a slot pays in proportion
WORK_LIMIT = 5.0


def solve_slot(costs: Costs, *, gap: float = OPTIMAL_GAP, work_limit: float = WORK_LIMIT) -> Optimum:
    """The optimum of a slot or a few, start-ups included. No clock is read, so the answer is repeatable."""
    return solve(costs, gap=gap, work_limit=work_limit, threads=1).uninterrupted()


def best_placement(costs: Costs, *, gap: float = OPTIMAL_GAP, work_limit: float = WORK_LIMIT) -> Placement:
    """The first placement of `solve_slot`'s schedule."""
    schedule = solve_slot(costs, gap=gap, work_limit=work_limit).schedule
    assert schedule is not None  # `auto` starts from a feasible schedule
    return schedule[0]


def greedy_placement(costs: Costs, xi: float | None = None) -> Placement:
    """Algorithm 1 or 5 around each hub, and the cheapest result; the lowest hub wins a tie."""
    hubs = np.flatnonzero(costs.capacity[0])
    classifiers = Filling(costs, hubs, xi).classifiers
    best = int(first_least(price_options(costs, classifiers, hubs).by_slot))
    return Placement(classifiers[best], hubs[best])


def prices(costs: Costs, *placements: Placement) -> Floats:
    """What the judge charges for each placement in slot 0, entered from `costs.previous`."""
    classifiers = np.array([placement.classifiers for placement in placements])
    return price_options(costs, classifiers, np.array([placement.hub for placement in placements])).by_slot


def only(costs: Costs, *, operating: bool = False, delay: bool = False) -> Costs:
    """The same problem without start-ups, and with only the parts of the running cost that are named."""
    return replace(
        costs,
        classifier=costs.classifier * operating,
        hub=costs.hub * operating,
        delay=costs.delay * delay,
        dispatch=costs.dispatch * delay,
        classifier_startup=np.zeros_like(costs.classifier_startup),
        hub_startup=np.zeros_like(costs.hub_startup),
    )
