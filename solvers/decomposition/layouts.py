"""Kernels that find each slot's cheapest layout under given prices, and keep the pool up to date.

With the hub given, that is a covering knapsack: give each edge a level, so that the open edges hold all N
classifiers and the labelled ones the online classifiers. A labelled edge is either *mixed*, or *reserved*
for online classifiers. Loads go first where they are paid best.
"""

from typing import NamedTuple

import numpy as np

from ...instances.arrays import Floats, Ints
from .compiled import exact_kernel
from .pool import (
    IS_HUB,
    IS_LABELLED,
    IS_OPEN,
    IS_SHARED,
    LOAD,
    N_FEATURES,
    ONLINE_ROOM,
    TAKES_OFFLINE,
    Counts,
    Pool,
)
from .problem import CLOSED, LABELLED, OPEN, Problem

_MAX_IDLE = 3  # rounds that a layout may go unused
_NO_HUB = -1
_MIXED, _RESERVED = LABELLED, 3  # an edge's options are its levels, but a labelled edge has two
_MEMO = 1 << 12
_PATIENCE = 200_000  # steps of one search, after which its relaxed bound has to do


class Knapsack(NamedTuple):
    """The knapsack of one slot and hub, and the space to solve it in."""

    fee: Floats  # I x 4, by option
    room: Ints  # I
    option: Ints  # I, the answer
    edges: Ints  # the edges worth a thought, the best paid last
    by_load: Floats  # a bound on what the first e of them charge for m classifiers
    by_online: Floats  # and for m online classifiers
    promise: Floats  # the search's stack: a bound on each option that is still to try,
    tried: Ints  # the option on trial,
    spent: Floats  # the cost so far,
    missing: Ints  # and the classifiers and online classifiers without room
    memo_key: Ints  # a hash table of the states seen, and the least that each was reached for
    memo_cost: Floats
    searches: Ints  # one counter, which keeps the searches' keys apart

    @staticmethod
    def of(problem: Problem) -> "Knapsack":
        _, edges, n = problem.host.shape
        return Knapsack(
            fee=np.zeros((edges, 4)),
            room=np.zeros(edges, dtype=np.int64),
            option=np.zeros(edges, dtype=np.int64),
            edges=np.zeros(edges, dtype=np.int64),
            by_load=np.full((edges + 1, n + 1), np.where(np.arange(n + 1), np.inf, 0)),
            by_online=np.full((edges + 1, n + 1), np.where(np.arange(n + 1), np.inf, 0)),
            promise=np.zeros((edges + 1, 4)),
            tried=np.zeros(edges + 1, dtype=np.int64),
            spent=np.zeros(edges + 1),
            missing=np.zeros((edges + 1, 2), dtype=np.int64),
            memo_key=np.zeros(_MEMO, dtype=np.int64),
            memo_cost=np.zeros(_MEMO),
            searches=np.zeros(1, dtype=np.int64),
        )


@exact_kernel
def price_layouts(
    problem: Problem,
    pool: Pool,
    prices: Floats,
    orders: Ints,
    rates: Floats,
    by_hub: Floats,
    sack: Knapsack,
    start: int,
    stop: int,
) -> None:
    """Fill in a bound on some slots' layouts by hub, exact for the best hub, and pool every new best.

    `orders` sorts each slot's edges by the price of load. `rates` (T x 3) are kept from call to call.
    """
    _, edges, n = problem.host.shape
    for t in range(start, stop):
        price, order, rate = prices[t], orders[t], rates[t]
        best, first = _sift(problem, pool, t, price)
        _set_fees(problem, t, int(_NO_HUB), price, sack.fee, sack.room)
        floor = _relaxed_bound(sack.fee, sack.room, price, n, problem.n_online, rate[0], rate[1])
        is_tuned = False
        for turn in range(edges):
            hub = (first + turn) % edges
            base = problem.hub[t, hub] + price[IS_HUB, hub]
            # A hub takes room and adds delay. At best it saves sending the samples to its own edge.
            by_hub[t, hub] = base + floor - problem.hub_needs_samples * problem.dispatch[t, hub]
            if by_hub[t, hub] >= best:
                continue
            if not _set_fees(problem, t, hub, price, sack.fee, sack.room):
                by_hub[t, hub] = np.inf
                continue
            if not is_tuned:
                _tune(sack.fee, sack.room, price, n, problem.n_online, rate)
                is_tuned = True
            value = _relaxed_bound(sack.fee, sack.room, price, n, problem.n_online, rate[0], rate[1])
            if value < best - base:
                value, count = _tabulate(sack, price, order, n, problem.n_online, rate, value, best - base)
                if value < best - base:
                    exact, is_proved = _search(sack, price, count, n, problem.n_online, rate, best - base)
                    value = exact if is_proved else value
                    if exact < best - base - 1e-9 * rate[2]:
                        _add(problem, pool, t, hub, sack, order)
                        best = base + exact
            by_hub[t, hub] = base + value
        total = 0.0
        for place in range(pool.size[t]):
            total += pool.share[t, place]
        for place in range(pool.size[t]):
            pool.share[t, place] = pool.share[t, place] / total if total else place == pool.size[t] - 1


