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
        bound = yield from self._climb(root, -math.inf, patience=8)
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
                bound = yield from self._climb(relaxation, bound, patience=P["look"])
                if bound >= self._cutoff:
                    break
                answer = next_question(relaxation)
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
                if bound > (waiting[0].bound + self.cost) / 2:  # too far from the best node to go on
                    heapq.heappush(
                        waiting, Node(bound, next(ages), answers, relaxation.copy() if has_space else root)
                    )
                    bound = math.inf
            pruned = min(pruned, bound)
            self.bound = max(self.bound, min(waiting[0].bound if waiting else math.inf, pruned, self.cost))

    def _climb(self, relaxation: Relaxation, bound: float, patience: int) -> Generator[float, None, float]:
        """Raise a node's bound until it stalls or prunes the node, and return it."""
        work, best = relaxation.work, [relaxation.bound]
        yield 3 * work
        stall, rounded = P["stall"], False
        while best[-1] < self._cutoff:
            relaxation.step()
            best.append(max(best[-1] if len(best) > 1 else -math.inf, relaxation.bound))
            yield work
            if len(best) > patience + 1 and best[-1] - best[-1 - patience] < stall * (
                self._cutoff - best[-1]
            ):
                if best[-1] >= self._cutoff:
                    break
                relaxation.shrink(self.cost)
                best[-1] = max(best[-1], relaxation.bound)
                if rounded or best[-1] >= self._cutoff or layout_values(relaxation).any():
                    break
                # With whole layouts the node is most likely solved, and only needs more digits.
                yield from self._round(relaxation)
                patience, stall, rounded = 12, 0.03, True
        if rounded and best[-1] < self._cutoff:
            yield from self._round(relaxation)
        return max(bound, *best)

    def _round(self, relaxation: Relaxation) -> Iterator[float]:
        self.offer(round_plan(relaxation))
        yield 3e-4 + 5e-5 * len(self.plan) + relaxation.work

    def _dive(self, relaxation: Relaxation) -> Iterator[float]:
        """Look for a good plan: fix what is nearly decided, a few slots apart, and let the rest respond."""
        relaxation.settle()
        for turn in itertools.count():
            if relaxation.bound >= self._cutoff:
                return
            answers = safest_answers(relaxation, spacing=6)
            if turn % 4 == 0 or not answers:
                yield from self._round(relaxation)
            if not answers:
                return
            for answer in answers:
                answer.impose(relaxation.problem)
            relaxation.settle()
            for _ in range(3):
                if relaxation.bound < self._cutoff:
                    relaxation.step()
                    yield 1.3 * relaxation.work
