"""Policies with no memory: each slot is a problem of its own."""

from dataclasses import replace

import numpy as np

from ...instances.costs import Costs
from ...instances.schedule import Placement
from .one_slot import best_placement, greedy_placement, only, prices
from .rounding import at_most
from .slot import Slot


class Myopic:
    """The best single slot, start-ups included."""

    def place(self, slot: Slot) -> Placement:
        return _unless_tied(slot, slot.costs, best_placement(slot.costs))


class DelayOnly:
    """The least delay, whatever it costs to run or to start."""

    def place(self, slot: Slot) -> Placement:
        return _best_with_few_moves(slot, only(slot.costs, delay=True))


class OperatingOnly:
    """The least operating cost, whatever the delay and the start-ups."""

    def place(self, slot: Slot) -> Placement:
        return _best_with_few_moves(slot, only(slot.costs, operating=True))


class GreedyDelayOnly:
    """`delay-only` with Algorithm 1 or 5 in place of the exact solver."""

    def place(self, slot: Slot) -> Placement:
        costs = only(slot.costs, delay=True)
        return _unless_tied(slot, costs, greedy_placement(costs))


class GreedyOperatingOnly:
    """`oc-only` with Algorithm 1 or 5 in place of the exact solver."""

    def place(self, slot: Slot) -> Placement:
        costs = only(slot.costs, operating=True)
        return _unless_tied(slot, costs, greedy_placement(costs))


class Random:
    """The classifiers and the hub draw their places, without replacement."""

    def place(self, slot: Slot) -> Placement:
        guests = slot.n_classifiers + 1
        places = np.repeat(np.arange(slot.n_edges), np.minimum(slot.capacity, guests))
        edges = slot.rng.choice(places, guests, replace=False)
        return Placement(edges[:-1], edges[-1])


def _unless_tied(slot: Slot, costs: Costs, placement: Placement) -> Placement:
    """`placement`, or the previous one if that fits and is as good."""
    if (
        slot.previous is not None
        and slot.fits(slot.previous)
        and at_most(*prices(costs, slot.previous, placement))
    ):
        return slot.previous
    return placement


def _best_with_few_moves(slot: Slot, costs: Costs) -> Placement:
    """An optimum that moves no more classifiers than its open edges require.

    Without start-ups many assignments tie, and a solver's arbitrary pick would be charged for shuffling them.
    """
    from scipy.optimize import linear_sum_assignment

    best = best_placement(replace(costs, previous=None))
    if slot.previous is None:
        return best
    hosts = np.unique(best.classifiers)
    places = np.repeat(hosts, np.minimum(slot.capacity[hosts] - (hosts == best.hub), slot.n_classifiers))
    offers = costs.classifier[0][:, places]
    offers = offers + 1e-9 * (np.abs(offers).min() or 1.0) * (places != slot.previous.classifiers[:, None])
    offers[costs.first_online :, ~np.isin(places, best.classifiers[costs.first_online :])] = np.inf
    settled = Placement(places[linear_sum_assignment(offers)[1]], best.hub)
    return _unless_tied(slot, costs, settled if at_most(*prices(costs, settled, best)) else best)