@exact_kernel
def bound_openings(
    problem: Problem, sack: Knapsack, prices: Floats, rates: Floats, by_hub: Floats, by_level: Floats
) -> None:
    """Lower `by_level[t, i]` to bounds on the slot's layouts that open edge i, and on those that label it."""
    slots, edges, n = problem.host.shape
    fee, room, n_online = sack.fee, sack.room, problem.n_online
    for t in range(slots):
        price, per_load, per_online = prices[t], rates[t, 0], rates[t, 1]
        for hub in range(edges):
            if problem.hub[t, hub] == np.inf or not _set_fees(problem, t, hub, price, fee, room):
                continue
            bound = problem.hub[t, hub] + price[IS_HUB, hub]
            bound += _relaxed_bound(fee, room, price, n, n_online, per_load, per_online)
            for i in range(edges):
                gain = max(0.0, per_load - price[LOAD, i]) * room[i]
                labelled = _labelling(fee, room, i, n_online, per_online) - gain
                opened = min(fee[i, OPEN] - gain, labelled)
                without = bound - min(fee[i, CLOSED], opened)
                by_level[t, i, 0] = min(by_level[t, i, 0], max(by_hub[t, hub], without + opened))
                by_level[t, i, 1] = min(by_level[t, i, 1], max(by_hub[t, hub], without + labelled))


@exact_kernel
def _set_fees(problem: Problem, t: int, hub: int, price: Floats, fee: Floats, room: Ints) -> bool:
    """Fill in each option's fee and each edge's room. False if no layout has this hub."""
    n, n_online = problem.host.shape[2], problem.n_online
    total_room, labelled_room, is_possible = 0, 0, True
    for i in range(len(room)):
        room[i] = min(n, problem.capacity[t, i] - (i == hub))
        lowest, highest = problem.lowest[t, i], problem.highest[t, i] if room[i] else CLOSED
        delay = problem.dispatch[t, i] + (0.0 if hub == _NO_HUB else problem.delay_to[t, hub, i])
        opening = price[IS_OPEN, i] + (0.0 if i == hub and problem.hub_needs_samples else delay)
        opening += price[IS_SHARED, i] * (i == hub)
        labelling = problem.dispatch[t, i] + price[IS_LABELLED, i]
        fee[i, CLOSED] = 0.0 if lowest == CLOSED else np.inf
        fee[i, OPEN] = opening + price[TAKES_OFFLINE, i] if lowest <= OPEN <= highest else np.inf
        for option in (_MIXED, _RESERVED):
            income = price[ONLINE_ROOM, i] * _online_room(room[i], option, n_online)
            income += price[TAKES_OFFLINE, i] * (option == _MIXED)
            fee[i, option] = opening + labelling + income if highest == LABELLED else np.inf
        total_room += room[i] * (highest >= OPEN)
        labelled_room += room[i] * (highest == LABELLED)
        is_possible &= lowest <= highest
    return is_possible and total_room >= n and labelled_room >= n_online


@exact_kernel
def _online_room(room: int, option: int, n_online: int) -> int:
    """An edge that takes both kinds of classifier has one seat fewer for the online ones."""
    return max(0, min(room - (option == _MIXED), n_online)) * (option >= LABELLED)


@exact_kernel
def _labelling(fee: Floats, room: Ints, i: int, n_online: int, per_online: float) -> float:
    """The least fee for edge i to be labelled, when room for online classifiers earns `per_online`."""
    mixed = fee[i, _MIXED] - per_online * _online_room(room[i], _MIXED, n_online)
    return min(mixed, fee[i, _RESERVED] - per_online * _online_room(room[i], _RESERVED, n_online))


