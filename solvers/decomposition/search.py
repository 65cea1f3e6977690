"""The solver `auto`: a root bound, then windows that raise it and repairs that improve the plan."""

import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ...instances.arrays import Ints
from ...instances.schedule import Schedule
from ..tracker import Tracker
from .certificate import Certificate
from .finish import finish, finishing_work
from .point import Point
from .problem import Problem
from .relaxation import Relaxation
from .repairs import Repairs
from .rounding import round_plan, splice
from .tune import P
from .windows import Windows

_QUANTUM = 0.03  # the work that a tree gets at a time


def search(tracker: Tracker, work_limit: float | None = None, threads: int = 2) -> None:
    """Narrow the tracker's interval until it is done. The path taken depends on neither limit nor threads."""
    try:
        Search(tracker, math.inf if work_limit is None else work_limit).run(threads)
    except KeyboardInterrupt:
        tracker.interrupted = True


class Search:
    def __init__(self, tracker: Tracker, work_limit: float) -> None:
        self.tracker, self.work_limit, self.work = tracker, work_limit, 0.0
        self.problem = Problem.of(tracker.costs)
        self.is_whole = _has_whole_costs(self.problem)
        self.root = Relaxation.of(self.problem)
        self.root.settle()
        self.plan = round_plan(self.root)
        tracker.offer(_schedule(self.plan))

    def run(self, threads: int) -> None:
        self._climb()
        if self._is_over():
            return
        self.root.shrink(self.tracker.upper)
        with ThreadPoolExecutor(threads) as executor:
            try:
                self._branch(executor)
            except KeyboardInterrupt:
                self.tracker.interrupted = True
        if not self._is_over():
            self.root.shrink(self.tracker.upper)
            finish(self.tracker, self.root.problem, None if self.work_limit == math.inf else 1000)

    def _is_over(self) -> bool:
        return self.tracker.done or self.work >= self.work_limit

    @property
    def _tolerance(self) -> float:
        """How far the bound may end below the best plan."""
        lower, upper = self.tracker.lower, self.tracker.upper
        least = max(0.0, lower, -upper)
        return max(0.9 * self.tracker.target_gap * least, 0.5 * self.tracker.rounding, 0.99 * self.is_whole)

    def _offer(self, *plans: Ints) -> bool:
        before = self.tracker.upper
        plan = splice(self.problem, self.plan, *plans)
        if not np.array_equal(plan, self.plan) and self.tracker.offer(_schedule(plan)) < before:
            self.plan = plan
        return self.tracker.upper < before

    def _raise(self, bound: float) -> None:
        if self.is_whole and math.isfinite(bound):
            bound = max(bound, math.ceil(bound - 1e-3))
        self.tracker.raise_lower(min(bound, self.tracker.upper))

    def _climb(self) -> None:
        """Raise the root's bound until it stalls. Nothing is ruled out yet, so its prices are a certificate."""
        root, bounds, next_rounding = self.root, [-math.inf], 1
        negligible = P.get("rs", 2e-4) * root.unit * self.plan.size
        for turn in itertools.count():
            if root.bound > bounds[-1]:
                self.tracker.certificate = _certificate(root)
                self._raise(root.bound)
            bounds.append(max(bounds[-1], root.bound))
            if turn == next_rounding and not self._is_over():
                self._offer(round_plan(root))
                next_rounding += 1 + turn // 2
                self.work += 2 * root.work
            gain = bounds[-1] - bounds[max(0, turn * 3 // 4 - 100 // root.stepper.steps)]
            if self._is_over() or gain < min(0.02 * (self.tracker.upper - bounds[-1]), negligible):
                return
            root.step()
            self.work += root.work

    def _branch(self, executor: ThreadPoolExecutor) -> None:
        tracker, root = self.tracker, self.root
        windows, repairs = Windows(root, self.plan, self._tolerance), Repairs(root)
        log = P.get("log"); nxt = 0
        while not self._is_over():
            trees = windows.most_urgent()
            if not trees or (len(windows.trees) == 1 and trees[0].work > finishing_work(root.problem)):
                return
            is_due = len(trees) == 1 or repairs.is_due(self.work)
            if is_due and len(self.plan) > P['lns']:
                trees[1:] = [repairs.tree(self.plan, windows.plan, self._tolerance)]
            before = sum(tree.work for tree in trees)
            list(executor.map(lambda tree: tree.advance(_QUANTUM, lambda: tracker.done), trees))
            if tracker.done:
                return
            self.work += sum(tree.work for tree in trees) - before
            upper = tracker.upper
            self._offer(windows.plan)
            if (repaired := repairs.harvest(self.plan)) is not None and self._offer(repaired):
                repairs.paid_off = self.work
            if tracker.upper < upper:
                windows.offer(self.plan)
            self._raise(windows.bound)
            windows.merge(self.plan)
            if log and self.work > nxt:
                nxt = self.work + log
                print(f"{self.work:.1f} rep {repairs.work:.1f} [{tracker.lower:.2f} {tracker.upper:.2f}] W {windows.bound:.2f}", *(f"{a}:{t.nodes}n/{t.cost-t.bound:.1f}" for a, t in zip(windows.cuts, windows.trees)), flush=True)


def _schedule(plan: Ints) -> Schedule:
    return Schedule(plan[:, :-1], plan[:, -1])


def _has_whole_costs(problem: Problem) -> bool:
    """Then so has the optimum, and a bound can be rounded up."""
    arrays = (problem.hub, problem.host, problem.dispatch, problem.startup, problem.delay_to)
    return all((array == np.round(array)).all() for array in arrays)


def _certificate(root: Relaxation) -> Certificate:
    point: Point = root.point
    return Certificate(
        root.bound,
        link=point.link.transpose(0, 2, 1).astype(float),
        load=point.load[:, 0].astype(float),
        online_load=point.load[:, 1].astype(float),
        hub_move=np.minimum(point.hub_move[:-1], root.problem.hub_startup),
        toll=point.toll[:-1].astype(float),
    )
