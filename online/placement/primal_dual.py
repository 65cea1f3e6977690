"""Algorithms 1 and 5: place the classifiers of one slot around a given hub, greedily, with dual prices."""

from dataclasses import dataclass

import numpy as np

from ...instances.arrays import Bools, Floats, Ints
from ...instances.costs import Costs
from ...instances.errors import InputError, check_number
from ...instances.instance import Instance
from ...instances.schedule import Placement
from .rounding import at_most, first_least


@dataclass(frozen=True, eq=False, repr=False)
class PrimalDual:
    """What Algorithm 1 or 5 ends with."""

    placement: Placement
    delta: Floats  # I, the final price of each edge's capacity
    minus_lambda: Floats  # N, what each classifier paid: its share plus delta before the update
    skipped_full_edge: bool  # whether a classifier would have preferred an edge that had filled up
    shares: Floats  # N x I, g: the operating cost plus 1/N of the edge's delays
    room: Ints  # I, Q: the capacity that the hub leaves
    xi: float

    def __repr__(self) -> str:
        return f"classifiers on {self.placement.classifiers.tolist()}, hub on {self.placement.hub}"


def primal_dual(problem: Instance | Costs, hub: int, *, xi: float | None = None, slot: int = 0) -> PrimalDual:
    """Algorithm 1, or 5 in the heterogeneous setting. It ignores start-ups. xi defaults to max(2, max Q)."""
    costs = problem.costs
    check_number("slot", slot, 0, costs.n_slots - 1, whole=True)
    check_number("hub", hub, 0, costs.n_edges - 1, whole=True)
    check_xi(xi)
    if costs.capacity[slot, hub] < 1:
        raise InputError(f"edge {hub} has no capacity for the hub in slot {slot}")
    filling = Filling(costs.window(slot, slot + 1), np.array([hub]), xi)
    return PrimalDual(
        placement=Placement(filling.classifiers[0], hub),
        delta=filling.delta[0],
        minus_lambda=filling.minus_lambda[0],
        skipped_full_edge=bool(filling.skipped()[0]),
        shares=filling.shares[0],
        room=filling.room[0],
        xi=float(filling.xi[0]),
    )


def check_xi(xi: float | None) -> None:
    if xi is not None:
        check_number("xi", xi)
        if xi == 0:
            raise InputError("xi must be above 0")


class Filling:
    """The algorithm on slot 0 for many hubs at once. Every array has one row a hub.

    Each classifier in turn takes the edge i with the least g + delta that is not full, and then
    delta_i becomes delta_i (1 + 1/Q_i) + g / (Q_i xi).
    """

    def __init__(self, costs: Costs, hubs: Ints, xi: float | None) -> None:
        rows = np.arange(len(hubs))
        delays = costs.delay[0].T[hubs] + costs.dispatch[0] * (2 if costs.n_online else 1)
        self.shares = costs.classifier[0] + delays[:, None] / costs.n_classifiers
        self.room = costs.capacity[0] - (np.arange(costs.n_edges) == hubs[:, None])
        self.xi = np.maximum(2.0, self.room.max(axis=1)) if xi is None else np.full(len(hubs), float(xi))
        self.classifiers = np.empty((len(hubs), costs.n_classifiers), dtype=np.int64)
        self.minus_lambda = np.empty(self.classifiers.shape)
        self.delta = np.zeros(self.room.shape)
        self._offers = np.empty(self.shares.shape)

        left = self.room.copy()
        for k in range(costs.n_classifiers):
            offers = self._offers[:, k] = self.shares[:, k] + self.delta
            edges = self.classifiers[:, k] = first_least(np.where(left > 0, offers, np.inf))
            chosen = rows, edges
            self.minus_lambda[:, k] = offers[chosen]
            self.delta[chosen] += (self.delta[chosen] + self.shares[rows, k, edges] / self.xi) / self.room[
                chosen
            ]
            left[chosen] -= 1

    def skipped(self) -> Bools:
        best = np.where(self.room[:, None] > 0, self._offers, np.inf).min(axis=2)
        return np.logical_not(at_most(self.minus_lambda, best).all(axis=1))
