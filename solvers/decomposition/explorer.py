"""One thread's part in a branch and bound.

The searches here are generators that yield the work of each small step. So a caller can share out the
work, stop at any moment, and get the same result whatever the machine's load.
"""

import heapq
import itertools
import math
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

import numpy as np

from ...instances.arrays import Ints
from .branching import Answer, commit, layout_values, next_question
from .layouts import Knapsack
from .problem import Problem
from .relaxation import Relaxation
from .rounding import round_plan, splice

_MEMORY = 500_000  # numbers a slot that waiting nodes may hold; later ones start from the root's prices
_PATIENCE = 75  # steps in which a bound must make headway, or the prices respond to a dive's choices
_LEAST_ROUNDS = 7  # of patience, since the bounds swing over a cycle of rounds


class Node(NamedTuple):
    bound: float
    height: int  # minus the depth, so that the deepest of equals comes first
    answers: tuple[Answer, ...]
    start: Relaxation


class Explorer:
    """It takes its best waiting node, and follows the likelier answers while the bound stays near it."""

    def __init__(self, problem: Problem, root: Relaxation, plan: Ints, tolerance: float, seed: int) -> None:
        self.problem, self.root, self.tolerance = problem, root, tolerance
        self.plan, self.cost = plan, problem.cost(plan)
        self.waiting: list[Node] = []  # a heap
        self.work, self.n_nodes = 0.0, 0
        self._current = self._least_pruned = math.inf
        self._steps: Iterator[float] | None = None
        self._sack, self._rng = Knapsack.of(problem), np.random.default_rng(seed)
        self._diving_work = 0.0

    @property
    def bound(self) -> float:
        """On all the nodes that it is in, has waiting or has pruned."""
        waiting = self.waiting[0].bound if self.waiting else math.inf
        return min(self._current, waiting, self._least_pruned, self.cost)

    @property
    def is_busy(self) -> bool:
        return self._steps is not None

    def take_root(self) -> None:
        self._current, self._steps = -math.inf, self._open_root()

    def advance(self, work: float, is_stopped: Callable[[], bool]) -> None:
        target = self.work + work
        while self.is_busy or self.waiting:
            self._steps = self._steps or self._plunge(heapq.heappop(self.waiting))
            for spent in self._steps:
                self.work += spent
                if self.work >= target or is_stopped():
                    return
            self._current, self._steps = math.inf, None

    def offer(self, plan: Ints) -> None:
        """Take what is better in a plan."""
        if not np.array_equal(plan, self.plan):
            plan = splice(self.problem, self.plan, plan)
            cost = self.problem.cost(plan)
            if cost + 1e-12 * abs(cost) < self.cost:
                self.plan, self.cost = plan, cost

    @property
    def _cutoff(self) -> float:
        return self.cost - self.tolerance

    def _open_root(self) -> Iterator[float]:
        self._current = yield from self._climb(self.root, -math.inf)
        if self._current < self._cutoff:
            yield from self._dive_from(self.root)
        self._queue((), self.root)

    def _plunge(self, node: Node) -> Iterator[float]:
        self._current, _, answers, start = node
        relaxation = start.copy(self._sack)
        while self._current < self._cutoff:
            self.n_nodes += 1
            for decided in answers:
                decided.impose(relaxation.problem)
            self._current = yield from self._climb(relaxation, self._current)
            if self._current < self._cutoff and self._diving_work < self.work / 10:
                yield from self._dive_from(relaxation)
            if self._current >= self._cutoff:
                break
            answer = next_question(relaxation)
            if answer is None:
                self.offer(relaxation.problem.cheapest_choices())
                return
            has_space = len(self.waiting) * relaxation.size < _MEMORY * min(len(self.plan), 100)
            start = relaxation.copy(self._sack) if has_space else self.root
            self._queue((*answers, answer._replace(yes=not answer.yes)), start)
            answers = (*answers, answer)
            if self._current - self.bound > (self.cost - self.bound) / 4:
                self._queue(answers, start)
                return
        self._least_pruned = min(self._least_pruned, self._current)

    def _queue(self, answers: tuple[Answer, ...], start: Relaxation) -> None:
        heapq.heappush(self.waiting, Node(self._current, -len(answers), answers, start))

    def _climb(self, relaxation: Relaxation, inherited: float) -> Generator[float, None, float]:
        """Raise a node's bound until it stalls or prunes the node, and return it."""
        relaxation.settle()
        yield 2 * relaxation.work
        patience = max(_LEAST_ROUNDS, _PATIENCE // relaxation.stepper.steps)
        bound = yield from self._rise(relaxation, inherited, patience, stall=0.18)
        if bound < self._cutoff and not layout_values(relaxation).any():
            # With whole layouts the node is most likely solved, and only needs more digits.
            yield from self._round(relaxation)
            bound = yield from self._rise(relaxation, bound, 3 * patience, stall=0.05)
            if bound < self._cutoff:
                yield from self._round(relaxation)
        return bound

    def _rise(
        self, relaxation: Relaxation, inherited: float, patience: int, stall: float
    ) -> Generator[float, None, float]:
        """Take rounds until `patience` of them close less than the share `stall` of the gap. Then shrink."""
        work, best = relaxation.work, [-math.inf]
        while (bound := max(inherited, relaxation.bound, best[-1])) < self._cutoff:
            # Near its parent's bound a node has shown nothing yet, so less headway keeps it going.
            gap = self._cutoff - best[-1]
            gap = min(gap, gap / 10 + 2 * abs(best[-1] - inherited))
            if len(best) > patience + 1 and best[-1] - best[-1 - patience] <= stall * gap:
                relaxation.shrink(self.cost)
                return max(bound, relaxation.bound)
            relaxation.step()
            best.append(max(best[-1], relaxation.bound))
            yield work
        return bound

    def _round(self, relaxation: Relaxation) -> Iterator[float]:
        self.offer(round_plan(relaxation))
        yield 4e-4 + 8e-5 * len(self.plan) + relaxation.work / 2

    def _dive_from(self, relaxation: Relaxation) -> Iterator[float]:
        before = self.work
        yield from self._dive(relaxation.copy(self._sack))
        self._diving_work += self.work - before

    def _dive(self, relaxation: Relaxation) -> Iterator[float]:
        """Look for a good plan: commit to what is nearly decided, let the rest respond, and repeat."""
        relaxation.settle()
        for turn in itertools.count():
            if relaxation.bound >= self._cutoff:
                return
            if turn % 4 == 3:
                yield from self._round(relaxation)
            if not commit(relaxation, self._rng, turn):
                yield from self._round(relaxation)
                return
            relaxation.settle()
            work = relaxation.work
            for _ in range(_PATIENCE // relaxation.stepper.steps):
                if relaxation.bound < self._cutoff:
                    relaxation.step()
                    yield work
