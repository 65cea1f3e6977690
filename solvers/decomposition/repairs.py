"""Better plans, from searching a small part of the problem while the rest stays as it is."""

import numpy as np

from ...instances.arrays import Ints
from .relaxation import Relaxation
from .tree import Tree
from .tune import P

_GOLDEN = 0.618034  # its multiples spread evenly, and never repeat


class Repairs:
    """One repair at a time, of two kinds.

    Whenever the windows have found new layouts, keep those and seat the classifiers afresh over the whole
    horizon. Otherwise solve a few slots again, between the plan's placements on either side.
    """

    def __init__(self, root: Relaxation) -> None:
        self._root, self._turn = root, 0
        self._tree: Tree | None = None
        self._slots, self._budget = slice(0), 0.0
        self._seated, self._next_seating = b"", 0.0
        self.work = self.paid_off = 0.0  # the search's work when a repair last helped

    def is_due(self, work: float) -> bool:
        """Repairs get up to half of the search's work while they help, and then less and less."""
        return self.work < P["share"] * min(work, self.paid_off + 0.2 * work)

    def tree(self, plan: Ints, draft: Ints, tolerance: float) -> Tree:
        if self._tree is None and not self.work:
            self._slots, self._tree = slice(None), Tree(self._root.window(0, len(plan)), plan, tolerance)
        elif self._tree is None:
            layouts = self._root.problem.levels(draft).tobytes() + draft[:, -1].tobytes()
            if layouts != self._seated and self.work >= self._next_seating:
                self._seated, self._tree = layouts, self._reseat(draft, tolerance)
            else:
                self._tree = self._revisit(plan, tolerance)
        return self._tree

    def harvest(self, plan: Ints) -> Ints | None:
        """The plan after the current repair, once that is over."""
        tree = self._tree
        if tree is None or not (tree.is_finished or (tree.nodes and tree.work >= self._budget)):
            return None
        self._tree, self.work = None, self.work + tree.work
        if not self._budget and self.work > tree.work:
            self._next_seating = self.work + tree.work
        repaired = plan.copy()
        repaired[self._slots] = tree.plan
        if P.get('v') and tree.work>.2: print('   repair', self._slots, f"{tree.work:.2f} {tree.nodes}n gap {tree.cost-tree.bound:.1f} gain {self._root.problem.cost(plan)-self._root.problem.cost(repaired):.1f}")
        return repaired

    def _reseat(self, draft: Ints, tolerance: float) -> Tree:
        self._slots, self._budget = slice(None), 0.0
        whole = self._root.window(0, len(draft))
        whole.problem.fix_layouts(draft, np.ones(len(draft), dtype=bool))
        return Tree(whole, draft, tolerance)

    def _revisit(self, plan: Ints, tolerance: float) -> Tree:
        """These cover the horizon again and again, with more slots and more work each time."""
        self._turn += 1
        slots, startup = len(plan), self._root.problem.startup
        growth = 1 + self._turn * P["lns"] / (4 * slots)
        middle, reach = self._turn * _GOLDEN % 1 * slots, growth * P["lns"] / 2
        margin = P.get('margin', 0)
        start, stop = max(0, round(middle - reach - margin)), min(slots, round(middle + reach + margin))
        window, edges = self._root.window(start, stop), np.arange(len(startup))[:, None]
        window.problem.fix_layouts(plan[start:stop], abs(np.arange(start, stop) + 0.5 - middle) > reach)
        if start > 0:
            window.problem.charge(0, startup * (edges != plan[start - 1]))
        if stop < slots:
            window.problem.charge(-1, -startup * (edges == plan[stop]))
        self._slots, self._budget = slice(start, stop), P.get("lb", 200) * window.work * growth
        return Tree(window, plan[start:stop], tolerance)
