"""Where to cut the horizon, and the prices that stand in for the start-ups across a cut.

For any m between 0 and c, a start-up c [x_t - x_{t-1}]^+ costs at least m x_t - m x_{t-1}, which splits
between the two sides. Here the seats take the rebate as their c, and each classifier the rest of its own.
"""

import numpy as np

from ...instances.arrays import Floats, Ints
from .branching import layout_values
from .paths import costs_so_far, price_seats
from .problem import Problem
from .relaxation import Relaxation


class CutPrices:
    """Prices at every boundary, under which the two sides together keep the relaxation's bound.

    The paths so far allow one extreme and the paths to come another. The middle leaves both sides slack.
    """

    def __init__(self, root: Relaxation) -> None:
        self._problem = root.problem
        hub_move = np.minimum(root.point.hub_move, root.problem.hub_startup)
        self._entering = np.dstack([_classifier_prices(root), hub_move])  # (T + 1) x I x (N + 1)
        self._leaving = -np.maximum(self._entering, 0)  # a start-up below zero is earned by the later side
        self._seats = _seat_prices(root)  # (T + 1) x S x I

    def charge(self, window: Problem, start: int, stop: int) -> None:
        window.charge(0, self._entering[start], self._seats[start])
        window.charge(-1, self._leaving[stop], -self._seats[stop])

    def shortfall(self, cut: int, before: Ints, after: Ints) -> float:
        """How much more the start-ups between two placements cost than the two sides are charged."""
        problem, each = self._problem, np.arange(len(after))
        charged = self._entering[cut, after, each].sum() + self._leaving[cut, before, each].sum()
        charged += problem.seating_cost(cut, after, self._seats[cut])
        charged += problem.seating_cost(cut - 1, before, -self._seats[cut])
        return float(problem.moving_costs(before, after) - charged)


def choose_cuts(root: Relaxation, width: int) -> list[int]:
    """Cut about every `width` slots, where the relaxation is surest of itself."""
    values, slots = layout_values(root), len(root.rates)
    doubt = np.convolve(np.minimum(values, 1 - values).sum(axis=(1, 2)), [1, 2, 3, 3, 2, 1])[2 : slots + 2]
    cuts = [0]
    while slots - cuts[-1] > 1.5 * width:
        first, last = cuts[-1] + width // 2, min(cuts[-1] + 3 * width // 2, slots - width // 2)
        cuts.append(first + int(doubt[first : last + 1].argmin()))
    return [*cuts, slots]


def _classifier_prices(root: Relaxation) -> Floats:
    value, startup, rebate = root.value, root.problem.host_startup, root.point.rebate
    through = np.empty(value.weight.shape)
    costs_so_far(value.weight, startup, rebate, through)
    behind, ahead, own = through[:-1], (value.weight + value.after)[1:], startup - rebate[1:-1, :, None]
    forward = behind - behind.min(axis=1, keepdims=True)
    backward = np.maximum((ahead + own).min(axis=1, keepdims=True) - ahead, 0)
    return np.pad((np.minimum(forward, own) + np.minimum(backward, own)) / 2, [(1, 1), (0, 0), (0, 0)])


def _seat_prices(root: Relaxation) -> Floats:
    problem, point = root.problem, root.point
    extra = np.empty(problem.seat.shape)
    price_seats(problem, point, extra)
    fee = np.where(extra < np.inf, problem.seat + point.seat_link - point.seating[:, None], np.inf)
    forward, backward = np.zeros((2, len(fee) + 1, *fee.shape[1:]))
    forward[1:-1] = np.clip(extra[:-1], 0, point.rebate[1:-1, None])
    for t in range(len(fee) - 1, 0, -1):
        backward[t] = np.clip(backward[t + 1] - fee[t], 0, point.rebate[t])
    return (forward + backward) / 2
