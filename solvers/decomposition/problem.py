"""A placement problem laid out for the kernels, with whatever a search has ruled out.

Inside the search a schedule is a *plan*: a T x (N + 1) array of edges, with the hub in the last column.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...instances.arrays import Floats, Ints
from ...instances.costs import Costs
from ...instances.judge import edge_loads

# What an edge does in a slot: nothing, host offline classifiers, or host any classifier and receive labels.
CLOSED, OPEN, LABELLED = range(3)


class Problem(NamedTuple):
    """An infinite cost rules a choice out. Slot 0's start-ups are part of its operating costs."""

    host: Floats  # T x I x N, the cost of hosting a classifier
    hub: Floats  # T x I, the hub's operating cost and all the delay that it causes by itself
    seat: Floats  # T x S x I, the price of taking an edge's seat s; zero except at a window's cuts
    lowest: Ints  # T x I, the lowest level that the edge may take
    highest: Ints  # T x I
    capacity: Ints  # T x I
    dispatch: Floats  # T x I
    delay_to: Floats  # T x I x I, from the last index to the one before it
    host_startup: Floats  # I x N
    hub_startup: Floats  # I
    n_online: int
    hub_needs_samples: bool

    @classmethod
    def of(cls, costs: Costs) -> Self:
        first_host, first_hub = costs.first_startups()
        host = _fresh(costs.classifier.transpose(0, 2, 1))
        host[0] += first_host.T
        hub = _fresh(costs.hub + (2 + costs.hub_needs_samples) * costs.dispatch)
        hub[0] += first_hub
        capacity = np.minimum(costs.capacity, costs.n_classifiers + 1).astype(np.int64, order="C")
        host[capacity == 0] = hub[capacity == 0] = np.inf
        slots, edges, n = host.shape
        # Seats say nothing new without start-ups to count, or where every edge has room for all.
        has_seats = slots > 1 and ((capacity > 0) & (capacity <= n)).any()
        return cls(
            host=host,
            hub=hub,
            seat=np.zeros((slots, min(n, capacity.max()) if has_seats else 0, edges)),
            lowest=np.full(capacity.shape, CLOSED),
            highest=np.where(capacity == 0, CLOSED, LABELLED if costs.n_online else OPEN),
            capacity=capacity,
            dispatch=_fresh(costs.dispatch),
            delay_to=_fresh(costs.delay.transpose(0, 2, 1)),
            host_startup=_fresh(costs.classifier_startup.T),
            hub_startup=_fresh(costs.hub_startup),
            n_online=int(costs.n_online),
            hub_needs_samples=bool(costs.hub_needs_samples),
        )

    @property
    def first_online(self) -> int:
        return self.host.shape[2] - self.n_online

    @property
    def startup(self) -> Floats:
        """I x (N + 1), with the hub last as in a plan."""
        return np.column_stack([self.host_startup, self.hub_startup])

    def is_feasible(self) -> bool:
        """Every slot has room for all, and an edge that may be the hub."""
        return bool(
            (self.capacity.sum(axis=1) > self.host.shape[2]).all() and self.hub.min(axis=1).max() < np.inf
        )

    def has_whole_costs(self) -> bool:
        """Then the optimum is whole too, and a bound can be rounded up."""
        arrays = (self.hub, self.host, self.dispatch, self.startup, self.delay_to)
        return all((array == np.round(array)).all() for array in arrays)

    def window(self, slots: slice) -> Self:
        """A copy of some slots, to be restricted further. No start-up is charged at a cut."""
        return self._replace(
            host=self.host[slots].copy(),
            hub=self.hub[slots].copy(),
            seat=self.seat[slots].copy(),
            lowest=self.lowest[slots].copy(),
            highest=self.highest[slots].copy(),
            capacity=self.capacity[slots],
            dispatch=self.dispatch[slots],
            delay_to=self.delay_to[slots],
        )

    def charge(self, slot: int, prices: Floats, seat_prices: Floats | float = 0.0) -> None:
        """Add I x (N + 1) prices to a slot's operating costs, and S x I prices to its seats."""
        self.seat[slot] += seat_prices
        self.host[slot] += prices[:, :-1]
        self.hub[slot] += prices[:, -1]

    def propagate(self) -> None:
        """Make the edges' levels and the classifiers' choices agree on what is ruled out."""
        offline, online = self.host[:, :, : self.first_online], self.host[:, :, self.first_online :]
        offline[self.highest < OPEN] = online[self.highest < LABELLED] = np.inf
        self.highest[:] = np.where((online < np.inf).any(axis=2), LABELLED, (offline < np.inf).any(axis=2))

    def cheapest_choices(self) -> Ints:
        """Everything on its cheapest edge, whether it fits or not: the plan, if only one is left."""
        return np.column_stack([self.host.argmin(axis=1), self.hub.argmin(axis=1)])

    def levels(self, plan: Ints) -> Ints:
        """The level of each edge in each slot under a plan."""
        edges = self.hub.shape[1]
        hosting, labelled = (edge_loads(plan[:, first:-1], edges) > 0 for first in (0, self.first_online))
        return np.add(hosting, labelled, dtype=np.int64)

    def confine(self, *plans: Ints) -> None:
        """Allow only the hubs and levels that the plans use, within two slots of where they do."""
        edges = np.arange(self.hub.shape[1])
        levels = np.max([self.levels(plan) for plan in plans], axis=0)
        hubs = np.any([edges == plan[:, -1:] for plan in plans], axis=0)
        self.hub[~maximum_filter1d(hubs, 5, axis=0)] = np.inf
        self.highest[:] = np.minimum(self.highest, maximum_filter1d(levels, 5, axis=0))

    def running_costs(self, plan: Ints) -> Floats:
        """What each slot costs here, start-ups aside; infinite where the plan overfills an edge."""
        slots, each = np.arange(len(plan)), np.arange(plan.shape[1] - 1)
        hubs, levels = plan[:, -1], self.levels(plan)
        deliveries = levels.copy()
        deliveries[slots, hubs] -= self.hub_needs_samples & (levels[slots, hubs] > CLOSED)
        delay = self.dispatch * deliveries + self.delay_to[slots, hubs] * (levels > CLOSED)
        delay[edge_loads(plan, self.hub.shape[1]) > self.capacity] = np.inf
        hosting = self.host[slots[:, None], plan[:, :-1], each]
        total = hosting.sum(axis=1) + self.hub[slots, hubs] + delay.sum(axis=1)
        for t in np.flatnonzero(self.seat.any(axis=(1, 2))).tolist():
            total[t] += self.seating_cost(t, plan[t], self.seat[t])
        return total

    def seating_cost(self, slot: int, placement: Ints, prices: Floats) -> float:
        """What a slot's classifiers pay for their seats, under S x I prices.

        On each edge they get the first seat and the cheapest of the others. Their true seats cost at least
        that, and the relaxation could never prove a plan at a higher price.
        """
        seats, edges = np.arange(len(prices))[:, None], np.arange(prices.shape[1])
        room = self.capacity[slot] - (edges == placement[-1])
        cheapest_first = np.where(seats < room, prices, np.inf)
        cheapest_first[1:].sort(axis=0)
        return float(cheapest_first.sum(where=seats < np.bincount(placement[:-1], minlength=len(edges))))

    def moving_costs(self, before: Ints, after: Ints) -> Floats:
        """The start-ups from each row of `before` to the same row of `after`."""
        return (self.startup[after, np.arange(after.shape[-1])] * (before != after)).sum(axis=-1)

    def cost(self, plan: Ints) -> float:
        """The search's own price of a plan: unlike the judge's, it includes the prices at a window's cuts."""
        return float(self.running_costs(plan).sum() + self.moving_costs(plan[:-1], plan[1:]).sum())


def _fresh(array: Floats) -> Floats:
    """A writable, contiguous copy: any other kind of array would compile the kernels again."""
    return np.array(array, dtype=np.float64, order="C")
