"""The spending guard, which gives any proposer a competitive ratio.

Slot t adds G_t to a budget: the least that it could cost with everything started from nothing. A proposal
that would overdraw the budget is replaced by the myopic step, which costs at most G_t. With costs of at
least 0, G_t <= (1 + lambda) times what the optimum's placement costs to run.

G_0 alone would force a myopic first placement. But the optimum's first slot costs at least G_0, so that slot
may also borrow A, the start-ups within G_0, which are at most lambda G_0. Hence

    cost <= A + sum_t G_t <= (1 + lambda) optimum,

and no later proposal passes until the advance is repaid.

A quick lower bound stands in for G_t while it covers the proposal, so an exact solve is rare. Should that
solve reach its work limit within a factor beta of G_t, the ratio is beta (1 + lambda).
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ...instances.costs import Costs
from ...instances.instance import Instance
from ...instances.judge import judge
from ...instances.schedule import Placement
from .one_slot import best_placement, prices, solve_slot
from .rounding import at_most
from .slot import Slot

_QUICK_GAP, _QUICK_WORK = 0.05, 0.05


@dataclass
class Guard:
    """Each list has one entry a slot."""

    allowances: list[float] = field(default_factory=list)  # G_t or a lower bound; the first includes A
    lower_bounds: list[float] = field(default_factory=list)  # the same, less any gap that a solve left
    fired: list[bool] = field(default_factory=list)
    advance: float = 0.0  # A
    beta: float = 1.0
    _balance: float = 0.0  # negative until the advance is repaid

    def approve(self, slot: Slot, proposal: Placement) -> Placement:
        """`proposal` if the budget covers it, and otherwise the myopic step."""
        from_nothing = replace(slot.costs, previous=None)
        asked, advance, fired = prices(slot.costs, proposal)[0], 0.0, False
        allowance = proved = solve_slot(from_nothing, gap=_QUICK_GAP, work_limit=_QUICK_WORK).lower
        if not at_most(asked, self._balance + allowance):
            afresh = solve_slot(from_nothing)
            assert afresh.schedule is not None
            allowance, proved = afresh.upper, afresh.lower
            self.beta = max(self.beta, 1 + afresh.gap)
            if slot.previous is None:
                advance = self.advance = judge(from_nothing, afresh.schedule).by_component["startup"]
            fired = not at_most(asked, self._balance + allowance + advance)
            if fired:
                options = best_placement(slot.costs), afresh.schedule[0]
                proposal = options[prices(slot.costs, *options).argmin()]
        self._balance += allowance - float(prices(slot.costs, proposal)[0])
        self.allowances.append(allowance + advance)
        self.lower_bounds.append(proved + advance)
        self.fired.append(fired)
        return proposal


def startup_ratio(problem: Instance | Costs) -> float:
    """lambda: the largest start-up over the matching operating cost. Infinite if a cost is negative."""
    costs = problem.costs
    startup = np.vstack([costs.classifier_startup, costs.hub_startup])
    operating = np.vstack([costs.classifier.min(axis=0), costs.hub.min(axis=0)])
    if (operating < 0).any() or (startup[operating == 0] > 0).any():
        return math.inf
    return float((startup[operating > 0] / operating[operating > 0]).max(initial=0))
