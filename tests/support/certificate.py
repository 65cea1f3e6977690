"""A root bound from its prices, as docs/method.md writes it. It shares no code with the solver."""

import numpy as np


def certified_bound(instance, prices):
    signed = (prices.link, prices.load, prices.online_load, prices.hub_move, prices.rebate)
    assert all((array >= 0).all() for array in (*signed, prices.seat_link[:, 1:]))
    assert (prices.hub_move <= instance.hub_startup).all()
    assert not prices.hub_move[0].any() and not prices.rebate[0].any()
    slots, n, _ = instance.classifier_cost.shape
    # The seats' rows hold only if every classifier has a seat.
    if prices.seat_link.shape[1] < min(n, instance.capacity.max()):
        assert not (prices.seat_link.any() or prices.seating.any() or prices.rebate.any())
    is_online = np.arange(n) >= (n // 3 if instance.setting == "heterogeneous" else n)
    layouts = sum(cheapest_layout(instance, prices, is_online, slot) for slot in range(slots))
    return paths(instance, prices, is_online) + seats(instance, prices) + layouts


def paths(instance, prices, is_online):
    weight = instance.classifier_cost + prices.link + (prices.load + prices.seating)[:, None]
    weight += prices.online_load[:, None] * is_online[:, None]
    weight = np.where(instance.capacity[:, None] > 0, weight, np.inf)
    best = weight[0] + instance.classifier_startup
    for slot in range(1, len(weight)):
        moving = best.min(axis=1, keepdims=True) + instance.classifier_startup - prices.rebate[slot]
        best = weight[slot] + np.minimum(best, moving)
    return best.min(axis=1).sum()


def seats(instance, prices):
    empty = taken = np.zeros(prices.seat_link.shape[1:])
    for slot, capacity in enumerate(instance.capacity):
        exists = np.arange(len(empty))[:, None] < capacity
        fee = np.where(exists, prices.seat_link[slot] - prices.seating[slot], np.inf)
        empty, taken = np.minimum(empty, taken), fee + np.minimum(taken, empty + prices.rebate[slot])
    return np.minimum(empty, taken).sum()


def cheapest_layout(instance, prices, is_online, slot):
    """Dynamic programming over the edges: best[hub, load so far, room for online classifiers so far]."""
    n, n_online, edges = len(is_online), is_online.sum(), instance.hub_cost.shape[1]
    delay = instance.delay[slot] if instance.delay.ndim == 3 else instance.delay
    dispatch = instance.arrivals[slot] @ delay
    hub_move = np.vstack([prices.hub_move, np.zeros(edges)])
    offline_income = prices.link[slot, ~is_online].sum(axis=0)
    online_income = prices.link[slot, is_online].sum(axis=0)

    best = np.full((edges, n + 1, n_online + 1), np.inf)
    best[:, 0, 0] = instance.hub_cost[slot] + hub_move[slot] - hub_move[slot + 1]
    best[:, 0, 0] += (2 if n_online else 3) * dispatch + (instance.hub_startup if slot == 0 else 0)
    best[instance.capacity[slot] == 0] = np.inf
    for i in range(edges):
        after = best.copy()
        for is_hub in (False, True):
            hubs, room = (np.arange(edges) == i) == is_hub, min(instance.capacity[slot, i] - is_hub, n)
            if room <= 0:
                continue
            fee = delay[i, hubs] + (0 if is_hub and not n_online else dispatch[i])
            start = best[hubs] + (fee - prices.seat_link[slot, :room, i].sum())[:, None, None]
            opened = start - offline_income[i]
            for takes_offline in (False, True) if n_online else ():
                online_room = min(room - takes_offline, n_online)
                income = online_income[i] + takes_offline * offline_income[i]
                labelled = start + dispatch[i] - income - prices.online_load[slot, i] * online_room
                for so_far in range(n_online + 1):
                    now = min(so_far + online_room, n_online)
                    opened[..., now] = np.minimum(opened[..., now], labelled[..., so_far])
            for load in range(room + 1):
                loaded = opened[:, : n + 1 - load] - prices.load[slot, i] * load
                after[hubs, load:] = np.minimum(after[hubs, load:], loaded)
        best = after
    return best[:, n, n_online].min()
