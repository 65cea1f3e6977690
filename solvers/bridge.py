"""Solve a Pyomo placement model on a back end, and report bounds and judged schedules to a tracker."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyomo.core as pyo

from ..instances.arrays import Floats
from ..instances.schedule import Schedule
from ..models.allowed import Allowed
from ..models.compact import compact_model
from .backends import run_job
from .compiler import ViolatedRowError, compile_model, load_point
from .optimum import Optimum
from .program import Job, Program, Report
from .scaling import HEADROOM, scaled, typical_size
from .tracker import Tracker

ModelMaker = Callable[..., pyo.ConcreteModel]  # it is given a `checkpoint`
_PASSES = 4  # at most, each at another scale of the costs


class _StoppedError(Exception):
    """The solve ended before its model was built."""


def solve_with(
    tracker: Tracker,
    solver: str = "highs",
    formulation: str = "tight",
    *,
    allowed: Allowed | None = None,
    start: Schedule | None = None,
    threads: int = 1,
    node_limit: int | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> bool:
    """Solve the tight or compact model of `tracker.costs`. False if that model is proved infeasible.

    With `allowed`, the bounds hold for the allowed schedules and the tracker's own best one.
    """
    bridge = Bridge(tracker, solver, threads, node_limit, cancelled, start=start, is_restricted=bool(allowed))
    return bridge.run(partial(compact_model, tracker.costs, allowed, tight=formulation == "tight"))


@dataclass(eq=False)
class Run(ABC):
    """One build and solve of one model, on the tracker's clock."""

    tracker: Tracker
    solver: str
    threads: int = 1
    node_limit: int | None = None  # HiGHS only
    cancelled: Callable[[], bool] = lambda: False
    model: pyo.ConcreteModel = None

    def run(self, make: ModelMaker) -> bool:
        """Build, compile and solve, until the tracker is done. False if the model is proved infeasible."""
        try:
            with self.tracker.timing("build"):
                self.model = make(checkpoint=self._checkpoint)
                self._program, self._variables = compile_model(self.model, self._checkpoint)
            with self.tracker.timing("solve"):
                return self._solve()
        except ViolatedRowError:
            return False
        except KeyboardInterrupt:
            self.tracker.interrupted = True
        except _StoppedError:
            pass
        return True

    @abstractmethod
    def result(self) -> Optimum:
        """The interval. The model's variables get their values in the best solution."""

    @abstractmethod
    def _solve(self) -> bool: ...

    def _is_done(self) -> bool:
        return self.tracker.done or self.cancelled()

    def _checkpoint(self) -> None:
        if self._is_done():
            raise _StoppedError

    def _job(self, program: Program) -> Job:
        deadline = time.time() + self.tracker.seconds_left
        return Job(self.solver, program, deadline, threads=self.threads, node_limit=self.node_limit)


@dataclass(eq=False)
class Bridge(Run):
    """For a model with the variables `x[t,k,i]` and `y[t,i]`, and the judge's objective."""

    start: Schedule | None = None
    is_restricted: bool = False  # the tracker may hold a schedule that the model excludes
    wants_values: bool = False  # the model's variables will be read, and not only the schedule
    _best: Floats | None = None
    _best_value: float = math.inf

    def result(self) -> Optimum:
        if self._best is not None:
            load_point(self._variables, self._best)
        return self.tracker.result()

    def _is_done(self) -> bool:
        """The interval can close on a point whose placement is optimal, but whose weights are not yet."""
        tracker = self.tracker
        if self.wants_values and self._best_value > tracker.upper + tracker.rounding:
            return tracker.interrupted or not tracker.seconds_left
        return super()._is_done()

    def _locate_placement(self) -> None:
        """Find the columns of x and y, laid out as slots x (N + 1) x edges with the hub last."""
        slots, hub, edges = self.tracker.costs.classifier.shape
        column_of = {id(variable): column for column, variable in enumerate(self._variables)}
        self._columns = np.full((slots, hub + 1, edges), -1)
        self._fixed = np.zeros(self._columns.shape)
        for family, layer in ((self.model.x, np.s_[:, :hub]), (self.model.y, np.s_[:, hub])):
            if len(family):
                cells = tuple(np.array(list(family.keys())).T)
                members = list(family.values())
                self._columns[layer][cells] = [column_of.get(id(member), -1) for member in members]
                self._fixed[layer][cells] = [member.value if member.fixed else 0 for member in members]

    def _solve(self) -> bool:
        """Solve with the forbidding costs capped, and again if the answer shows that the scale was wrong."""
        # Mistakes and placement do not affect each other, and the tracker follows the placement.
        mistake_cost = getattr(self.model, "least_mistake_cost", 0)
        self._program = replace(self._program, offset=self._program.offset - mistake_cost)
        self._locate_placement()
        if self.start is not None:
            self._complete(self.start)
        typical, gap = typical_size(self._program.cost), self.tracker.target_gap
        for _ in range(_PASSES):
            self._checkpoint()
            view = scaled(self._program, typical)
            # Solvers divide their gap by the upper bound, and we divide by the lower one.
            job = replace(self._job(view.program), gap=0.9 * gap / (1 + gap), start=self._best)
            ending = run_job(job, partial(self._hear, view.program, view.unit), self._is_done)
            if ending in ("infeasible", "unbounded"):
                if self._best is not None:
                    raise RuntimeError(f"{job.solver} calls a model {ending} that has a solution")
                return False
            if ending == "stopped" or self._best is None:
                break
            paid = np.abs(self._program.cost * self._best).max(initial=0)
            before, typical = typical, 1e3 * max(paid, self.tracker.rounding) / HEADROOM
            if typical in (before, 0):
                break
        return True

    def _hear(self, seen: Program, unit: float, report: Report) -> None:
        bound = report.bound
        if report.point is not None:
            point = np.where(seen.integer, np.round(report.point), report.point)
            if self._program.admits(point):
                self._keep(point)
                if report.ending == "finished" and seen.value(point) - bound <= _rounding(seen, point):
                    bound = seen.value(point)
        if math.isfinite(bound):
            self.tracker.raise_lower(
                min(bound * unit, self.tracker.upper if self.is_restricted else math.inf)
            )

    def _keep(self, point: Floats) -> None:
        edges = (np.append(point, 0)[self._columns] + self._fixed).argmax(axis=2)
        self.tracker.offer(Schedule(edges[:, :-1], edges[:, -1]))
        if (value := self._program.value(point)) <= self._best_value:
            self._best, self._best_value = point, value

    def _complete(self, start: Schedule) -> None:
        """Find the other variables' values at `start`. HiGHS would pass off that step's bounds as real."""
        edges = np.column_stack([start.classifiers, start.hub])
        chosen = edges[:, :, None] == np.arange(self._columns.shape[2])
        free = self._columns >= 0
        lower, upper = self._program.lower.copy(), self._program.upper.copy()
        lower[self._columns[free & chosen]] = np.maximum(lower[self._columns[free & chosen]], 1)
        upper[self._columns[free & ~chosen]] = 0
        if (lower > upper).any():
            return
        pinned = scaled(replace(self._program, lower=lower, upper=upper), typical_size(self._program.cost))
        job = replace(self._job(pinned.program), solver="highs")
        run_job(job, lambda report: self._hear(job.program, 1, Report(point=report.point)), self._is_done)


def _rounding(program: Program, point: Floats) -> float:
    """How far a finished solver's bound can be from its solution through arithmetic alone."""
    return 1e-9 * (1 + float(np.abs(program.cost) @ np.abs(point)))
