"""Our own policy: it moves when the forecast says that a move will pay, under the spending guard."""

from dataclasses import replace

import numpy as np

from ...instances.schedule import Placement
from .future import Future
from .guard import Guard
from .one_slot import prices
from .search import search
from .slot import Slot

HORIZONS = np.array([0.0, 1, 2, 4, 8, 16, 32])  # for how many more slots a placement is expected to last
_HORIZON_PRIOR = 3.5  # slots, times the root of a start-up over an operating cost
_LUCK = 0.3  # the lead, in complete restarts, that makes a horizon e times as credible
_TRIALS = 20  # of the local search, for each classifier and each edge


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
        self._rng = np.random.default_rng(0)  # the local search's own, so that the policy is deterministic

    def place(self, slot: Slot) -> Placement:
        return self.guard.approve(slot, self._propose(slot))

    def _propose(self, slot: Slot) -> Placement:
        if slot.previous is None:
            self._future = Future(slot, HORIZONS)
        problems = self._future.update(slot)

        def decide(rank: int, before: Placement | None) -> Placement:
            costs, risk = problems[rank]
            starts = [start for start in (before, *self._shadows) if start is not None]
            trials = _TRIALS * (slot.n_classifiers + slot.n_edges)
            return search(replace(costs, previous=before), risk, starts, trials, self._rng)

        for rank, before in enumerate(self._shadows):
            self._shadows[rank] = after = decide(rank, before)
            if before is not None:  # the first slot's start-ups are an investment, and say nothing yet
                self._shadow_costs[rank] += prices(replace(slot.costs, previous=before), after)[0]
        rank = self._consensus(slot)
        self.horizons.append(float(HORIZONS[rank]))
        return decide(rank, slot.previous)

    def _consensus(self, slot: Slot) -> int:
        """The horizons' mean rank under exponential weights. The prior is longer for dearer start-ups."""
        restart = np.median(slot.classifier_startup, axis=1).sum() + np.median(slot.hub_startup)
        running = np.median(np.abs(slot.classifier_cost), axis=1).sum() + np.median(np.abs(slot.hub_cost))
        if restart == 0:
            return int(self._shadow_costs.argmin())
        likely = min(_HORIZON_PRIOR * np.sqrt(restart / running), HORIZONS[-1]) if running else HORIZONS[-1]
        credit = -self._shadow_costs / (_LUCK * restart) - (np.log1p(HORIZONS) - np.log1p(likely)) ** 2
        return round(np.average(np.arange(len(HORIZONS)), weights=np.exp(credit - credit.max())))
