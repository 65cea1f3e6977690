"""A round of steps, in one thread or in two.

A step has three stages. The first two, the classifiers' move and the layouts' and seats', can run at once.
The third moves the prices.
"""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from ...instances.arrays import Floats
from .compiled import fast_kernel
from .mixing import Mixer, mixer_for, step_layouts
from .point import Point
from .pool import Pool, Singles
from .steps import NEVER, Stepper, aim_classifiers, aim_seats, smooth, step_classifiers, step_hubs, step_seats

_OVERSHOOT = 1.6  # any factor under 2 converges
_STAGES = 3


class _Scratch(NamedTuple):
    """What the stages hand to each other."""

    mixer: Mixer
    price: Singles  # T x F x I, on the layouts' features
    supply: Singles  # T x F x I, the guess of their mixture
    x: Singles  # 3 x T x I x N: the aim, the friction, and where they lead
    seat: Singles  # 3 x T x S x I, likewise
    tally: Singles  # T x 2 x I


def iterate(stepper: Stepper, point: Point, pool: Pool, prices: Floats, helper: Executor | None) -> None:
    """Take a round of steps from `point`, whose prices on the layouts are `prices`."""
    state, end = (stepper, point, pool, _scratch(stepper, point, pool, prices)), _STAGES * stepper.steps
    if helper is None:
        _run(*state, 0, end)
        return
    for first in range(0, end, _STAGES):
        classifiers = helper.submit(_run, *state, first, first + 1)
        _run(*state, first + 1, first + 2)
        classifiers.result()
        _run(*state, first + 2, first + 3)


@fast_kernel
def _scratch(stepper: Stepper, point: Point, pool: Pool, prices: Floats) -> _Scratch:
    slots, kinds, edges = prices.shape
    price, supply = np.empty(prices.shape, np.float32), np.empty(prices.shape, np.float32)
    for t in range(slots):
        for kind in range(kinds):
            for i in range(edges):
                price[t, kind, i], supply[t, kind, i] = prices[t, kind, i], pool.features[t, 0, kind, i]
    x, seat = np.empty((3, *point.x.shape), np.float32), np.empty((3, *point.seat.shape), np.float32)
    x[0].fill(NEVER)  # it stays so on closed edges
    x[1].fill(0)
    tally = np.empty((slots, 2, edges), np.float32)
    return _Scratch(mixer_for(pool, stepper.stiffness), price, supply, x, seat, tally)


@fast_kernel
def _run(stepper: Stepper, point: Point, pool: Pool, scratch: _Scratch, start: int, stop: int) -> None:
    """Run some of the round's stages, which are numbered straight through its steps."""
    mixer, price, supply, x, seat, tally = scratch
    for stage in range(start, stop):
        # The last step is a plain one, which ends within the bounds.
        overshoot = np.float32(_OVERSHOOT if stage // _STAGES < stepper.steps - 1 else 1)
        if stage % _STAGES == 0:
            aim_classifiers(stepper, point, x[0], x[1])
            smooth(x[0], x[1], x[2])
        elif stage % _STAGES == 1:
            step_layouts(pool, mixer, price, supply, overshoot)
            aim_seats(stepper, point, seat[0], seat[1])
            smooth(seat[0], seat[1], seat[2])
        else:
            step_classifiers(stepper, point, x[2], supply, price, tally, overshoot)
            step_seats(stepper, point, x[2], seat[2], supply, price, tally, overshoot)
            step_hubs(stepper, point, supply, price, overshoot)
