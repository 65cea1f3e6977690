"""The solver `auto`: a root bound, then windows that raise it and repairs that improve the plan."""

import math
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache

import numpy as np
from numba.core.event import install_timer

from ...instances.arrays import Ints
from ...instances.errors import InputError
from ...instances.generators import generate
from ...instances.schedule import Schedule
from ..tracker import Tracker
from .finish import finish, finishing_work
from .problem import Problem
from .relaxation import Relaxation
from .repairs import WIDTH, Repairs
from .rounding import round_plan, splice
from .tree import advance
from .windows import Windows

_NODES_A_UNIT = 50  # what HiGHS may search for one unit of a work limit


def search(tracker: Tracker, work_limit: float | None = None, threads: int = 2) -> None:
    """Narrow the tracker's interval until it is done. The path taken depends on no limit and no thread."""
    with ThreadPoolExecutor(threads) as executor:
        try:
            with install_timer("numba:compile", tracker.excuse):
                _load_kernels()
            Search(tracker, math.inf if work_limit is None else work_limit, executor).run()
        except KeyboardInterrupt:
            tracker.interrupted = True


class Search:
    """The state of one solve. It starts with a plan, so that even the shortest limit gives one."""

    def __init__(self, tracker: Tracker, work_limit: float, executor: Executor) -> None:
        self.tracker, self.work_limit, self.executor = tracker, work_limit, executor
        self.problem = Problem.of(tracker.costs)
        if not self.problem.is_feasible():
            raise InputError("no schedule fits the capacities")
        self.is_whole = self.problem.has_whole_costs()
        self.root = Relaxation.of(self.problem)
        self.root.settle()
        self.plan, self.work = round_plan(self.root), 0.0
        tracker.offer(_schedule(self.plan))

    def run(self) -> None:
        self._climb()
        if not self._is_over():
            self.root.shrink(self.tracker.upper)
            self._branch()
        if not self._is_over():
            self.root.shrink(self.tracker.upper)
            nodes = _NODES_A_UNIT * (self.work_limit - self.work)
            finish(self.tracker, self.root.problem, math.ceil(nodes) if nodes < 1e9 else None)

    def _climb(self) -> None:
        """Raise the root's bound until it stalls."""
        root, tracker = self.root, self.tracker
        bounds: list[float] = []
        best, next_rounding = [-math.inf], 1
        lag = 100 // root.stepper.steps  # rounds
        for turn in range(200 * lag):
            if root.bound > best[-1]:
                tracker.certificate = root.certificate()
                self._raise(root.bound)
            bounds.append(root.bound)
            best.append(max(best[-1], root.bound))
            if turn == next_rounding and not self._is_over():
                self._offer(round_plan(root))
                next_rounding += 1 + turn // 3
                self.work += root.work
            # The best bound can also stand still because the latest ones swing far below it.
            gain = best[-1] - min(best[max(0, turn * 3 // 4 - lag)], max(bounds[-lag:]))
            negligible = 2e-4 * root.unit * self.plan.size
            # Where rounds are dear, the windows had better carry on: each climbs only as far as it needs.
            impatience = 1 + (30 * self.work / max(96, len(self.plan))) ** 2
            if self._is_over() or gain <= impatience * min(negligible, 0.02 * (tracker.upper - best[-1])):
                return
            if turn % (10 * lag) == 10 * lag - 1 and self._has_far_to_go(best[-8 * lag :]):
                root.hasten()  # as when a forbidding cost must be paid
            root.step()
            self.work += root.work

    def _has_far_to_go(self, bounds: list[float]) -> bool:
        """The bounds rise at full speed in a straight line, and the gap dwarfs all the ordinary costs."""
        first, middle, last, unit = bounds[0], bounds[len(bounds) // 2], bounds[-1], self.root.unit
        is_straight = 1.2 * (middle - first) > last - middle > 0.8 * (middle - first) > unit
        return is_straight and self.tracker.upper - last > 100 * unit * self.plan.size

    def _branch(self) -> None:
        """Advance two trees at a time, until the interval closes or the finish has the better chance."""
        windows, repairs = Windows(self.root, self.plan, self._tolerance), Repairs(self.root)
        finishing = finishing_work(self.root.problem)
        last_headway, last_gap, draft = self.work, math.inf, self.plan
        while trees := windows.most_urgent():
            is_alone = len(trees) == 1 and not trees[0].n_nodes  # at its root a tree has work for one thread
            if len(self.plan) > WIDTH and (is_alone or repairs.is_due(self.work)):
                trees[1:] = [repairs.tree(self.plan, draft, self._tolerance)]
            share = min(0.02 + self.work / 100, 0.2)
            self.work += advance(trees, share, lambda: self.tracker.done, self.executor.map)
            if self.tracker.done:  # how far the trees got depends on the clock, so none of it is used
                return
            before = self.plan
            if not np.array_equal(draft, draft := windows.plan):
                self._offer(draft)
            if (repaired := repairs.harvest(self.plan)) is not None and self._offer(repaired):
                repairs.last_helped = self.work
            if self.plan is not before:
                windows.offer(self.plan)
            self._raise(windows.bound)
            windows.merge(self.plan)

            if (gap := self.tracker.upper - self.tracker.lower) < 0.97 * last_gap:
                last_headway, last_gap = self.work, gap
            is_stalled = self.work > 2 * last_headway + finishing
            if self._is_over() or is_stalled:
                return

    def _is_over(self) -> bool:
        return self.tracker.done or self.work >= self.work_limit

    @property
    def _tolerance(self) -> float:
        """How far the bound may end below the best plan."""
        tracker = self.tracker
        least = max(0.0, tracker.lower, -tracker.upper)  # of the optimum's size
        return max(0.9 * tracker.target_gap * least, 0.5 * tracker.rounding, 0.99 * self.is_whole)

    def _offer(self, plan: Ints) -> bool:
        """Take what is better in a plan, and say if anything was."""
        before, plan = self.tracker.upper, splice(self.problem, self.plan, plan)
        if np.array_equal(plan, self.plan) or self.tracker.offer(_schedule(plan)) >= before:
            return False
        self.plan = plan
        return True

    def _raise(self, bound: float) -> None:
        if self.is_whole and math.isfinite(bound):
            bound = max(bound, math.ceil(bound - 1e-3 - 1e-12 * abs(bound)))
        self.tracker.raise_lower(bound)


@cache
def _load_kernels() -> None:
    """Call each kernel once, so that compiling them can be kept off the clock."""
    root = Relaxation.of(Problem.of(generate("tiny").costs))
    root.settle()
    root.step()
    root.shrink(root.bound + 1)


def _schedule(plan: Ints) -> Schedule:
    return Schedule(plan[:, :-1], plan[:, -1])
