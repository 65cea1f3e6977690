"""A bound that adds up over time: cut the horizon into windows, and solve each under prices at its cuts.

For any m between 0 and c, a start-up c [x_t - x_{t-1}]^+ costs at least m x_t - m x_{t-1}, which splits
between the two sides. With the relaxation's m, the windows together start from its bound, and each adds
its own gain. One tree for all the slots would have to multiply the windows' cases instead.
"""

from itertools import pairwise

import numpy as np

from ...instances.arrays import Ints
from .branching import layout_values
from .relaxation import Relaxation
from .tree import Tree

WIDTH = 12  # slots, at first and on average


class Windows:
    """One tree a window. Neighbours that are solved, yet disagree at their cut, become one."""

    def __init__(self, root: Relaxation, plan: Ints, tolerance: float, width: int = WIDTH) -> None:
        self._root, self._tolerance = root, tolerance
        self._prices = root.cut_prices()
        self.cuts = _choose_cuts(root, width)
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
        while True:
            pairs = [
                i for i, pair in enumerate(pairwise(self.trees)) if all(tree.is_finished for tree in pair)
            ]
            i = max(pairs, key=self._disagreement, default=None)
            if i is None or self._disagreement(i) <= 1e-3 * self._tolerance:
                return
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

    def _plant(self, start: int, stop: int, plan: Ints, bound: float = -np.inf) -> Tree:
        window = self._root.window(start, stop)
        window.problem.charge(0, self._prices[start])
        window.problem.charge(-1, -self._prices[stop])
        return Tree(window, plan[start:stop], self._tolerance * (stop - start) / len(plan), bound)

    def _disagreement(self, i: int) -> float:
        """How much more the start-ups after window i cost than their prices say."""
        before, after = self.trees[i].plan[-1], self.trees[i + 1].plan[0]
        prices, each = self._prices[self.cuts[i + 1]], np.arange(len(after))
        priced = (prices[after, each] - prices[before, each]).sum()
        return float(self._root.problem.moving_costs(before, after) - priced)


def _choose_cuts(root: Relaxation, width: int) -> list[int]:
    """Cut where the relaxation is surest of itself and pays no toll, which a cut would lose."""
    values, slots = layout_values(root), len(root.rates)
    doubt = np.minimum(values, 1 - values).sum(axis=(1, 2))
    harm = (
        np.convolve(doubt, [1, 2, 3, 3, 2, 1])[2 : slots + 2] / 12
        + root.point.toll[:-1].sum(axis=1) / root.unit
    )
    cuts = [0]
    while slots - cuts[-1] > 1.5 * width:
        first, last = cuts[-1] + width // 2, min(cuts[-1] + 3 * width // 2, slots - width // 2)
        cuts.append(first + int(harm[first : last + 1].argmin()))
    return [*cuts, slots]
