"""Better plans: solve a few slots again, between the plan's placements on either side."""

from dataclasses import dataclass

import numpy as np

from ...instances.arrays import Ints
from .relaxation import Relaxation
from .tree import Tree
from .tune import P

_GOLDEN = 0.618034  # multiples of it spread evenly, and never repeat


@dataclass(frozen=True)
class Repair:
    slots: slice
    tree: Tree
    budget: float

    @property
    def is_over(self) -> bool:
        return self.tree.is_finished or self.tree.work >= self.budget

    def applied_to(self, plan: Ints) -> Ints:
        repaired = plan.copy()
        repaired[self.slots] = self.tree.plan
        return repaired


def next_repair(root: Relaxation, plan: Ints, tolerance: float, turn: int) -> Repair:
    """The repairs cover the horizon again and again, with more slots and more work each time."""
    slots = len(plan)
    sweep = turn * P["lns"] / (2 * slots)
    width = min(slots, int(P["lns"] * (1 + sweep / 2)))
    middle = int(turn * _GOLDEN % 1 * slots)
    start, stop = max(0, middle - width // 2), min(slots, middle + width - width // 2)
    window, startup = root.window(start, stop), root.problem.startup
    edges = np.arange(len(startup))[:, None]
    if start > 0:
        window.problem.charge(0, startup * (edges != plan[start - 1]))
    if stop < slots:
        window.problem.charge(-1, -startup * (edges == plan[stop]))
    return Repair(
        slice(start, stop),
        Tree(window, plan[start:stop], tolerance),
        window.work * P.get("lb", 200) * (1 + sweep),
    )
