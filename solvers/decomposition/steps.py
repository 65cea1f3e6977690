"""Kernels that look for good prices: primal-dual hybrid gradient steps on the linear relaxation.

Each step moves the primal variables against their reduced costs, doubles that move into a *guess*, and
raises each price by its rate times the guess's violation of its row. All of it is in single precision:
the bound is worked out apart, exactly, and holds for any prices.
"""

from typing import NamedTuple

import numpy as np

from ...instances.arrays import Floats, Ints
from .compiled import fast_kernel
from .point import Point
from .pool import IS_HUB, IS_LABELLED, IS_OPEN, LOAD, N_FEATURES, ONLINE_ROOM, Pool, Singles

_OVERSHOOT = 1.6  # any factor under 2 converges


class Stepper(NamedTuple):
    """The problem in single precision, and the rate at which each kind of price moves."""

    host: Singles  # T x I x N, less each classifier's least cost in the slot
    is_live: Ints  # T x I, not zero where an edge may host
    startup: Singles  # I x N
    hub_startup: Singles  # I
    is_online: Singles  # N
    stayers: Singles  # (T + 1) x 2 x I
    load_rate: Singles  # T x 2 x I
    toll_rate: Singles  # (T + 1) x I
    stiffness: Singles  # T x 5 x I, the cost of moving the layouts' mixture: it keeps the steps stable
    assign_rate: np.float32
    link_rate: np.float32
    move_rate: np.float32
    hub_rate: np.float32
    x_rate: np.float32
    steps: int  # in a round


@fast_kernel
def iterate(stepper: Stepper, point: Point, pool: Pool, prices: Floats) -> None:
    """Take a round of steps from `point`, whose prices on the layouts are `prices`."""
    slots, places, _, edges = pool.features.shape
    features = pool.features.reshape(slots, places, N_FEATURES * edges)
    price, supply = np.empty(prices.shape, np.float32), np.empty(prices.shape, np.float32)
    flat_price, flat_supply = (
        price.reshape(slots, N_FEATURES * edges),
        supply.reshape(slots, N_FEATURES * edges),
    )
    for t in range(slots):
        for kind in range(N_FEATURES):
            for i in range(edges):
                price[t, kind, i] = prices[t, kind, i]
    gram = _gram(features, stepper.stiffness.reshape(slots, N_FEATURES * edges), pool.size)
    anchor = pool.share.copy()
    for step in range(stepper.steps):
        overshoot = np.float32(
            _OVERSHOOT if step < stepper.steps - 1 else 1
        )  # a plain step ends within the bounds
        _step_layouts(pool, features, gram, anchor, flat_price, flat_supply, overshoot)
        _step_classifiers(stepper, point, supply, price, overshoot)
        _step_boundaries(stepper, point, supply, price, overshoot)


@fast_kernel
def _gram(features: Singles, stiffness: Singles, sizes: Ints) -> Singles:
    """Inner products of each slot's layouts, measured from its first one to keep the digits."""
    slots, places, width = features.shape
    gram = np.empty((slots, places, places), np.float32)
    for t in range(slots):
        for a in range(sizes[t]):
            for b in range(a + 1):
                total = np.float32(0)
                for f in range(width):
                    origin = features[t, 0, f]
                    total += stiffness[t, f] * (features[t, a, f] - origin) * (features[t, b, f] - origin)
                gram[t, a, b] = gram[t, b, a] = total
    return gram


@fast_kernel
def _step_layouts(
    pool: Pool,
    features: Singles,
    gram: Singles,
    anchor: Floats,
    price: Singles,
    supply: Singles,
    overshoot: np.float32,
) -> None:
    """Minimise priced cost + stiffness x (distance from the anchor)^2 / 2, by moving share between pairs."""
    slots, places, width = features.shape
    cost, share, sizes, gradient = pool.cost, pool.share, pool.size, np.empty(places)
    for t in range(slots):
        size = sizes[t]
        for a in range(size if size > 1 else 0):
            priced = np.float32(0)
            for f in range(width):
                priced += features[t, a, f] * price[t, f]
            slope = cost[t, a] + priced
            for b in range(size):
                slope += gram[t, a, b] * (share[t, b] - anchor[t, b])
            gradient[a] = slope
        for _ in range(min(size - 1, 6) * 2):
            up, down = 0, -1
            for a in range(size):
                if gradient[a] < gradient[up]:
                    up = a
                if share[t, a] > 0 and (down < 0 or gradient[a] > gradient[down]):
                    down = a
            slope = gradient[down] - gradient[up]
            curvature = gram[t, up, up] + gram[t, down, down] - 2 * gram[t, up, down]
            if slope <= 1e-6 * abs(curvature):
                break
            shift = share[t, down] if slope >= curvature * share[t, down] else slope / curvature
            share[t, up] += shift
            share[t, down] -= shift
            for a in range(size):
                gradient[a] += shift * (gram[t, up, a] - gram[t, down, a])
        for f in range(width):
            supply[t, f] = 0
        for a in range(size):
            guess = np.float32(2 * share[t, a] - anchor[t, a])
            anchor[t, a] += overshoot * (share[t, a] - anchor[t, a])
            if abs(guess) > 1e-7:
                for f in range(width):
                    supply[t, f] += guess * features[t, a, f]


