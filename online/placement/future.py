"""A slot's problem with the predicted future folded in, for each of several horizons."""

from dataclasses import replace

import numpy as np

from ...instances.arrays import Floats
from ...instances.costs import Costs
from .persistence import CapacityChain, Outlook
from .search import Risk
from .slot import Slot

# The weights of an `Outlook` before it has seen anything: a bargain edge is luck, a good match lasts.
_PRICE_PRIOR = (0.1, 0.3, 1.0)
_MATCH_PRIOR = (0.0, 0.5, 0.0)
_RUSH = 8.0  # slots after which demand is expected to be halfway back to its mean


class Future:
    """What the past says about the slots to come."""

    def __init__(self, slot: Slot, horizons: Floats) -> None:
        self._horizons = horizons
        self._discounts = discounts = horizons / (1 + horizons)
        self._price, self._hub = Outlook(discounts, _PRICE_PRIOR), Outlook(discounts, _PRICE_PRIOR)
        self._match = Outlook(discounts, _MATCH_PRIOR)  # a classifier's cost on an edge, less the edge's mean
        self._delay, self._demand = Outlook(discounts), Outlook(discounts)
        self._capacity = CapacityChain(slot.n_classifiers + 1)
        self._usual_arrivals = np.zeros(slot.n_edges)

    def update(self, slot: Slot) -> list[tuple[Costs, Risk]]:
        """Take in a slot. For each horizon: its costs plus that many predicted slots', and its risks."""
        price = slot.classifier_cost.mean(axis=0)
        classifier = self._price.update(price)[:, None] + self._match.update(slot.classifier_cost - price)
        hub, delay = self._hub.update(slot.hub_cost), self._delay.update(slot.delay)
        arrivals = self._predict_arrivals(slot)
        self._capacity.update(slot.capacity)
        hazard, startup = self._capacity.hazard(), np.median(slot.classifier_startup, axis=0)[:, None]

        problems = []
        for rank, (horizon, discount) in enumerate(zip(self._horizons, self._discounts, strict=True)):
            dispatch = horizon * arrivals[rank] @ delay[rank]
            costs = replace(
                slot.costs,
                classifier=slot.costs.classifier + horizon * classifier[rank],
                hub=slot.costs.hub + horizon * hub[rank],
                delay=slot.costs.delay + horizon * delay[rank],
                dispatch=slot.costs.dispatch + dispatch,
            )
            evicted_in_time = discount * hazard / (1 - discount * (1 - hazard))
            one_more_edge = float(np.quantile(dispatch, 0.25))
            risk = Risk(startup * evicted_in_time, *self._capacity.moments(discount), one_more_edge)
            problems.append((costs, risk))
        return problems

    def _predict_arrivals(self, slot: Slot) -> Floats:
        """Horizons x I. How many samples arrive changes faster than where they do."""
        usual = self._usual_arrivals
        usual += (slot.arrivals - usual) * max(0.01, 1 / (slot.index + 1))
        soon = self._demand.update(np.array([slot.arrivals.sum()], dtype=float))
        # A rush looks like a trend until it ends, so long horizons lean on the mean whatever was learned.
        demand = soon + (usual.sum() - soon) * (self._horizons / (self._horizons + _RUSH))[:, None]
        shares = usual + 1 / (slot.index + 1)  # one imagined sample an edge steadies them
        return demand * shares / shares.sum()
