"""Branch and bound on one problem, by two explorers that meet after each share of work."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ...instances.arrays import Ints
from .explorer import Explorer
from .relaxation import Relaxation


class Tree:
    """No plan costs less than `bound`, and `plan` costs `cost`. A gap within `tolerance` counts as closed.

    At a window's cuts, `bound` is for plans that pay for their true seats, and `cost` can be less than that.
    """

    def __init__(
        self, root: Relaxation, plan: Ints, tolerance: float, bound: float = -math.inf, seed: int = 0
    ) -> None:
        problem = root.problem.window(slice(None))
        self.explorers = [Explorer(problem, root, plan, tolerance, 2 * seed + i) for i in range(2)]
        self.explorers[0].take_root()
        self.tolerance, self.bound = tolerance, bound

    @property
    def plan(self) -> Ints:
        return self.explorers[0].plan

    @property
    def cost(self) -> float:
        return self.explorers[0].cost

    @property
    def work(self) -> float:
        return sum(explorer.work for explorer in self.explorers)

    @property
    def n_nodes(self) -> int:
        return sum(explorer.n_nodes for explorer in self.explorers)

    @property
    def is_finished(self) -> bool:
        return self.bound >= self.cost - self.tolerance

    def price(self, plan: Ints) -> float:
        return self.explorers[0].problem.cost(plan)

    def offer(self, plan: Ints) -> None:
        """Take what is better in a plan."""
        first, second = self.explorers
        first.offer(plan)
        second.plan, second.cost = first.plan, first.cost

    def meet(self) -> None:
        """Pool the explorers' plans and bounds, and deal out the waiting nodes afresh."""
        first, second = self.explorers
        self.bound = max(self.bound, min(first.bound, second.bound))
        if second.cost < first.cost:
            first.plan, first.cost = second.plan, second.cost
        second.plan, second.cost = first.plan, first.cost
        nodes = [] if self.is_finished else sorted(first.waiting + second.waiting)
        idler, busier = sorted(self.explorers, key=lambda explorer: explorer.is_busy)
        idler.waiting, busier.waiting = nodes[::2], nodes[1::2]


def advance(
    trees: Sequence[Tree],
    share: float,
    is_stopped: Callable[[], bool] = lambda: False,
    run_each: Callable[..., Iterable[Any]] = map,
) -> float:
    """Give every explorer of `trees` a share of work, at once if `run_each` can. Returns the work done."""
    before = sum(tree.work for tree in trees)
    explorers = [explorer for tree in trees for explorer in tree.explorers]
    list(run_each(lambda explorer: explorer.advance(share, is_stopped), explorers))
    for tree in trees:
        tree.meet()
    return sum(tree.work for tree in trees) - before
