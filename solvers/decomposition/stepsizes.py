"""How fast each kind of price moves. The factors were tuned on the benchmark; any positive ones are valid."""

import numpy as np

from ...instances.arrays import Floats
from .pool import IS_HUB, IS_LABELLED, IS_OPEN, IS_SHARED, LOAD, N_FEATURES, ONLINE_ROOM, TAKES_OFFLINE
from .problem import Problem
from .steps import Stepper


def typical_cost(problem: Problem) -> float:
    """What a classifier's middling edge costs over its best, and a little of an edge's opening."""
    slots = len(problem.host)
    host = problem.host[slots // 2 :: max(1, slots // 8)]
    spread = host - host.min(axis=1, keepdims=True)
    for costs in (spread, problem.host_startup, problem.dispatch, problem.delay_to[0]):
        if typical := _middle(costs):
            return max(typical + 0.02 * _middle(problem.dispatch), 1e-20)  # within single precision
    return 1.0


def inertia(problem: Problem, unit: float) -> float:
    """How many times longer than usual a choice lasts, because start-ups are dear."""
    return float(np.clip(_middle(problem.host_startup) / (3.5 * unit), 1, 100))


def stepper_for(problem: Problem, unit: float) -> Stepper:
    """Rates in proportion to the costs, and primal steps just short enough for them."""
    slots, edges, n = problem.host.shape
    n_online, seats = problem.n_online, problem.seat.shape[1]
    startup = min(_middle(problem.host_startup), 1e3 * unit) * (slots > 1) + 0.003 * unit
    assign, load, seating = unit * np.array([0.5, 0.25, 0.7] if seats else [0.35, 0.35, 0])
    hub = 0.06 * startup
    # Many edges, or room to spare, leave far more layouts to find: look for them after fewer steps. With
    # online classifiers the looking is dear. The counts are odd because an overshoot swings back, and an
    # even round would show only one side of it.
    is_roomy = np.mean(problem.capacity >= n) > 0.9
    usual_steps = 15 if n_online else 9
    link_factor, steps = (0.2, 5) if is_roomy else (0.075, 7) if edges > 60 else (0.0375, usual_steps)
    link, seat_link = link_factor * unit, 0.075 * unit

    # Room for exactly N binds only under the hub. In facility location that is not worth slower steps.
    load_rate = load / n * (problem.capacity <= n - (is_roomy and slots == 1 and n > 10))
    online_rate = load / max(1, 2 * n_online) * (problem.capacity <= n_online)
    stiffness = np.empty((slots, N_FEATURES, edges), dtype=np.float32)
    stiffness[:, IS_OPEN] = 2 * seat_link * np.minimum(problem.capacity, seats)
    stiffness[:, IS_SHARED] = 2 * seat_link
    stiffness[:, TAKES_OFFLINE], stiffness[:, IS_LABELLED] = 2 * (n - n_online) * link, 2 * n_online * link
    stiffness[:, LOAD], stiffness[:, ONLINE_ROOM] = 2 * load_rate, 2 * online_rate
    stiffness[:, IS_HUB] = 4 * hub
    return Stepper(
        host=np.empty(problem.host.shape, dtype=np.float32),
        seat=np.empty(problem.seat.shape, dtype=np.float32),
        capacity=np.empty(problem.capacity.shape, dtype=np.float32),
        startup=problem.host_startup.astype(np.float32),
        by_startup=problem.host_startup.argsort(axis=1, kind="stable"),
        hub_startup=problem.hub_startup.astype(np.float32),
        is_online=(np.arange(n) >= problem.first_online).astype(np.float32),
        stiffness=stiffness,
        load_rate=np.stack([load_rate, online_rate], axis=1).astype(np.float32),
        assign_rate=np.float32(assign / min(edges, 8)),
        link_rate=np.float32(link),
        hub_rate=np.float32(hub),
        seat_link_rate=np.float32(seat_link),
        seating_rate=np.float32(seating / (n + seats)),
        rebate_rate=np.float32(min(0.003 * startup, 0.1 * unit)),
        x_rate=np.float32(1 / (assign + 2 * link + (3 if n_online else 2) * load + seating)),
        seat_rate=np.float32(1 / (2 * seat_link + seating)),
        steps=steps,
    )


def _middle(costs: Floats) -> float:
    """The lower median of the positive entries, without those so large that they forbid; 0 if none."""
    positive = np.sort(costs[(costs > 0) & (costs < np.inf)])
    if not len(positive):
        return 0.0
    payable = positive[positive <= 1e5 * positive[len(positive) // 20]]
    return float(payable[(len(payable) - 1) // 2])
