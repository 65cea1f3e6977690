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
from .branching import Answer, layout_values, next_question, safest_answers
from .relaxation import Relaxation
from .rounding import round_plan, splice
from .tune import P

_MEMORY = 2_000_000  # bytes for each slot that waiting nodes may hold; later ones start from the root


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
        self.work, self.is_finished, self.nodes = 0.0, False, 0
        self._steps = self._search(root)

    def advance(self, work: float, is_stopped: Callable[[], bool]) -> None:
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
            if cost < self.cost - 1e-12 * abs(cost):
                self.plan, self.cost = plan, cost

    @property
    def _cutoff(self) -> float:
        return self.cost - self.tolerance

    def _search(self, root: Relaxation) -> Iterator[float]:
        root.settle()
        bound = yield from self._climb(root, -math.inf)
        self.bound = max(self.bound, min(bound, self.cost))
        if bound < self._cutoff:
            yield from self._dive(root.copy())
        ages = itertools.count(1)
        waiting, pruned = [Node(bound, 0, (), root)], math.inf
        while waiting and self.bound < self._cutoff:
            bound, _, answers, start = heapq.heappop(waiting)
            if bound < self._cutoff:
                relaxation = start.copy()
            while bound < self._cutoff:
                self.nodes += 1
                for answer in answers:
                    answer.impose(relaxation.problem)
                relaxation.settle()
                bound = yield from self._climb(relaxation, bound)
                if bound >= self._cutoff:
                    break
                answer = next_question(relaxation)
                if P.get('t'): print(self.nodes, len(answers), f'{self.work:.2f} {self.bound:.3f} {bound:.3f} {relaxation.bound:.3f} {self.cost:.3f}', answer)
                if answer is None:
                    yield from self._round(relaxation)
                    bound = math.inf
                    break
                has_space = len(waiting) * relaxation.n_bytes < _MEMORY * len(self.plan)
                other = (*answers, answer._replace(yes=not answer.yes))
                heapq.heappush(
                    waiting, Node(bound, next(ages), other, relaxation.copy() if has_space else root)
                )
                answers = (*answers, answer)
                self.bound = max(self.bound, min(waiting[0].bound, pruned, self.cost))
                if bound > waiting[0].bound + P.get('pl', .25) * (self.cost - waiting[0].bound):  # too far from the best node to go on
                    heapq.heappush(
                        waiting, Node(bound, next(ages), answers, relaxation.copy() if has_space else root)
                    )
                    bound = math.inf
            pruned = min(pruned, bound)
            self.bound = max(self.bound, min(waiting[0].bound if waiting else math.inf, pruned, self.cost))

    def _climb(self, relaxation: Relaxation, inherited: float) -> Generator[float, None, float]:
        """Raise a node's bound until it stalls or prunes the node, and return it."""
        yield 2 * relaxation.work
        patience = P['look'] * 20 // relaxation.stepper.steps
        bound = yield from self._rise(relaxation, inherited, patience, P['stall'])
        if bound < self._cutoff and not layout_values(relaxation).any():
            # With whole layouts the node is most likely solved, and only needs more digits.
            yield from self._round(relaxation)
            bound = yield from self._rise(relaxation, bound, 4 * patience, 0.03)
            if bound < self._cutoff:
                yield from self._round(relaxation)
        return bound

    def _rise(
        self, relaxation: Relaxation, inherited: float, patience: int, stall: float
    ) -> Generator[float, None, float]:
        """Take rounds until `patience` of them close less than the share `stall` of the gap. Then shrink."""
        work, best = relaxation.work, [-math.inf]
        while (bound := max(inherited, relaxation.bound, best[-1])) < self._cutoff:
            gap = self._cutoff - best[-1]
            gap = min(gap, P.get('g0', .1) * gap + P.get('g1', 2) * abs(best[-1] - inherited))
            if len(best) > patience + 1 and best[-1] - best[-1 - patience] < stall * gap:
                relaxation.shrink(self.cost)
                return max(bound, relaxation.bound)
            relaxation.step()
            best.append(max(best[-1], relaxation.bound))
            yield work
        return bound

    def _round(self, relaxation: Relaxation) -> Iterator[float]:
        self.offer(round_plan(relaxation))
        yield 3e-4 + 5e-5 * len(self.plan) + relaxation.work

    def _dive(self, relaxation: Relaxation) -> Iterator[float]:
        """Look for a good plan: fix what is nearly decided, a few slots apart, and let the rest respond."""
        relaxation.settle()
        for turn in itertools.count():
            if relaxation.bound >= self._cutoff:
                return
            answers = safest_answers(relaxation, spacing=P.get('sp', 6))
            if turn % 4 == 0 or not answers:
                yield from self._round(relaxation)
            if not answers:
                return
            for answer in answers:
                answer.impose(relaxation.problem)
            relaxation.settle()
            for _ in range(P.get('dr', 60) // relaxation.stepper.steps):
                if relaxation.bound < self._cutoff:
                    relaxation.step()
                    yield 1.3 * relaxation.work
