"""Our own policy: it moves when the forecast says that a move will pay, under the spending guard."""

from dataclasses import replace

import numpy as np

from ...instances.arrays import Floats
from ...instances.costs import Costs
from ...instances.schedule import Placement
from .guard import Guard
from .one_slot import prices
from .persistence import CapacityRisk, Outlook
from .slot import Slot

HORIZONS = np.array([0.0, 1, 2, 4, 8, 16, 32])  # for how many more slots a placement is expected to last
_DISCOUNTS = HORIZONS / (1 + HORIZONS)
_PRICE_PRIOR = (0.1, 0.3, 1.0)
_TRIALS = 40  # of the local search, for each classifier
_FORCED_MOVE = 1.5  # in start-ups: an evicted guest often needs another edge opened too
_DEMAND_MEMORY = 0.9
_ETA = 0.3
_TILT = 0.0
_FORGET = 1.0


class Forecast:
    """Minimise this slot's cost, the predicted cost of staying put for a horizon, and the risk of eviction.

    No one horizon suits all inputs, so each runs as a shadow policy, and the real one follows those that
    have cost least so far.
    """

    def __init__(self) -> None:
        self.guard = Guard()
        self.horizons: list[float] = []  # the one followed in each slot
        self._shadows: list[Placement | None] = [None] * len(HORIZONS)
        self._shadow_costs = np.zeros(len(HORIZONS))

    def place(self, slot: Slot) -> Placement:
        return self.guard.approve(slot, self.propose(slot))

    def propose(self, slot: Slot) -> Placement:
        from .search import search

        if slot.previous is None:
            self._future = _Future(slot)
        problems = self._future.update(slot)

        def decide(horizon: int, previous: Placement | None) -> Placement:
            costs, crowding = problems[horizon]
            starts = [start for start in (previous, *self._shadows) if start is not None]
            return search(
                replace(costs, previous=previous), crowding, starts, _TRIALS * slot.n_classifiers, slot.rng
            )

        for horizon, before in enumerate(self._shadows):
            self._shadows[horizon] = after = decide(horizon, before)
            self._shadow_costs[horizon] = (
                _FORGET * self._shadow_costs[horizon] + prices(replace(slot.costs, previous=before), after)[0]
            )
        horizon = self._consensus(slot)
        self.horizons.append(float(HORIZONS[horizon]))
        return decide(horizon, slot.previous)

    def _consensus(self, slot: Slot) -> int:
        """The mean rank of the horizons under exponential weights. A small lead may be luck."""
        luck = _ETA * np.median(slot.classifier_startup, axis=1).sum() + np.median(slot.hub_startup)
        if luck == 0:
            return int(self._shadow_costs.argmin())
        weights = np.exp(
            (self._shadow_costs.min() - self._shadow_costs) / luck + _TILT * np.arange(len(HORIZONS))
        )
        return round(np.average(np.arange(len(HORIZONS)), weights=weights))


class _Future:
    """What the past says about the slots to come."""

    def __init__(self, slot: Slot) -> None:
        self._classifier, self._hub = Outlook(_DISCOUNTS, _PRICE_PRIOR), Outlook(_DISCOUNTS, _PRICE_PRIOR)
        self._delay, self._demand = Outlook(_DISCOUNTS), Outlook(_DISCOUNTS)
        self._risk = CapacityRisk(slot.n_classifiers + 1)
        self._arrivals = np.zeros(slot.n_edges)

    def update(self, slot: Slot) -> list[tuple[Costs, Floats]]:
        """Take in a slot. For each horizon: its costs with the future added, and the price of crowding."""
        classifier, hub = self._classifier.update(slot.classifier_cost), self._hub.update(slot.hub_cost)
        delay = self._delay.update(slot.delay)
        demand = self._demand.update(np.array([slot.arrivals.sum()], dtype=float))
        # Where samples arrive changes more slowly than how many do; one imagined sample an edge steadies it.
        self._arrivals = _DEMAND_MEMORY * self._arrivals + slot.arrivals
        shares = (self._arrivals + 1) / (self._arrivals + 1).sum()
        hazard = self._risk.update(slot.capacity)
        eviction = _FORCED_MOVE * np.median(slot.classifier_startup, axis=0)[:, None]

        problems = []
        for index, (horizon, discount) in enumerate(zip(HORIZONS, _DISCOUNTS, strict=True)):
            costs = replace(
                slot.costs,
                classifier=slot.costs.classifier + horizon * classifier[index],
                hub=slot.costs.hub + horizon * hub[index],
                delay=slot.costs.delay + horizon * delay[index],
                dispatch=slot.costs.dispatch + horizon * demand[index] * (shares @ delay[index]),
            )
            evicted_in_time = discount * hazard / (1 - discount * (1 - hazard))
            problems.append((costs, eviction * evicted_in_time))
        return problems