@exact_kernel
def _relaxed_bound(
    fee: Floats, room: Ints, price: Floats, n: int, n_online: int, per_load: float, per_online: float
) -> float:
    """The knapsack's Lagrangian bound: pay a rate for room, and let each edge choose its own level."""
    bound = per_load * n + per_online * n_online
    for i in range(len(room)):
        hosting = min(fee[i, OPEN], _labelling(fee, room, i, n_online, per_online))
        bound += min(fee[i, CLOSED], hosting - max(0.0, per_load - price[LOAD, i]) * room[i])
    return bound


@exact_kernel
def _tune(fee: Floats, room: Ints, price: Floats, n: int, n_online: int, rate: Floats) -> None:
    """Compass search for the two rates of the best relaxed bound. `rate[2]` is a typical cost."""
    best, step = _relaxed_bound(fee, room, price, n, n_online, rate[0], rate[1]), rate[2] / 8
    for _ in range(40):
        step /= 2
        for along, across in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)):
            if across and not n_online:
                break
            per_load, per_online = rate[0] + along * step, max(0.0, rate[1] + across * step)
            bound = _relaxed_bound(fee, room, price, n, n_online, per_load, per_online)
            if bound > best + 1e-6 * step:
                best, rate[0], rate[1] = bound, per_load, per_online
                step *= 4
                break
        if step < rate[2] / 200:
            break


@exact_kernel
def _tabulate(
    sack: Knapsack,
    price: Floats,
    order: Ints,
    n: int,
    n_online: int,
    rate: Floats,
    bound: float,
    cutoff: float,
) -> tuple[float, int]:
    """Two better bounds, each exact in one covering row and relaxed in the other.

    Edges that would lift the relaxed `bound` to the cutoff stay out. Returns the new bound, and how many
    edges are in.
    """
    fee, room, by_load, by_online = sack.fee, sack.room, sack.by_load, sack.by_online
    count, left_out = 0, np.inf
    for position in range(len(order) - 1, -1, -1):
        i = order[position]
        gain = max(0.0, rate[0] - price[LOAD, i]) * room[i]
        hosting = min(fee[i, OPEN], _labelling(fee, room, i, n_online, rate[1]))
        with_edge = bound + max(0.0, hosting - gain - fee[i, CLOSED])
        if with_edge >= cutoff:
            left_out = min(left_out, with_edge)
            continue
        sack.edges[count] = i
        count += 1
        _extend(by_load, count, n, fee[i, CLOSED], hosting, price[LOAD, i], room[i])
        unlabelled = min(fee[i, CLOSED], fee[i, OPEN] - gain)
        _extend(by_online, count, n_online, unlabelled, fee[i, _RESERVED] - gain, 0.0, room[i])
        for m in range(n_online + 1):
            rest = by_online[count - 1, m - _online_room(room[i], _MIXED, m)]
            by_online[count, m] = min(by_online[count, m], fee[i, _MIXED] - gain + rest)
    bound = max(by_load[count, n] + rate[1] * n_online, by_online[count, n_online] + rate[0] * n)
    return min(left_out, bound), count


@exact_kernel
def _extend(table: Floats, e: int, most: int, skip: float, take: float, per_unit: float, room: int) -> None:
    """table[e, m] = min(skip + table[e - 1, m], take + per_unit u + table[e - 1, m - u]), u = min(m, room)"""
    for m in range(most + 1):
        used = min(m, room)
        table[e, m] = min(skip + table[e - 1, m], take + per_unit * used + table[e - 1, m - used])


