"""The optimum by trying everything. It reads the raw fields, and shares no code with the package."""

from itertools import product

import numpy as np


def running_cost(instance, slot, classifiers, hub):
    """One slot's cost without start-ups, term by term as the objectives of (1) and (5) have it."""
    delay = instance.delay[slot] if instance.delay.ndim == 3 else instance.delay
    to_edge = instance.arrivals[slot] @ delay
    hosts = set(classifiers)
    if instance.setting == "homogeneous":
        sampled, labelled = hosts | {hub}, set()
    else:
        sampled, labelled = hosts, set(classifiers[len(classifiers) // 3 :])
    return (
        sum(instance.classifier_cost[slot, k, edge] for k, edge in enumerate(classifiers))
        + instance.hub_cost[slot, hub]
        + sum(to_edge[edge] for edge in sampled)
        + sum(to_edge[edge] for edge in labelled)
        + sum(delay[edge, hub] for edge in hosts)
        + 2 * to_edge[hub]
    )


def feasible_states(instance, slot):
    """Every tuple of the classifiers' edges and then the hub's that fits the slot's capacities."""
    _, n_classifiers, n_edges = instance.classifier_cost.shape
    return [
        state
        for state in product(range(n_edges), repeat=n_classifiers + 1)
        if all(state.count(edge) <= instance.capacity[slot, edge] for edge in set(state))
    ]


def brute_force(instance, previous=None):
    """The least total cost, by dynamic programming over all states. `previous` is a state, as above."""
    startup = np.vstack([instance.classifier_startup, instance.hub_startup])
    before, best = np.array([previous or [-1] * len(startup)]), np.zeros(1)
    for slot in range(len(instance.capacity)):
        states = feasible_states(instance, slot)
        running = np.array([running_cost(instance, slot, state[:-1], state[-1]) for state in states])
        now = np.array(states)
        moving = sum(costs[now[:, k]] * (before[:, k, None] != now[:, k]) for k, costs in enumerate(startup))
        before, best = now, (best[:, None] + moving).min(axis=0) + running
    return float(best.min())
