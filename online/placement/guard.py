"""The spending guard, which gives any proposer a competitive ratio.

Slot t adds G_t to a budget: the least that it could cost with everything started from nothing. A proposal
that would overdraw the budget is replaced by the myopic step, which costs at most G_t. With costs of at
least 0, G_t <= (1 + lambda) times what the optimum's placement costs to run, so

    cost <= sum_t G_t <= (1 + lambda) optimum.

A quick lower bound stands in for G_t while it covers the proposal, so an exact solve is rare. Should that
solve reach its work limit within a factor beta of G_t, the ratio is beta (1 + lambda).
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ...instances.costs import Costs
from ...instances.instance import Instance
from ...instances.schedule import Placement
from .one_slot import best_placement, prices, solve_slot
from .rounding import at_most
from .slot import Slot

_QUICK_GAP = 0.05


@dataclass
class Guard:
    """Each list has one entry a slot."""

    allowances: list[float] = field(default_factory=list)  # what the budget gained
    lower_bounds: list[float] = field(default_factory=list)  # on the true G_t
    spending: list[float] = field(default_factory=list)
    fired: list[bool] = field(default_factory=list)
    _balance: float = 0.0

    @property
    def beta(self) -> float:
        """The most by which an allowance may exceed the true G_t, as a factor."""
        pairs = zip(self.allowances, self.lower_bounds, strict=True)
        factors = [found / bound if bound > 0 else math.inf for found, bound in pairs if found > bound]
        return max(factors, default=1.0)

    def approve(self, slot: Slot, proposal: Placement) -> Placement:
        """`proposal` if the budget covers it, and otherwise the myopic step."""
        from_nothing = replace(slot.costs, previous=None)
        asked = prices(slot.costs, proposal)[0]
        afresh = solve_slot(from_nothing, gap=_QUICK_GAP)
        allowance = afresh.lower
        if not at_most(asked, self._balance + allowance):
            afresh = solve_slot(from_nothing)
            allowance = afresh.upper
        fired = not at_most(asked, self._balance + allowance)
        if fired:
            assert afresh.schedule is not None
            options = best_placement(slot.costs), afresh.schedule[0]
            proposal = options[prices(slot.costs, *options).argmin()]
        cost = float(prices(slot.costs, proposal)[0])
        self._balance += allowance - cost
        self.allowances.append(allowance)
        self.lower_bounds.append(afresh.lower)
        self.spending.append(cost)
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