@exact_kernel
def _search(
    sack: Knapsack, price: Floats, count: int, n: int, n_online: int, rate: Floats, cutoff: float
) -> tuple[float, bool]:
    """Search depth first for options that beat the cutoff. Returns the new cutoff, and if it is proved."""
    fee, room, promise, spent, missing = sack.fee, sack.room, sack.promise, sack.spent, sack.missing
    sack.searches[0] += 1
    left, steps, is_new = count, 0, True
    spent[left], missing[left, 0], missing[left, 1] = 0.0, n, n_online
    while left <= count and steps < _PATIENCE:
        i = sack.edges[left - 1]
        load = min(room[i], missing[left, 0])
        choice = CLOSED
        for option in range(4 if n_online else 2):
            if is_new:
                short = missing[left, 0] - load * (option >= OPEN)
                short_online = missing[left, 1] - _online_room(room[i], option, missing[left, 1])
                rest = max(
                    sack.by_load[left - 1, short] + rate[1] * short_online,
                    sack.by_online[left - 1, short_online] + rate[0] * short,
                )
                promise[left, option] = spent[left] + fee[i, option] + rest
                promise[left, option] += price[LOAD, i] * load * (option >= OPEN)
            if promise[left, option] < promise[left, choice]:
                choice = option
        is_new = False
        if promise[left, choice] >= cutoff:
            left += 1
            continue
        promise[left, choice], sack.tried[left] = np.inf, choice
        short = missing[left, 0] - load * (choice >= OPEN)
        short_online = missing[left, 1] - _online_room(room[i], choice, missing[left, 1])
        cost = spent[left] + fee[i, choice] + price[LOAD, i] * load * (choice >= OPEN)
        if left == 1:
            cutoff = cost - 1e-14 * abs(cost)  # or rounding would have every tie explored
            for edge in range(len(room)):
                sack.option[edge] = CLOSED
            for depth in range(count):
                sack.option[sack.edges[depth]] = sack.tried[depth + 1]
            continue
        state = (left * (n + 1) + short) * (n_online + 1) + short_online
        key = sack.searches[0] * len(spent) * (n + 1) * (n_online + 1) + state
        cell = (state * 2654435761 >> 12) & (_MEMO - 1)  # the same in any sack, whatever it did before
        if sack.memo_key[cell] != key or cost < sack.memo_cost[cell]:
            sack.memo_key[cell], sack.memo_cost[cell] = key, cost
            left, steps, is_new = left - 1, steps + 1, True
            spent[left], missing[left, 0], missing[left, 1] = cost, short, short_online
    return cutoff, left > count


@exact_kernel
def _add(problem: Problem, pool: Pool, t: int, hub: int, sack: Knapsack, order: Ints) -> None:
    """Pool the knapsack's answer. In a full pool it takes the last place."""
    place = min(pool.size[t], pool.cost.shape[1] - 1)
    features, missing = pool.features[t, place], problem.host.shape[2]
    for i in order:
        features[IS_OPEN, i], features[IS_LABELLED, i] = sack.option[i] >= OPEN, sack.option[i] >= LABELLED
        features[TAKES_OFFLINE, i] = OPEN <= sack.option[i] <= _MIXED
        features[IS_HUB, i], features[IS_SHARED, i] = i == hub, i == hub and sack.option[i] >= OPEN
        load = min(sack.room[i], missing) if sack.option[i] >= OPEN else 0
        features[LOAD, i], missing = load, missing - load
        features[ONLINE_ROOM, i] = _online_room(sack.room[i], sack.option[i], problem.n_online)
    pool.cost[t, place], pool.idle[t, place] = _own_cost(problem, t, features)[0], 0
    pool.size[t] = place + 1


@exact_kernel
def _own_cost(problem: Problem, t: int, features: Counts) -> tuple[float, int]:
    """A layout's cost without prices, infinite if it is ruled out; and its hub."""
    hub = 0
    while not features[IS_HUB, hub]:
        hub += 1
    cost = problem.hub[t, hub]
    for i in range(features.shape[1]):
        if (
            not problem.lowest[t, i]
            <= features[IS_OPEN, i] + features[IS_LABELLED, i]
            <= problem.highest[t, i]
        ):
            return np.inf, hub
        if i != hub or not problem.hub_needs_samples:
            cost += features[IS_OPEN, i] * (problem.delay_to[t, hub, i] + problem.dispatch[t, i])
        cost += features[IS_LABELLED, i] * problem.dispatch[t, i]
    return cost, hub


@exact_kernel
def _sift(problem: Problem, pool: Pool, t: int, price: Floats) -> tuple[float, int]:
    """Drop layouts that are ruled out or long unused. Returns the cheapest one's priced cost, and its hub."""
    features, best, best_hub, kept = pool.features, np.inf, 0, 0
    for place in range(pool.size[t]):
        share, pool.share[t, place] = pool.share[t, place], 0.0
        idle = 0 if share > 0 else pool.idle[t, place] + 1
        value, hub = _own_cost(problem, t, features[t, place])
        if value == np.inf or idle > _MAX_IDLE:
            continue
        pool.cost[t, kept], pool.share[t, kept], pool.idle[t, kept] = value, share, idle
        for kind in range(N_FEATURES):
            for i in range(price.shape[1]):
                features[t, kept, kind, i] = features[t, place, kind, i]
                value += features[t, place, kind, i] * price[kind, i]
        kept += 1
        if value < best:
            best, best_hub = value, hub
    pool.size[t] = kept
    return best, best_hub
