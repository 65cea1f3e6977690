"""Solve a Pyomo placement model on a back end, and report bounds and judged schedules to a tracker."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pyomo.core as pyo

from ..instances.arrays import Floats
from ..instances.schedule import Schedule
from ..models.algebra import Checkpoint
from ..models.allowed import Allowed
from ..models.compact import compact_model
from .backends import run_job
from .compiler import ViolatedRowError, compile_model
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
    make = partial(compact_model, tracker.costs, allowed, tight=formulation == "tight")
    return Bridge(tracker, solver, threads, node_limit, cancelled, restricted=allowed is not None).run(
        make, start
    )


class Bridge:
    """One solve of one model, which has variables `x[t,k,i]` and `y[t,i]` and the judge's objective."""

    def __init__(
        self,
        tracker: Tracker,
        solver: str,
        threads: int = 1,
        node_limit: int | None = None,
        cancelled: Callable[[], bool] = lambda: False,
        *,
        restricted: bool = False,
    ) -> None:
        self._tracker, self._cancelled, self._restricted = tracker, cancelled, restricted
        self._job = lambda program, **more: Job(
            solver,
            program,
            time.time() + tracker.seconds_left,
            threads=threads,
            node_limit=node_limit,
            **more,
        )
        self._best: Floats | None = None

    def run(self, make: ModelMaker, start: Schedule | None = None) -> bool:
        """Build, compile and solve, until the tracker is done. False if the model is proved infeasible."""
        try:
            with self._tracker.timing("build"):
                self._compile(make, self._checkpoint)
            with self._tracker.timing("solve"):
                return self._solve(start)
        except ViolatedRowError:
            return False
        except KeyboardInterrupt:
            self._tracker.interrupted = True
        except _StoppedError:
            pass
        return True

    def load_solution(self) -> None:
        """Give the model's variables their values in the best solution, if there is one."""
        if self._best is not None:
            for variable, value in zip(self._variables, self._best.tolist(), strict=True):
                variable.set_value(value, skip_validation=True)

    def _is_done(self) -> bool:
        return self._tracker.done or self._cancelled()

    def _checkpoint(self) -> None:
        if self._is_done():
            raise _StoppedError

    def _compile(self, make: ModelMaker, checkpoint: Checkpoint) -> None:
        model = make(checkpoint=checkpoint)
        program, self._variables = compile_model(model, checkpoint)
        # Mistakes and placement do not affect each other, and the tracker follows the placement.
        self._program = replace(program, offset=program.offset - getattr(model, "least_mistake_cost", 0))

        # The hub is laid out as one more classifier: slots x (N + 1) x edges.
        slots, hub, edges = self._tracker.costs.classifier.shape
        column_of = {id(variable): column for column, variable in enumerate(self._variables)}
        self._columns = np.full((slots, hub + 1, edges), -1)
        self._fixed = np.zeros(self._columns.shape)
        for family, layer in ((model.x, np.s_[:, :hub]), (model.y, np.s_[:, hub])):
            if len(family):
                cells = tuple(np.array(list(family.keys())).T)
                members = list(family.values())
                self._columns[layer][cells] = [column_of.get(id(member), -1) for member in members]
                self._fixed[layer][cells] = [member.value if member.fixed else 0 for member in members]

    def _solve(self, start: Schedule | None) -> bool:
        """Solve with the forbidding costs capped, and again if the answer shows that the scale was wrong."""
        if start is not None:
            self._complete(start)
        typical, gap = typical_size(self._program.cost), self._tracker.target_gap
        for _ in range(_PASSES):
            self._checkpoint()
            view = scaled(self._program, typical)
            # Solvers divide their gap by the upper bound, and we divide by the lower one.
            job = self._job(view.program, gap=0.9 * gap / (1 + gap), start=self._best)
            ending = run_job(job, partial(self._hear, view.program, view.unit), self._is_done)
            if ending in ("infeasible", "unbounded"):
                if self._best is not None:
                    raise RuntimeError(f"{job.solver} calls a model {ending} that has a solution")
                return False
            if ending == "stopped" or self._best is None:
                break
            paid = np.abs(self._program.cost * self._best).max(initial=0)
            before, typical = typical, 1e3 * max(paid, self._tracker.rounding) / HEADROOM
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
            self._tracker.raise_lower(
                min(bound * unit, self._tracker.upper if self._restricted else math.inf)
            )

    def _keep(self, point: Floats) -> None:
        edges = (np.append(point, 0)[self._columns] + self._fixed).argmax(axis=2)
        self._tracker.offer(Schedule(edges[:, :-1], edges[:, -1]))
        if self._best is None or self._program.value(point) <= self._program.value(self._best):
            self._best = point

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
