"""A quick heuristic for one slot: local search over the open edges, with an exact assignment for each choice.

An edge has a level: 0 is closed, 1 receives the samples, and 2 receives the labels too.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from ...instances.arrays import Floats, Ints
from ...instances.costs import Costs
from ...instances.schedule import Placement


class Risk(NamedTuple):
    """What a placement pays, on top of its costs, for capacities that may shrink."""

    crowding: Floats  # I x (N + 2), rising with n: paid by the guest that joins n others on edge i
    mean: Floats  # I, of an edge's future capacity
    variance: Floats  # I
    shortage: float  # paid in proportion to the chance that the open edges together become too small


def search(
    costs: Costs, risk: Risk, starts: list[Placement], trials: int, rng: np.random.Generator
) -> Placement:
    """A cheap placement for slot 0: `trials` random changes to the best of `starts`, which need not fit."""
    classifier_startup, hub_startup = costs.first_startups()
    dispatch = costs.dispatch[0]
    guests = np.vstack([costs.classifier[0] + classifier_startup, costs.hub[0] + hub_startup + 2 * dispatch])
    room = np.minimum(costs.capacity[0], len(guests))
    crowding = np.where(np.arange(len(guests) + 1) < room[:, None], risk.crowding, np.inf)
    # Without online classifiers no edge needs labels; with them, a hub may stand on a closed edge for free.
    alone = dispatch * costs.hub_needs_samples
    levels = np.zeros((len(starts) + 1, costs.n_edges), dtype=np.int64)
    for row, start in zip(levels, starts, strict=False):
        row[start.classifiers] = 1
        row[start.classifiers[costs.first_online :]] = 2
    levels[-1] = 2 if costs.n_online else 1  # always fits
    per_place = (dispatch + costs.delay[0].mean(axis=1)) / np.maximum(room, 1) + costs.classifier[0].mean(
        axis=0
    )
    ranking = np.argsort(per_place, kind="stable")
    edges = _improve(
        guests,
        costs.first_online,
        dispatch.copy(),
        alone,
        costs.delay[0].copy(),
        crowding,
        np.array([risk.mean, risk.variance]),
        float(risk.shortage),
        room,
        ranking[room[ranking] > 0],
        levels,
        rng.random((trials, 8)),
    )
    return Placement(edges[:-1], edges[-1])


@njit(cache=True)
def _improve(
    guests: Floats,
    first_online: int,
    dispatch: Floats,
    alone: Floats,
    delay: Floats,
    crowding: Floats,
    future_room: Floats,
    shortage: float,
    room: Ints,
    ranking: Ints,
    starts: Ints,
    draws: Floats,
) -> Ints:
    """The edge of each guest, the hub last. Each trial lowers up to two edges and raises up to two."""
    n_guests, n_edges = guests.shape
    hub = n_guests - 1
    top = 2 if first_online < hub else 1
    best = np.inf
    best_edges, edges = np.zeros(n_guests, np.int64), np.zeros(n_guests, np.int64)
    level, offers = np.zeros(n_edges, np.int64), np.zeros((n_guests, n_edges))
    for trial in range(-len(starts), len(draws)):
        for i in range(n_edges):
            level[i] = starts[trial, i] if trial < 0 else 0
        draw = draws[max(trial, 0)]
        if trial >= 0:
            for k in range(hub):
                level[best_edges[k]] = 1 if k < first_online else 2
            for j in range(int(2.9 * draw[0] ** 0.7)):
                level[best_edges[int(draw[1 + j] * hub)]] = int(draw[1 + j] * 1000) % 3 // 2 * (top - 1)
            for j in range(int(2.5 * draw[3] ** 0.7)):
                i = ranking[int(draw[4 + j] ** 2 * len(ranking))]
                level[i] = max(level[i], top - int(draw[4 + j] * 1000) % 3 // 2 * (top - 1))

        # Raise edges, the most promising first, until the classifiers have room.
        for needed in range(top, 0, -1):
            missing = hub - first_online if needed == 2 else hub
            for i in range(n_edges):
                missing -= room[i] * (level[i] >= needed)
            for j in range(len(ranking)):
                i = ranking[(j + int(draw[6] ** 2 * len(ranking))) % len(ranking)]
                if missing > 0 and level[i] < needed:
                    level[i] = needed
                    missing -= room[i]

        fixed, spare, variance = 0.0, 0.5 - n_guests, 1e-3
        for i in range(n_edges):
            offers[hub, i] = guests[hub, i] + (0.0 if level[i] else alone[i])
        for i in range(n_edges):
            if level[i]:
                fixed += level[i] * dispatch[i]
                spare += future_room[0, i]
                variance += future_room[1, i]
                for h in range(n_edges):
                    offers[hub, h] += delay[i, h]
        fixed += shortage * math.erfc(spare / math.sqrt(2 * variance)) / 2
        for k in range(hub):
            needed = 1 if k < first_online else 2
            for i in range(n_edges):
                offers[k, i] = guests[k, i] if level[i] >= needed else np.inf
        cost = fixed + _assign(offers, crowding, best - fixed, edges)
        if cost < best:
            best = cost
            for k in range(n_guests):
                best_edges[k] = edges[k]
    return best_edges


@njit(cache=True)
def _assign(offers: Floats, crowding: Floats, cutoff: float, edges: Ints) -> float:
    """Fill `edges` with the cheapest assignment and return its cost, or infinity if it reaches `cutoff`.

    Guests enter one by one, each along the shortest path of displacements that ends at a free place.
    The edges' prices keep every step's length at least 0, so Dijkstra's algorithm finds that path.
    """
    n_guests, n_edges = offers.shape
    least, total = np.zeros(n_guests), 0.0
    for k in range(n_guests):
        cheapest = np.inf
        for i in range(n_edges):
            cheapest = min(cheapest, offers[k, i])
        least[k] = cheapest
        total += cheapest
    if total >= cutoff:
        return np.inf
    price, distance = np.zeros(n_edges), np.zeros(n_edges)
    load, entrant, settled = (
        np.zeros(n_edges, np.int64),
        np.zeros(n_edges, np.int64),
        np.zeros(n_edges, np.int64),
    )
    for k in range(n_guests):
        for i in range(n_edges):
            distance[i], entrant[i], settled[i] = offers[k, i] + price[i], k, 0
        length, end = np.inf, -1
        while True:
            nearest, at = length, -1
            for i in range(n_edges):
                if distance[i] < nearest and not settled[i]:
                    nearest, at = distance[i], i
            if at < 0:
                break
            settled[at] = 1
            staying = crowding[at, load[at]] - price[at]
            if nearest + staying < length:
                length, end = nearest + staying, at
            if staying <= 0:
                break
            for other in range(k):
                if edges[other] == at:
                    leaving = nearest - offers[other, at] - price[at]
                    for i in range(n_edges):
                        if leaving + offers[other, i] + price[i] < distance[i] and not settled[i]:
                            distance[i], entrant[i] = leaving + offers[other, i] + price[i], other
        total += length - least[k]
        if total >= cutoff or end < 0:
            return np.inf
        for i in range(n_edges):
            price[i] += settled[i] * max(length - distance[i], 0.0) if settled[i] else 0.0
        load[end] += 1
        while entrant[end] != k:
            mover = entrant[end]
            edges[mover], end = end, edges[mover]
        edges[k] = end
    return total
