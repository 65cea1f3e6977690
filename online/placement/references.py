"""Schedules that see the future. They are yardsticks, and get the whole instance instead of a slot."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from ...instances.costs import Costs
from ...instances.errors import InputError, check_number
from ...instances.schedule import Placement, Schedule
from .one_slot import RUNNING_COSTS, best_placement


class NoFixedPlacementError(InputError):
    """No one placement fits the capacities of every slot."""


class Reference(ABC):
    @abstractmethod
    def plan(self, costs: Costs, rng: np.random.Generator) -> Schedule: ...


class BestFixed(Reference):
    """The best placement in hindsight among those that never move."""

    def plan(self, costs: Costs, rng: np.random.Generator) -> Schedule:
        capacity = costs.capacity.min(axis=0, keepdims=True)
        needed = costs.n_classifiers + 1
        places = np.minimum(capacity, needed).sum()
        if places < needed:
            raise NoFixedPlacementError(
                f"no fixed placement fits: {places} places last through every slot, and {needed} are needed"
            )
        totals = {name: getattr(costs, name).sum(axis=0, keepdims=True) for name in RUNNING_COSTS}
        return Schedule.of([best_placement(replace(costs, capacity=capacity, **totals))] * costs.n_slots)


class Lookahead(Reference):
    """Receding-horizon control: solve this slot and the next `window` to within `gap`, and apply the first.

    With `noise`, each future slot's prices and demand are multiplied, edge by edge, by log-normal factors
    of mean 1 with that sigma, drawn afresh at every look. Capacities are always foreseen exactly.
    """

    def __init__(self, window: int = 3, noise: float = 0, gap: float = 1e-3, work_limit: float = 1) -> None:
        check_number("window", window, whole=True)
        check_number("noise", noise, 0, 3)
        check_number("gap", gap)
        check_number("work_limit", work_limit)
        self.window, self.noise, self.gap, self.work_limit = window, noise, gap, work_limit

    def plan(self, costs: Costs, rng: np.random.Generator) -> Schedule:
        placements: list[Placement] = []
        for slot in range(costs.n_slots):
            ahead = costs.window(slot, slot + self.window + 1, placements[-1] if slot else costs.previous)
            placements.append(
                best_placement(self._blur(ahead, rng), gap=self.gap, work_limit=self.work_limit)
            )
        return Schedule.of(placements)

    def _blur(self, ahead: Costs, rng: np.random.Generator) -> Costs:
        if not self.noise:
            return ahead
        price, demand = factors = rng.lognormal(-(self.noise**2) / 2, self.noise, (2, *ahead.hub.shape))
        factors[:, 0] = 1  # the present is known
        return replace(
            ahead,
            classifier=ahead.classifier * price[:, None],
            hub=ahead.hub * price,
            dispatch=ahead.dispatch * demand,
        )
