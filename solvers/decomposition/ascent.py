"""The root's climb: when its bound has stalled, and when its prices move too slowly."""

import math
from concurrent.futures import Executor

from .relaxation import Relaxation

_LAG = 100  # steps over which headway is measured, at the least
_MAX_LAGS = 200
_NEGLIGIBLE = 2e-4  # headway, in typical costs for each placement,
_SMALL_SHARE = 0.02  # and as a share of the gap
_WORK_A_SLOT = 0.01  # past this, the climb soon gives way to the trees


class Ascent:
    """Rounds of the root relaxation, and the record of their bounds."""

    def __init__(self, root: Relaxation) -> None:
        self._root, self._lag, self._work = root, _LAG // root.stepper.steps, 0.0
        self._bounds, self._best = [root.bound], [-math.inf, root.bound]
        slots, _, n = root.problem.host.shape
        self._ordinary_cost = root.unit * slots * (n + 1)

    @property
    def rounds(self) -> int:
        return len(self._bounds) - 1

    @property
    def is_at_best(self) -> bool:
        return self._best[-1] > self._best[-2]

    def step(self, upper: float, helper: Executor | None = None) -> None:
        root = self._root
        if (self.rounds + 1) % (10 * self._lag) == 0 and self._has_far_to_go(upper):
            root.hasten()  # as when a forbidding cost must be paid
            self._ordinary_cost *= 10
        root.step(helper)
        self._work += root.work
        self._bounds.append(root.bound)
        self._best.append(max(self._best[-1], root.bound))

    def has_stalled(self, upper: float) -> bool:
        best, lag = self._best, self._lag
        # The best bound can also stand still because the latest ones swing far below it.
        headway = best[-1] - min(best[max(0, self.rounds * 3 // 4 - lag)], max(self._bounds[-lag:]))
        enough = min(_NEGLIGIBLE * self._ordinary_cost, _SMALL_SHARE * (upper - best[-1]))
        # Where rounds are dear, the windows had better carry on: each climbs only as far as it needs.
        impatience = 1 + (self._work / (_WORK_A_SLOT * max(96, len(self._root.rates)))) ** 2
        return headway <= impatience * enough or self.rounds >= _MAX_LAGS * lag

    def _has_far_to_go(self, upper: float) -> bool:
        """The bounds rise at full speed in a straight line, and the gap dwarfs all the ordinary costs."""
        first, middle, last = (self._best[-1 - lags * self._lag] for lags in (8, 4, 0))
        is_straight = 1.2 * (middle - first) > last - middle > 0.8 * (middle - first) > self._root.unit
        return is_straight and upper - last > 100 * self._ordinary_cost
