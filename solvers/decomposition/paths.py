"""Kernels for the classifiers' shortest paths through (slot, edge), in T x I x N arrays, and the seats'."""

import numpy as np

from ...instances.arrays import Floats
from .compiled import exact_kernel
from .point import Point
from .pool import IS_HUB, IS_LABELLED, IS_OPEN, IS_SHARED, LOAD, ONLINE_ROOM, TAKES_OFFLINE, Singles
from .problem import CLOSED, Problem


@exact_kernel
def apply_prices(problem: Problem, point: Point, weight: Floats, prices: Floats) -> None:
    """Fill in what the classifiers pay under a point's prices, and the same sums as the layouts' income."""
    host, link, load, hub_move = problem.host, point.link, point.load, point.hub_move
    seating, seat_link = point.seating, point.seat_link
    slots, edges, n = host.shape
    first_online = n - problem.n_online
    for t in range(slots):
        for i in range(edges):
            per_load, per_online = np.float64(load[t, 0, i]), np.float64(load[t, 1, i])
            offline = online = seats = last_seat = 0.0
            for k in range(first_online):
                weight[t, i, k] = host[t, i, k] + link[t, i, k] + per_load + seating[t, i]
                offline += link[t, i, k]
            for k in range(first_online, n):
                weight[t, i, k] = host[t, i, k] + link[t, i, k] + per_load + seating[t, i] + per_online
                online += link[t, i, k]
            for s in range(min(problem.capacity[t, i], seat_link.shape[1])):
                seats += seat_link[t, s, i]
                last_seat = seat_link[t, s, i] * (s + 1 == problem.capacity[t, i])
            prices[t, TAKES_OFFLINE, i], prices[t, IS_LABELLED, i] = -offline, -online
            prices[t, IS_OPEN, i], prices[t, IS_SHARED, i] = -seats, last_seat
            prices[t, LOAD, i], prices[t, ONLINE_ROOM, i] = -per_load, -per_online
            limit = problem.hub_startup[i]
            prices[t, IS_HUB, i] = min(limit, hub_move[t, i]) - min(limit, hub_move[t + 1, i])


@exact_kernel
def price_seats(problem: Problem, point: Point, extra: Floats) -> float:
    """What the seats pay in all, each taken in the slots that suit it best.

    Fills in how much more a seat pays up to slot t if it is taken then, and not empty.
    """
    slots, seats, edges = extra.shape
    total = 0.0
    for t in range(slots):
        for s in range(seats):
            for i in range(edges):
                entering = min(max(extra[t - 1, s, i], 0.0), point.rebate[t, i]) if t else 0.0
                fee = problem.seat[t, s, i] + point.seat_link[t, s, i] - point.seating[t, i]
                exists = s < problem.capacity[t, i] and problem.highest[t, i] > CLOSED
                extra[t, s, i] = entering + fee if exists else np.inf
                total += min(extra[t, s, i], 0.0)
    return total


@exact_kernel
def costs_to_go(weight: Floats, startup: Floats, rebate: Singles, after: Floats) -> None:
    """Fill in the least that classifier k pays after slot t, if it is on edge i in slot t.

    With onward = weight[t] + after[t]:
    after[t - 1, i] = min(onward[i], min_j (startup[j] - rebate[t, j] + onward[j]))
    """
    slots, edges, n = weight.shape
    moving = np.empty(n)
    for i in range(edges):
        for k in range(n):
            after[slots - 1, i, k] = 0.0
    for t in range(slots - 1, 0, -1):
        for k in range(n):
            moving[k] = np.inf
        for i in range(edges):
            for k in range(n):
                moving[k] = min(moving[k], startup[i, k] - rebate[t, i] + weight[t, i, k] + after[t, i, k])
        for i in range(edges):
            for k in range(n):
                after[t - 1, i, k] = min(weight[t, i, k] + after[t, i, k], moving[k])


@exact_kernel
def costs_so_far(weight: Floats, startup: Floats, rebate: Singles, through: Floats) -> None:
    """Fill in the least that classifier k pays up to and in slot t, if it is on edge i then.

    through[t, i] = weight[t, i] + min(through[t - 1, i], startup[i] - rebate[t, i] + min through[t - 1])
    """
    slots, edges, n = weight.shape
    before, least = np.empty(n), np.empty(n)
    for t in range(slots):
        for k in range(n):
            before[k], least[k] = least[k], np.inf
        for i in range(edges):
            for k in range(n):
                arriving = min(through[t - 1, i, k], startup[i, k] - rebate[t, i] + before[k]) if t else 0.0
                through[t, i, k] = weight[t, i, k] + arriving
                least[k] = min(least[k], through[t, i, k])


def costs_through(weight: Floats, startup: Floats, rebate: Singles) -> Floats:
    """The cheapest whole path of classifier k that is on edge i in slot t."""
    before, after = np.empty(weight.shape), np.empty(weight.shape)
    costs_so_far(weight, startup, rebate, before)
    costs_to_go(weight, startup, rebate, after)
    return before + after
