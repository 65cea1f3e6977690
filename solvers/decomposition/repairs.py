"""Better plans, from searching a part of the problem while the rest stays as it is."""

import numpy as np

from ...instances.arrays import Ints
from .relaxation import Relaxation
from .tree import Tree

WIDTH = 16  # slots in a revisit, at first; more with inertia
_GOLDEN = 0.618034  # its multiples spread evenly, and never repeat


class Repairs:
    """One repair at a time. The first is a dive over the whole horizon.

    After it, when the windows have found new layouts, cross those with the plan's in another dive. Otherwise
    solve a few slots again, between the plan's placements on either side.
    """

    def __init__(self, root: Relaxation, width: int = WIDTH) -> None:
        self._root, self._width, self._revisits = root, width * root.inertia**0.5, 0
        self._tree: Tree | None = None
        self._slots, self._budget = slice(None), 0.0
        self._crossed, self._next_crossing = b"", 0.0
        self._is_crossing = False
        self._work = 0.0
        self.last_helped = 0.0  # on the clock of the whole search's work

    def is_due(self, work: float) -> bool:
        """Repairs get half of the search's work while they help, and a tenth in the long run."""
        return self._work <= min(work, self.last_helped + 0.2 * work) / 2

    def tree(self, plan: Ints, draft: Ints, tolerance: float) -> Tree:
        """The search of the current repair. `draft` is the windows' plans, joined."""
        if self._tree is None:
            self._slots, self._budget, self._is_crossing = slice(None), 0.0, False
            layouts = self._root.problem.levels(draft).tobytes() + draft[:, -1].tobytes()
            if not self._work:
                self._tree = Tree(self._root.window(0, len(plan)), plan, tolerance)
            elif layouts != self._crossed and self._work >= self._next_crossing:
                self._crossed, self._is_crossing = layouts, True
                self._tree = self._cross(plan, draft, tolerance)
            else:
                self._tree = self._revisit(plan, tolerance)
        return self._tree

    def harvest(self, plan: Ints) -> Ints | None:
        """The plan after the current repair, once that is over: when it has dived and spent its budget."""
        tree = self._tree
        if tree is None or not (tree.is_finished or (tree.n_nodes and tree.work >= self._budget)):
            return None
        if self._is_crossing:
            self._next_crossing = 1.5 * self._work + 3 * tree.work
        self._tree, self._work = None, self._work + tree.work
        repaired = plan.copy()
        repaired[self._slots] = tree.plan
        return repaired

    def _cross(self, plan: Ints, draft: Ints, tolerance: float) -> Tree:
        whole = self._root.window(0, len(draft))
        whole.problem.confine(plan, draft)
        return Tree(whole, plan, tolerance)

    def _revisit(self, plan: Ints, tolerance: float) -> Tree:
        """Revisits cover the horizon again and again, and grow.

        Most are one dive over a long stretch. Every fifth branches, on a stretch half as long.
        """
        self._revisits += 1
        slots, startup = len(plan), self._root.problem.startup
        growth = 1 + self._revisits * self._width / (16 * slots)
        branches = self._revisits % 5 == 0
        middle, reach = self._revisits * _GOLDEN % 1 * slots, growth * self._width / (1 + branches)
        start, stop = max(0, int(middle - reach)), min(slots, int(middle + reach) + 1)
        window, edges = self._root.window(start, stop), np.arange(len(startup))[:, None]
        if start > 0:
            window.problem.charge(0, startup * (edges != plan[start - 1]))
        if stop < slots:
            window.problem.charge(-1, -startup * (edges == plan[stop]))
        self._slots, self._budget = slice(start, stop), branches * 200 * window.work * growth
        return Tree(window, plan[start:stop], tolerance, seed=self._revisits)
