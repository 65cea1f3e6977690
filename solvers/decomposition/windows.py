"""A bound that adds up over time: cut the horizon into windows, and solve each under prices at its cuts.

The windows together start from the relaxation's bound, and each adds its own gain. One tree for all the
slots would have to multiply the windows' cases instead.
"""

from itertools import pairwise

import numpy as np

from ...instances.arrays import Ints
from .cuts import CutPrices, choose_cuts
from .relaxation import Relaxation
from .tree import Tree

WIDTH = 12  # slots at first, on average, times the inertia
_RIPE = 0.1  # neighbours merge once their gaps are this share of what their cut loses


class Windows:
    """One tree a window. Neighbours that are all but solved, yet disagree at their cut, become one."""

    def __init__(self, root: Relaxation, plan: Ints, tolerance: float, width: int = WIDTH) -> None:
        self._root, self._tolerance = root, tolerance
        self._prices = CutPrices(root)
        self.cuts = choose_cuts(root, round(width * root.inertia))
        self.trees = [self._plant(start, stop, plan) for start, stop in pairwise(self.cuts)]

    @property
    def bound(self) -> float:
        return sum(tree.bound for tree in self.trees)

    @property
    def plan(self) -> Ints:
        return np.concatenate([tree.plan for tree in self.trees])

    def most_urgent(self) -> list[Tree]:
        """Up to two unfinished trees: new ones, then those with the widest gap for the work spent."""
        trees = [tree for tree in self.trees if not tree.is_finished]
        return sorted(
            trees, key=lambda tree: (tree.n_nodes > 0, (tree.bound - tree.cost) / (tree.work + 0.1))
        )[:2]

    def offer(self, plan: Ints) -> None:
        for tree, (start, stop) in zip(self.trees, pairwise(self.cuts), strict=True):
            tree.offer(plan[start:stop])

    def merge(self, plan: Ints) -> None:
        while ripe := [i for i in range(len(self.trees) - 1) if self._is_ripe(i, plan)]:
            i = max(ripe, key=self._disagreement)
            first, last = i, i + 2
            if self.cuts[last] - self.cuts[first] > 0.6 * len(plan):
                # So long a window is too dear to solve again for each neighbour: it takes in the solved ones.
                while first > 0 and self.trees[first - 1].is_finished:
                    first -= 1
                while last < len(self.trees) and self.trees[last].is_finished:
                    last += 1
            start, stop = self.cuts[first], self.cuts[last]
            merged = self._plant(start, stop, plan, sum(tree.bound for tree in self.trees[first:last]))
            merged.offer(self.plan[start:stop])
            self.trees[first:last] = [merged]
            del self.cuts[first + 1 : last]

    def _is_ripe(self, i: int, plan: Ints) -> bool:
        """Windows i and i + 1 lose far more at their cut than they can still gain apart."""
        pair = self.trees[i : i + 2]
        gap = sum(tree.cost - tree.bound for tree in pair if not tree.is_finished)
        if not gap:
            return self._disagreement(i) > 1e-3 * self._tolerance
        if gap == np.inf:
            return False
        # The best whole plan is within the merged window's reach, so the cut loses no more than this.
        stretches = zip(pair, pairwise(self.cuts[i:]), strict=False)
        loss = sum(tree.price(plan[start:stop]) - tree.cost for tree, (start, stop) in stretches)
        return gap < _RIPE * loss and gap < _RIPE * self._disagreement(i)

    def _plant(self, start: int, stop: int, plan: Ints, bound: float = -np.inf) -> Tree:
        window = self._root.window(start, stop)
        self._prices.charge(window.problem, start, stop)
        return Tree(window, plan[start:stop], self._tolerance * (stop - start) / len(plan), bound)

    def _disagreement(self, i: int) -> float:
        return self._prices.shortfall(self.cuts[i + 1], self.trees[i].plan[-1], self.trees[i + 1].plan[0])
