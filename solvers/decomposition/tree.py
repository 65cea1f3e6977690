"""Branch and bound on one problem, a little at a time.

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
from .relaxation import Relaxation
from .rounding import round_plan, splice

_MEMORY = 2_000_000  # bytes for each slot that waiting nodes may hold; later ones start from the root
_PATIENCE = 80  # steps over which a bound must make headway


class Node(NamedTuple):
    bound: float
    age: int
    answers: tuple[Answer, ...]
    start: Relaxation


class Tree:
    """No plan costs less than `bound`, and `plan` costs `cost`. A gap within `tolerance` counts as closed."""

    def __init__(self, root: Relaxation, plan: Ints, tolerance: float, bound: float = -math.inf) -> None:
        self.problem = root.problem.window(slice(None))
        self.plan, self.cost = plan, self.problem.cost(plan)
        self.tolerance, self.bound = tolerance, bound
        self.work, self.n_nodes, self.is_finished = 0.0, 0, False
        self._waiting: list[Node] = []
        self._least_pruned = math.inf
        self._ages = itertools.count()
        self._steps = self._search(root)

    def advance(self, work: float, is_stopped: Callable[[], bool] = lambda: False) -> None:
        target = self.work + work
        for spent in self._steps:
            self.work += spent
            if self.work >= target or is_stopped():
                return
        self.is_finished = True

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

    def _search(self, root: Relaxation) -> Iterator[float]:
        """Best first."""
        bound = yield from self._climb(root, -math.inf)
        self._note(bound)
        if self.bound < self._cutoff:
            yield from self._dive(root.copy())
        self._waiting.append(Node(bound, next(self._ages), (), root))
        while self._waiting and self.bound < self._cutoff:
            yield from self._plunge(heapq.heappop(self._waiting), root)
            self._note(math.inf)
        self._waiting.clear()

    def _plunge(self, node: Node, root: Relaxation) -> Iterator[float]:
        """Follow the likelier answers for as long as the bound stays near the best one."""
        bound, _, answers, start = node
        relaxation = start.copy()
        while bound < self._cutoff:
            self.n_nodes += 1
            for answer in answers:
                answer.impose(relaxation.problem)
            bound = yield from self._climb(relaxation, bound)
            if bound >= self._cutoff:
                break
            answer = next_question(relaxation)
            if answer is None:
                self.offer(relaxation.problem.cheapest_choices())
                return
            has_space = len(self._waiting) * relaxation.n_bytes < _MEMORY * len(self.plan)
            start = relaxation.copy() if has_space else root
            self._queue(bound, (*answers, answer._replace(yes=not answer.yes)), start)
            self._note(bound)
            answers = (*answers, answer)
            if bound - self.bound > (self.cost - self.bound) / 4:
                self._queue(bound, answers, start)
                return
        self._least_pruned = min(self._least_pruned, bound)

    def _queue(self, bound: float, answers: tuple[Answer, ...], start: Relaxation) -> None:
        heapq.heappush(self._waiting, Node(bound, next(self._ages), answers, start))

    def _note(self, current: float) -> None:
        """Every plan lies in the current node, a waiting one or a pruned one."""
        waiting = self._waiting[0].bound if self._waiting else math.inf
        self.bound = max(self.bound, min(current, waiting, self._least_pruned, self.cost))

    def _climb(self, relaxation: Relaxation, inherited: float) -> Generator[float, None, float]:
        """Raise a node's bound until it stalls or prunes the node, and return it."""
        relaxation.settle()
        yield 2 * relaxation.work
        bound = yield from self._rise(relaxation, inherited, _PATIENCE, stall=0.15)
        if bound < self._cutoff and not layout_values(relaxation).any():
            # With whole layouts the node is most likely solved, and only needs more digits.
            yield from self._round(relaxation)
            bound = yield from self._rise(relaxation, bound, 3 * _PATIENCE, stall=0.05)
            if bound < self._cutoff:
                yield from self._round(relaxation)
        return bound

    def _rise(
        self, relaxation: Relaxation, inherited: float, patience: int, stall: float
    ) -> Generator[float, None, float]:
        """Take rounds until `patience` steps close less than the share `stall` of the gap. Then shrink."""
        work, rounds, best = relaxation.work, patience // relaxation.stepper.steps, [-math.inf]
        while (bound := max(inherited, relaxation.bound, best[-1])) < self._cutoff:
            # Near its parent's bound a node has shown nothing yet, so less headway keeps it going.
            gap = self._cutoff - best[-1]
            gap = min(gap, gap / 10 + 2 * abs(best[-1] - inherited))
            if len(best) > rounds + 1 and best[-1] - best[-1 - rounds] <= stall * gap:
                relaxation.shrink(self.cost)
                return max(bound, relaxation.bound)
            relaxation.step()
            best.append(max(best[-1], relaxation.bound))
            yield work
        return bound

    def _round(self, relaxation: Relaxation) -> Iterator[float]:
        self.offer(round_plan(relaxation))
        yield 4e-4 + 8e-5 * len(self.plan) + relaxation.work / 2

    def _dive(self, relaxation: Relaxation) -> Iterator[float]:
        """Look for a good plan: commit to what is nearly decided, let the rest respond, and repeat."""
        relaxation.settle()
        for turn in itertools.count():
            if relaxation.bound >= self._cutoff:
                return
            if turn % 4 == 3:
                yield from self._round(relaxation)
            if not commit(relaxation):
                yield from self._round(relaxation)
                return
            relaxation.settle()
            work = relaxation.work
            for _ in range(_PATIENCE // relaxation.stepper.steps):
                if relaxation.bound < self._cutoff:
                    relaxation.step()
                    yield work