@fast_kernel
def _step_classifiers(
    stepper: Stepper, point: Point, supply: Singles, price: Singles, overshoot: np.float32
) -> None:
    """Move x, and the price of every row that holds an x. One pass does it all: this is the hot loop."""
    x, assign, link, load, move, _, toll = point
    host, is_live, startup, _, is_online, stayers, load_rate, toll_rate = stepper[:8]
    link_rate, x_rate, per_move = stepper.link_rate, stepper.x_rate, np.float32(1) / stepper.move_rate
    slots, edges, n = host.shape
    zero, one = np.float32(0), np.float32(1)
    before, placed = np.zeros((edges, n), np.float32), np.zeros(n, np.float32)
    for t in range(slots):
        move_rate = stepper.move_rate if t else zero
        for i in range(edges):
            if not is_live[t, i]:
                for k in range(n if is_live[t - 1, i] else 0):
                    before[i, k] = zero
                continue
            per_load, per_online, per_stay = load[t, 0, i], load[t, 1, i], toll[t, i]
            opened = supply[t, IS_OPEN, i]
            unlabelled = opened - supply[t, IS_LABELLED, i]
            used = used_online = links = links_online = stayed = zero
            for k in range(n):
                slope = host[t, i, k] + link[t, i, k] + per_load + per_online * is_online[k] - assign[t, k]
                slope += move[t, i, k] - move[t + 1, i, k] + min(per_stay, startup[i, k])
                change = min(one, max(zero, x[t, i, k] - x_rate * slope)) - x[t, i, k]
                guess = x[t, i, k] + change + change
                x[t, i, k] += overshoot * change
                placed[k] += guess
                used += guess
                used_online += guess * is_online[k]

                excess = guess - opened + unlabelled * is_online[k]
                linked = link[t, i, k] + overshoot * max(-link[t, i, k], link_rate * excess)
                link[t, i, k] = linked
                links += linked
                links_online += linked * is_online[k]

                wanted, limit = move[t, i, k] + move_rate * (guess - before[i, k]), startup[i, k] - per_stay
                move[t, i, k] += overshoot * (max(zero, min(wanted, limit)) - move[t, i, k])
                started = min(max(zero, guess), max(zero, wanted - limit) * per_move)
                stayed += guess - started
                before[i, k] = guess
            price[t, IS_OPEN, i], price[t, IS_LABELLED, i] = links_online - links, -links_online
            used, used_online = used - supply[t, LOAD, i], used_online - supply[t, ONLINE_ROOM, i]
            load[t, 0, i] += overshoot * max(-per_load, load_rate[t, 0, i] * used)
            load[t, 1, i] += overshoot * max(-per_online, load_rate[t, 1, i] * used_online)
            stayed -= stayers[t, 0, i] * supply[t - 1, IS_OPEN, i] + stayers[t, 1, i] * opened
            toll[t, i] += overshoot * max(-per_stay, toll_rate[t, i] * stayed)
        for k in range(n):
            assign[t, k] += overshoot * stepper.assign_rate * (one - placed[k])
            placed[k] = zero


@fast_kernel
def _step_boundaries(
    stepper: Stepper, point: Point, supply: Singles, price: Singles, overshoot: np.float32
) -> None:
    """Move the prices of the hub's start-ups, and complete the layouts' prices."""
    hub_move, toll, load, stayers = point.hub_move, point.toll, point.load, stepper.stayers
    slots, _, edges = supply.shape
    for t in range(1, slots):
        for i in range(edges):
            rise = stepper.hub_rate * (supply[t, IS_HUB, i] - supply[t - 1, IS_HUB, i])
            hub_move[t, i] += overshoot * min(
                stepper.hub_startup[i] - hub_move[t, i], max(-hub_move[t, i], rise)
            )
    for t in range(slots):
        for i in range(edges):
            price[t, IS_OPEN, i] -= toll[t, i] * stayers[t, 1, i] + toll[t + 1, i] * stayers[t + 1, 0, i]
            price[t, IS_HUB, i] = hub_move[t, i] - hub_move[t + 1, i]
            price[t, LOAD, i], price[t, ONLINE_ROOM, i] = -load[t, 0, i], -load[t, 1, i]
