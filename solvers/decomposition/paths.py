"""Kernels for the classifiers' shortest paths through (slot, edge). All large arrays are T x I x N."""

import numpy as np

from ...instances.arrays import Floats
from .compiled import exact_kernel
from .point import Point
from .pool import IS_HUB, IS_LABELLED, IS_OPEN, LOAD, ONLINE_ROOM, Singles
from .problem import Problem


@exact_kernel
def apply_prices(problem: Problem, point: Point, stayers: Singles, weight: Floats, prices: Floats) -> None:
    """Fill in what the classifiers pay under a point's prices, and the same sums as the layouts' income."""
    host, link, load, toll, hub_move = problem.host, point.link, point.load, point.toll, point.hub_move
    slots, edges, n = host.shape
    first_online = n - problem.n_online
    for t in range(slots):
        for i in range(edges):
            per_load, per_online = np.float64(load[t, 0, i]), np.float64(load[t, 1, i])
            offline = (
                np.float64(toll[t, i]) * stayers[t, 1, i] + np.float64(toll[t + 1, i]) * stayers[t + 1, 0, i]
            )
            online = 0.0
            for k in range(first_online):
                weight[t, i, k] = host[t, i, k] + link[t, i, k] + per_load
                offline += link[t, i, k]
            for k in range(first_online, n):
                weight[t, i, k] = host[t, i, k] + link[t, i, k] + per_load + per_online
                online += link[t, i, k]
            prices[t, IS_OPEN, i], prices[t, IS_LABELLED, i] = -offline, -online
            prices[t, LOAD, i], prices[t, ONLINE_ROOM, i] = -per_load, -per_online
            limit = problem.hub_startup[i]
            prices[t, IS_HUB, i] = min(limit, hub_move[t, i]) - min(limit, hub_move[t + 1, i])


@exact_kernel
def costs_to_go(weight: Floats, startup: Floats, toll: Singles, after: Floats) -> None:
    """Fill in the least that classifier k pays after slot t, if it is on edge i in slot t.

    With onward = weight[t] + after[t]:
    after[t - 1, i] = min(toll[t, i] + onward[i], min_j (startup[j] + onward[j]))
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
                moving[k] = min(moving[k], startup[i, k] + weight[t, i, k] + after[t, i, k])
        for i in range(edges):
            for k in range(n):
                after[t - 1, i, k] = min(toll[t, i] + weight[t, i, k] + after[t, i, k], moving[k])


@exact_kernel
def costs_so_far(weight: Floats, startup: Floats, toll: Singles, through: Floats) -> None:
    """Fill in the least that classifier k pays up to and in slot t, if it is on edge i then.

    through[t, i] = weight[t, i] + min(toll[t, i] + through[t - 1, i], startup[i] + min_j through[t - 1, j])
    """
    slots, edges, n = weight.shape
    before, least = np.empty(n), np.empty(n)
    for t in range(slots):
        for k in range(n):
            before[k], least[k] = least[k], np.inf
        for i in range(edges):
            for k in range(n):
                arriving = min(toll[t, i] + through[t - 1, i, k], startup[i, k] + before[k]) if t else 0.0
                through[t, i, k] = weight[t, i, k] + arriving
                least[k] = min(least[k], through[t, i, k])
