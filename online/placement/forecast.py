"""Our own policy: it moves when the forecast says that a move will pay, under the spending guard."""

from dataclasses import replace

import numpy as np

from ...instances.arrays import Floats
from ...instances.costs import Costs
from ...instances.schedule import Placement
from .guard import Guard
from .one_slot import best_placement, prices
from .persistence import CapacityRisk, Outlook
from .slot import Slot

HORIZONS = np.array([0.0, 1, 2, 4, 8, 16, 32])  # for how many more slots a placement is expected to last
_DISCOUNTS = HORIZONS / (1 + HORIZONS)
_PRICE_PRIOR = (0.1, 0.3, 1.0)  # the weights of an `Outlook` before it has seen anything
_HORIZON_PRIOR = 3.0  # slots, for each slot of operating cost that a start-up is worth
_LUCK = 0.3  # the lead, in complete restarts, that makes a horizon e times as credible
_TRIALS = 40  # of the local search, for each classifier
_FORCED_MOVE = 1.5  # in start-ups: an evicted guest often needs another edge opened too
_DEMAND_MEMORY = 0.9


class Forecast:
    """Minimise this slot's cost, the predicted cost of staying put for a horizon, and the risk of eviction.

    No one horizon suits all inputs, so each runs as a shadow policy, and the real one follows those that
    have cost least so far.
    """

    def __init__(self) -> None:
        self.guard = Guard()
        self.horizons: list[float] = []  # the one followed in each slot
        self._shadow_costs = np.zeros(len(HORIZONS))
        self._rng = np.random.default_rng(0)  # the local search's own, so that the policy is deterministic

    def place(self, slot: Slot) -> Placement:
        if slot.previous is not None:
            return self.guard.approve(slot, self._propose(slot, slot.previous))
        first = self.guard.approve(slot, best_placement(slot.costs))  # the first budget covers nothing else
        self._future, self._shadows = _Future(slot), [first] * len(HORIZONS)
        self._future.update(slot)
        self.horizons.append(0.0)
        return first

    def _propose(self, slot: Slot, previous: Placement) -> Placement:
        from .search import search

        problems = self._future.update(slot)

        def decide(rank: int, before: Placement) -> Placement:
            costs, crowding = problems[rank]
            starts, trials = [before, *self._shadows], _TRIALS * slot.n_classifiers
            return search(replace(costs, previous=before), crowding, starts, trials, self._rng)

        for rank, before in enumerate(self._shadows):
            self._shadows[rank] = after = decide(rank, before)
            self._shadow_costs[rank] += prices(replace(slot.costs, previous=before), after)[0]
        rank = self._consensus(slot)
        self.horizons.append(float(HORIZONS[rank]))
        return decide(rank, previous)

    def _consensus(self, slot: Slot) -> int:
        """The horizons' mean rank under exponential weights. The prior is longer for dearer start-ups."""
        restart = np.median(slot.classifier_startup, axis=1).sum() + np.median(slot.hub_startup)
        running = np.median(np.abs(slot.classifier_cost), axis=1).sum() + np.median(np.abs(slot.hub_cost))
        if restart == 0:
            return int(self._shadow_costs.argmin())
        likely = _HORIZON_PRIOR * restart / max(running, _HORIZON_PRIOR * restart / HORIZONS[-1])
        credit = -self._shadow_costs / (_LUCK * restart) - (np.log1p(HORIZONS) - np.log1p(likely)) ** 2
        return round(np.average(np.arange(len(HORIZONS)), weights=np.exp(credit - credit.max())))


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
