"""From a fractional solution to a plan, and from two plans to a better one."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...instances.arrays import Floats, Ints
from .paths import costs_to_go
from .pool import IS_HUB, IS_LABELLED, IS_OPEN, LOAD, Singles
from .problem import Problem
from .relaxation import Relaxation

_CANDIDATES = 4  # layouts a slot


def round_plan(relaxation: Relaxation) -> Ints:
    """Choose a layout for each slot, then seat the classifiers slot by slot with an eye on their futures."""
    problem, point = relaxation.problem, relaxation.point
    slots, edges, n = problem.host.shape
    layouts = _choose_layouts(relaxation)
    room = _rooms(problem, layouts, point.x.sum(axis=2))

    # A choice that the search has ruled out is a last resort. The x break ties.
    dear = 1e6 * relaxation.unit
    weight = relaxation.value.weight - relaxation.offset - 0.05 * relaxation.unit * point.x
    weight[weight == np.inf] = dear + np.max(weight, where=weight < np.inf, initial=0)
    weight[room == 0] = weight[:, :, problem.first_online :][layouts[:, IS_LABELLED] == 0] = np.inf
    after = np.empty_like(weight)
    costs_to_go(weight, problem.host_startup, point.rebate, after)
    weight += after

    plan, each = np.empty((slots, n + 1), dtype=np.int64), np.arange(n)
    plan[:, -1] = layouts[:, IS_HUB].argmax(axis=1)
    for t in range(slots):
        cost = weight[t]
        if t:
            cost, before = cost + problem.host_startup, plan[t - 1, :-1]
            cost[before, each] = weight[t, before, each]
        choice = cost.argmin(axis=0)
        if (np.bincount(choice, minlength=edges) > room[t]).any():
            seats = np.repeat(np.arange(edges), room[t])
            choice = seats[linear_sum_assignment(cost[seats].T)[1]]
        plan[t, :-1] = choice
    return plan


def splice(problem: Problem, *plans: Ints) -> Ints:
    """The cheapest plan that takes each slot from one of `plans`."""
    options = np.stack(plans, axis=1)
    own = np.stack([problem.running_costs(plan) for plan in plans], axis=1)
    switch = problem.moving_costs(options[:-1, :, None], options[1:, None])
    return options[np.arange(len(options)), _cheapest_sequence(own, switch)]


def _choose_layouts(relaxation: Relaxation) -> Singles:
    """Layouts with large shares, which follow each other with few start-ups."""
    problem, pool = relaxation.problem, relaxation.pool
    slots = np.arange(len(pool.size))[:, None]
    places = np.argsort(-pool.share, axis=1, kind="stable")[:, :_CANDIDATES]
    features, share = pool.features[slots, places].astype(np.float32), pool.share[slots, places]
    hubs, load = features[:, :, IS_HUB].argmax(axis=2), features[:, :, LOAD]
    room = features[:, :, IS_OPEN] * (problem.capacity[:, None] - features[:, :, IS_HUB])
    leaving = np.maximum(load[:-1, :, None] - room[1:, None], 0).sum(axis=3)
    arriving = np.maximum(load[1:, None] - room[:-1, :, None], 0).sum(axis=3)
    switch = (leaving + arriving) / 2 + (hubs[1:, None] != hubs[:-1, :, None])
    return features[slots[:, 0], _cheapest_sequence(np.where(share > 0, -share, np.inf), switch)]


def _rooms(problem: Problem, layouts: Singles, load: Singles) -> Ints:
    """How many classifiers each edge may take: its fractional load rounded up, where that seats them all."""
    n = problem.host.shape[2]
    room = np.minimum(layouts[:, IS_OPEN] * (problem.capacity - layouts[:, IS_HUB]), n).astype(np.int64)
    rounded = np.clip(np.ceil(load - 0.1).astype(np.int64), 0, room)
    is_enough = (rounded.sum(axis=1) >= n) & ((rounded * layouts[:, IS_LABELLED]).sum(1) >= problem.n_online)
    is_faithful = ((rounded > 0) == (room > 0)).all(axis=1) & (room < n).all(axis=1)
    return np.where((is_enough & is_faithful)[:, None], rounded, room)


def _cheapest_sequence(own: Floats, switch: Floats) -> list[int]:
    """Viterbi: an option for each slot, at `own[t, a]`, plus `switch[t, a, b]` for b to follow a."""
    best, origins = own[0], []
    for step, cost in zip(switch, own[1:], strict=True):
        total = best[:, None] + step
        origins.append(total.argmin(axis=0))
        best = total.min(axis=0) + cost
    sequence = [int(best.argmin())]
    for origin in reversed(origins):
        sequence.append(origin[sequence[-1]])
    return sequence[::-1]
