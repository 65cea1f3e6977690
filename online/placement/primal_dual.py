"""Algorithms 1 and 5: place the classifiers of one slot around a given hub, greedily, with dual prices."""

from dataclasses import dataclass

import numpy as np

from ...instances.arrays import Bools, Floats, Ints
from ...instances.costs import Costs
from ...instances.errors import InputError, check_number
from ...instances.instance import Instance
from ...instances.judge import judge
from ...instances.schedule import Placement, Schedule
from ...models.problems import given_hub_costs
from .certificate import Certificate, OneShot
from .rounding import at_most, first_least


@dataclass(frozen=True, eq=False, repr=False)
class PrimalDual:
    """What Algorithm 1 or 5 ends with."""

    placement: Placement
    delta: Floats  # I, the final price of each edge's capacity
    minus_lambda: Floats  # N, what each classifier paid: its share plus delta before the update
    skipped_full_edge: bool  # whether a classifier would have preferred an edge that had filled up
    xi: float
    cost: float  # H3 or H7
    problem: OneShot

    @property
    def dual_value(self) -> float:
        """H4 or H8 at the algorithm's own duals. It can exceed the optimum once a full edge was skipped."""
        return float(self.minus_lambda.sum() - self.problem.room @ self.delta)

    @property
    def certificate(self) -> Certificate:
        """The best of three feasible dual points: no prices, the algorithm's, and what full edges save."""
        problem, edges = self.problem, self.placement.classifiers
        shares = problem.shares
        savings = (shares[np.arange(len(edges)), edges, None] - shares).max(axis=0)
        is_full = np.bincount(edges, minlength=len(savings)) == problem.room
        prices = np.zeros_like(self.delta), self.delta, savings * is_full
        return max(map(problem.certificate, prices), key=lambda point: point.value)

    @property
    def lower_bound(self) -> float:
        """On the optimum of (3) or (7). Where delays dominate, the floor is better than the certificate."""
        return max(self.certificate.value, float(self.problem.floor()))

    def __repr__(self) -> str:
        return (
            f"classifiers on {self.placement.classifiers.tolist()}, hub on {self.placement.hub}: "
            f"cost {self.cost:.7g}, and the optimum is at least {self.lower_bound:.7g}"
        )


def primal_dual(problem: Instance | Costs, hub: int, *, xi: float | None = None, slot: int = 0) -> PrimalDual:
    """Algorithm 1, or 5 in the heterogeneous setting. It ignores start-ups. xi defaults to max(2, max Q)."""
    costs = problem.costs
    check_number("slot", slot, 0, costs.n_slots - 1, whole=True)
    check_number("hub", hub, 0, costs.n_edges - 1, whole=True)
    check_xi(xi)
    if costs.capacity[slot, hub] < 1:
        raise InputError(f"edge {hub} has no capacity for the hub in slot {slot}")
    filling = Filling(costs.window(slot, slot + 1), np.array([hub]), xi)
    placement = Placement(filling.classifiers[0], hub)
    return PrimalDual(
        placement=placement,
        delta=filling.delta[0],
        minus_lambda=filling.minus_lambda[0],
        skipped_full_edge=bool(filling.skipped()[0]),
        xi=float(filling.xi[0]),
        cost=one_shot_cost(costs, placement, slot),
        problem=OneShot.of(costs, hub, slot),
    )


def one_shot_cost(costs: Costs, placement: Placement, slot: int = 0) -> float:
    """H3 or H7: the judge's price of a placement in one slot, without start-ups and the hub's own costs."""
    bill = judge(given_hub_costs(costs, range(slot, slot + 1), startups=False), Schedule.of([placement]))
    return float((bill.classifier_operating + bill.sample_delay + bill.vote_delay + bill.label_delay)[0])


def default_xi(room: Ints) -> Floats:
    """For each hub. The paper's max Q would make r1 infinite where it is 1."""
    return np.maximum(2.0, room.max(axis=-1))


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
        problem = OneShot.of(costs, hubs)
        self.shares, self.room = problem.shares, problem.room
        self.xi = default_xi(self.room) if xi is None else np.full(len(hubs), float(xi))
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
            rise = self.delta[chosen] + self.shares[rows, k, edges] / self.xi
            self.delta[chosen] += rise / self.room[chosen]
            left[chosen] -= 1

    def skipped(self) -> Bools:
        best = np.where(self.room[:, None] > 0, self._offers, np.inf).min(axis=2)
        return np.logical_not(at_most(self.minus_lambda, best).all(axis=1))
