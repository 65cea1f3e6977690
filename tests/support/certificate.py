"""A root bound from its prices, as docs/method.md writes it. It shares no code with the solver."""

import numpy as np


def certified_bound(instance, prices):
    for array in (prices.link, prices.load, prices.online_load, prices.hub_move, prices.toll):
        assert (array >= 0).all()
    assert (prices.hub_move <= instance.hub_startup).all()
    assert not prices.hub_move[0].any() and not prices.toll[0].any()
    slots, n, _ = instance.classifier_cost.shape
    is_online = np.arange(n) >= (n // 3 if instance.setting == "heterogeneous" else n)
    return paths(instance, prices, is_online) + sum(
        cheapest_layout(instance, prices, is_online, slot) for slot in range(slots)
    )


def paths(instance, prices, is_online):
    weight = instance.classifier_cost + prices.link + prices.load[:, None]
    weight += prices.online_load[:, None] * is_online[:, None]
    weight = np.where(instance.capacity[:, None] > 0, weight, np.inf)
    best = weight[0] + instance.classifier_startup
    for slot in range(1, len(weight)):
        moving = best.min(axis=1, keepdims=True) + instance.classifier_startup
        best = weight[slot] + np.minimum(best + prices.toll[slot], moving)
    return best.min(axis=1).sum()


def cheapest_layout(instance, prices, is_online, slot):
    """Dynamic programming over the edges: best[hub, load so far, room for online classifiers so far]."""
    n, n_online, edges = len(is_online), is_online.sum(), instance.hub_cost.shape[1]
    delay = instance.delay[slot] if instance.delay.ndim == 3 else instance.delay
    dispatch = instance.arrivals[slot] @ delay
    hub_move, toll = (np.vstack([array, np.zeros(edges)]) for array in (prices.hub_move, prices.toll))
    sizes = np.minimum(instance.capacity, n)
    income = prices.link[slot, ~is_online].sum(axis=0)
    for other, boundary in ((slot - 1, slot), (slot + 1, slot + 1)):
        if 0 <= other < len(sizes):
            income += toll[boundary] * sizes[other] * (sizes[other] < sizes[slot])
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
            fee = delay[i, hubs] + (0 if is_hub and not n_online else dispatch[i]) - income[i]
            opened = best[hubs] + fee[:, None, None]
            online_room = min(room, n_online)
            if n_online:
                labelled = opened + dispatch[i] - online_income[i] - prices.online_load[slot, i] * online_room
                opened[..., -1] = np.minimum(opened[..., -1], labelled[..., -1 - online_room :].min(axis=2))
                opened[..., online_room:] = np.minimum(
                    opened[..., online_room:], labelled[..., :-online_room]
                )
            for load in range(room + 1):
                loaded = opened[:, : n + 1 - load] - prices.load[slot, i] * load
                after[hubs, load:] = np.minimum(after[hubs, load:], loaded)
        best = after
    return best[:, n, n_online].min()
