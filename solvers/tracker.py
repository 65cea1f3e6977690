"""The clock and the best interval of one solve. Every solver reports here, and here the judge has its say."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from ..instances.costs import Costs
from ..instances.judge import judge
from ..instances.schedule import Schedule
from .optimum import OPTIMAL_GAP, Optimum, Progress, relative_gap

if TYPE_CHECKING:
    from .decomposition.certificate import Certificate


class Tracker:
    """Keeps the best bound and the best judged schedule, and says when to stop. Safe across threads."""

    def __init__(
        self,
        costs: Costs,
        time_limit: float = math.inf,
        gap: float = OPTIMAL_GAP,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        self.costs, self.time_limit, self.target_gap = costs, time_limit, gap
        self.lower, self.upper = -math.inf, math.inf
        self.schedule: Schedule | None = None
        self.certificate: Certificate | None = None
        self.interrupted = False
        self._started = time.perf_counter()
        self._on_progress = on_progress
        self._history: list[Progress] = []
        self._timings: dict[str, float] = {}
        self._lock = threading.Lock()
        self._finest_cost = _finest_cost(costs)
        self.rounding = 1e-9 * self._finest_cost  # two totals this close are the same total

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.time_limit - self.seconds)

    @property
    def done(self) -> bool:
        """The gap is reached, the time is up, or the user pressed Ctrl-C."""
        closed = relative_gap(self.lower, self.upper) <= self.target_gap
        return closed or self.interrupted or not self.seconds_left

    def excuse(self, seconds: float) -> None:
        """Take time off the clock. Only for compiling the kernels, which happens once for an install."""
        self._started += seconds

    def offer(self, schedule: Schedule) -> float:
        """Judge a schedule, keep it if it is the best so far, and return its cost."""
        bill = judge(self.costs, schedule)
        cost = bill.total
        with self._lock:
            if cost < self.upper:
                self.upper, self.schedule = cost, schedule
                magnitude = sum(float(np.abs(term).sum()) for term in vars(bill).values())
                self.rounding = 1e-12 * magnitude + 1e-9 * self._finest_cost
                self._record()
        return cost

    def raise_lower(self, bound: float) -> None:
        """Report a value that no schedule can beat."""
        with self._lock:
            if bound > self.lower:
                self.lower = float(bound)
                self._record()

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        """Add the block's seconds to a named stage."""
        started = self.seconds
        try:
            yield
        finally:
            self._timings[stage] = self._timings.get(stage, 0.0) + self.seconds - started

    def result(self) -> Optimum:
        return Optimum(
            lower=self.lower,
            upper=self.upper,
            schedule=self.schedule,
            seconds=self.seconds,
            history=tuple(self._history),
            interrupted=self.interrupted,
            timings=dict(self._timings),
            certificate=self.certificate,
        )

    def _record(self) -> None:
        if self.lower > self.upper + OPTIMAL_GAP * abs(self.upper) + 1e3 * self.rounding:
            raise RuntimeError(f"a solver's bound of {self.lower} exceeds a schedule that costs {self.upper}")
        if self.lower >= self.upper - self.rounding:
            self.lower = self.upper
        self._history.append(Progress(self.seconds, self.lower, self.upper))
        if self._on_progress:
            self._on_progress(self._history[-1])


def _finest_cost(costs: Costs) -> float:
    """The smallest cost that is not zero: the yardstick for rounding where the optimum itself is zero."""
    delay = costs.delay[: 1 if costs.delay.strides[0] == 0 else None]  # one matrix may serve all the slots
    arrays = (costs.classifier, costs.hub, costs.dispatch, costs.classifier_startup, costs.hub_startup, delay)
    finest = min(np.abs(array).min(where=array != 0, initial=math.inf) for array in arrays)
    return float(finest) if math.isfinite(finest) else 0.0
