"""The solver `auto`: a root bound, then windows that raise it and repairs that improve the plan."""

import math
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from functools import cache

import numpy as np
from numba.core.event import install_timer

from ...instances.arrays import Ints
from ...instances.errors import InputError
from ...instances.generators import generate
from ...instances.schedule import Schedule
from ..optimum import relative_gap
from ..tracker import Tracker
from .ascent import Ascent
from .finish import finish, finishing_work
from .pool import count_type
from .problem import Problem
from .relaxation import Relaxation
from .repairs import WIDTH, Repairs
from .rounding import round_plan, splice
from .tree import advance
from .windows import Windows

_FIRST_DIVE = 200  # steps of the root, before which its prices would mislead a dive
_NEAR = 1.3  # times the target gap
_NODES_A_UNIT = 50  # what HiGHS may search for one unit of a work limit


def search(tracker: Tracker, work_limit: float | None = None, threads: int = 2) -> None:
    """Narrow the tracker's interval until it is done. The path taken depends on no limit and no thread."""
    with ThreadPoolExecutor(threads) as executor:
        try:
            with install_timer("numba:compile", tracker.excuse):
                _load_kernels(count_type(tracker.costs.n_classifiers))
            Search(tracker, math.inf if work_limit is None else work_limit, executor, threads).run()
        except KeyboardInterrupt:
            tracker.interrupted = True


class Search:
    """The state of one solve. It starts with a plan, so that even the shortest limit gives one."""

    def __init__(self, tracker: Tracker, work_limit: float, executor: Executor, threads: int) -> None:
        self.tracker, self.work_limit, self.executor, self.threads = tracker, work_limit, executor, threads
        self.problem = Problem.of(tracker.costs)
        if not self.problem.is_feasible():
            raise InputError("no schedule fits the capacities")
        self.is_whole = self.problem.has_whole_costs()
        self.root = Relaxation.of(self.problem)
        self.root.settle()
        self.plan, self.work = round_plan(self.root), 0.0
        self.repairs = Repairs(self.root)
        self._repairing: Future[float] | None = None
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
        """Raise the root's bound until it stalls. On a long horizon, the repairs start beside it."""
        root, tracker = self.root, self.tracker
        ascent, last_rounding, next_meeting = Ascent(root), 0, 0.0
        while True:
            if ascent.is_at_best:
                tracker.certificate = root.certificate()
                self._raise(root.bound)
            # Near the target a lucky rounding ends the search, long before a dive could.
            is_near = relative_gap(tracker.lower, tracker.upper) < _NEAR * tracker.target_gap
            pause = min(last_rounding // 3, 1) if is_near else last_rounding // 3
            if ascent.rounds > last_rounding + pause and not self._is_over():
                self._offer(round_plan(root))
                last_rounding = ascent.rounds
                self.work += root.work
            has_stalled = ascent.has_stalled(tracker.upper)
            if has_stalled or self.work >= next_meeting:
                self._await_repair()
            if has_stalled or self._is_over():
                return
            may_dive = self._is_long and not is_near and ascent.rounds * root.stepper.steps >= _FIRST_DIVE
            if may_dive and not self._repairing:
                self._start_repair()
                next_meeting = self.work + self._share
            ascent.step(tracker.upper, self.executor if self.threads > 1 and not self._repairing else None)
            self.work += root.work

    def _start_repair(self) -> None:
        """Give the current repair a share of work in another thread, whether it is due or not."""
        repair = self.repairs.tree(self.plan, self.plan, self._tolerance)
        self._repairing = self.executor.submit(advance, [repair], self._share, lambda: self.tracker.done)
        if self.threads == 1:
            wait([self._repairing])

    def _await_repair(self) -> None:
        if self._repairing and not self._is_over():
            self.work += self._repairing.result()
            self._repairing = None
            if not self.tracker.done:  # or the clock cut it short
                self._harvest()

    def _branch(self) -> None:
        """Advance two trees at a time, until the interval closes or the finish has the better chance."""
        windows, repairs = Windows(self.root, self.plan, self._tolerance), self.repairs
        finishing = finishing_work(self.root.problem)
        last_headway, last_gap, draft = self.work, math.inf, self.plan
        while trees := windows.most_urgent():
            is_alone = len(trees) == 1 and not trees[0].n_nodes  # at its root a tree has work for one thread
            if self._is_long and (is_alone or repairs.is_due(self.work)):
                trees[1:] = [repairs.tree(self.plan, draft, self._tolerance)]
            self.work += advance(trees, self._share, lambda: self.tracker.done, self.executor.map)
            if self.tracker.done:  # how far the trees got depends on the clock, so none of it is used
                return
            before = self.plan
            if not np.array_equal(draft, draft := windows.plan):
                self._offer(draft)
            self._harvest()
            if self.plan is not before:
                windows.offer(self.plan)
            self._raise(windows.bound)
            windows.merge(self.plan)

            if (gap := self.tracker.upper - self.tracker.lower) < 0.97 * last_gap:
                last_headway, last_gap = self.work, gap
            is_stalled = self.work > 2 * last_headway + finishing
            if self._is_over() or is_stalled:
                return

    def _harvest(self) -> None:
        """Take the current repair's plan, if that repair is over."""
        repaired = self.repairs.harvest(self.plan)
        if repaired is not None and self._offer(repaired):
            self.repairs.last_helped = self.work

    @property
    def _is_long(self) -> bool:
        return len(self.plan) > WIDTH

    @property
    def _share(self) -> float:
        """The work that each thread does between two meetings."""
        return min(0.02 + self.work / 100, 0.2)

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
def _load_kernels(counts: type) -> None:
    """Call each kernel once, so that compiling them can be kept off the clock."""
    root = Relaxation.of(Problem.of(generate("tiny").costs))
    root.pool = root.pool._replace(features=root.pool.features.astype(counts))
    root.settle()
    root.step()
    root.shrink(root.bound + 1)


def _schedule(plan: Ints) -> Schedule:
    return Schedule(plan[:, :-1], plan[:, -1])
