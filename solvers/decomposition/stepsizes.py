"""How fast each kind of price moves. The factors were tuned on the benchmark; any positive ones are valid."""

import numpy as np

from ...instances.arrays import Floats
from .point import stayers
from .pool import IS_HUB, IS_LABELLED, IS_OPEN, LOAD, N_FEATURES, ONLINE_ROOM
from .problem import Problem
from .steps import Stepper


def typical_cost(problem: Problem) -> float:
    """What a classifier's middling edge costs over its best, and a little of an edge's opening."""
    slots = len(problem.host)
    host = problem.host[slots // 2 :: max(1, slots // 8)]
    spread = host - host.min(axis=1, keepdims=True)
    for costs in (spread, problem.host_startup, problem.dispatch, problem.delay_to[0]):
        if typical := _middle(costs):
            return typical + 0.02 * _middle(problem.dispatch)
    return 1.0


def stepper_for(problem: Problem, unit: float) -> Stepper:
    """Rates in proportion to the costs, and primal steps just short enough for them."""
    slots, edges, n = problem.host.shape
    n_online = problem.n_online
    startup = min(_middle(problem.host_startup), 1e3 * unit) * (slots > 1) + 0.003 * unit
    assign, load, move, hub = 0.35 * unit, 0.35 * unit, 0.3 * startup, 0.2 * startup
    # Many edges, or room to spare, leave far more layouts to find: look for them after fewer steps.
    # The counts are odd because an overshoot swings back, and an even round would show only one side of it.
    is_roomy = np.mean(problem.capacity >= n) > 0.9
    link_factor, steps = (0.2, 5) if is_roomy else (0.075, 9) if edges > 60 else (0.025, 19)
    link = link_factor * unit

    limits = stayers(problem)
    toll_rate = 0.1 * move / n * limits.any(axis=1)
    tolled = limits**2 * toll_rate[:, None]
    # Room for exactly N binds only under the hub. In facility location that is not worth slower steps.
    load_rate = load / n * (problem.capacity <= n - (is_roomy and slots == 1 and n > 10))
    online_rate = load / max(1, 2 * n_online) * (problem.capacity <= n_online)
    stiffness = np.empty((slots, N_FEATURES, edges), dtype=np.float32)
    stiffness[:, IS_OPEN] = 2 * ((n - n_online) * link + tolled[:-1, 1] + tolled[1:, 0])
    stiffness[:, IS_LABELLED] = 2 * n_online * link
    stiffness[:, IS_HUB] = 4 * hub
    stiffness[:, LOAD], stiffness[:, ONLINE_ROOM] = 2 * load_rate, 2 * online_rate
    return Stepper(
        host=np.empty(problem.host.shape, dtype=np.float32),
        is_live=problem.highest,
        startup=problem.host_startup.astype(np.float32),
        hub_startup=problem.hub_startup.astype(np.float32),
        is_online=(np.arange(n) >= problem.first_online).astype(np.float32),
        stayers=limits,
        load_rate=np.stack([load_rate, online_rate], axis=1).astype(np.float32),
        toll_rate=toll_rate.astype(np.float32),
        stiffness=stiffness,
        assign_rate=np.float32(assign / min(edges, 8)),
        link_rate=np.float32(link),
        move_rate=np.float32(move),
        hub_rate=np.float32(hub),
        x_rate=np.float32(1 / (assign + 2 * link + (3 if n_online else 2) * load + 4 * move)),
        steps=steps,
    )


def _middle(costs: Floats) -> float:
    """The lower median of the positive entries, without those so large that they forbid; 0 if none."""
    positive = np.sort(costs[(costs > 0) & (costs < np.inf)])
    if not len(positive):
        return 0.0
    payable = positive[positive <= 1e5 * positive[len(positive) // 20]]
    return float(payable[(len(payable) - 1) // 2])
