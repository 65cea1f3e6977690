"""The weights and the mistake term of (1) and (5), as printed and exactly linearised.

A vote times the true label is its agreement: +1 if right, -1 if wrong and 0 if it abstains. All the weight on
one classifier is optimal, and makes every weighted sum whole, so asking for a margin in (0, 1] loses nothing.
"""

from typing import Any

import numpy as np
import pyomo.core as pyo
from pyomo.core.expr import Expr_if

from ..instances.votes import Votes
from .algebra import Linear
from .numbered import Numbered

MARGIN = 0.5  # a weighted sum counts as positive from here on
_TOLERANCE = 1e-6  # a solver's zero, when the printed objective is evaluated


def add_mistakes(paper: Numbered, hub: Linear, votes: Votes, ties: str) -> tuple[Linear, Any]:
    """The binary `mistake[m]`, and the printed nonlinear count. `hub[m, i]` is y in sample m's slot."""
    agreement = (votes.votes.T * votes.labels).T.astype(float)
    weigh = _homogeneous if votes.setting == "homogeneous" else _heterogeneous
    score, printed_scores = weigh(paper, hub, agreement)

    mistake = paper.variables("mistake", (votes.n_samples,))
    needed = MARGIN if ties == "strict" else 0.0
    paper.require("counted", score + (1 + needed) * mistake >= needed)
    wrong_up_to = 0 if ties == "strict" else -1
    return mistake, sum(Expr_if(_sign(printed) <= wrong_up_to, 1, 0) for printed in printed_scores)


def _homogeneous(paper: Numbered, hub: Linear, agreement: np.ndarray) -> tuple[Linear, list]:
    """z[m,k,i] weighs offline classifier k, and w[m,i] the online one."""
    (samples, edges), offline = hub.shape, agreement.shape[1] - 1
    z = paper.variables("z", (samples, offline, edges), pyo.UnitInterval)
    w = paper.variables("w", (samples, edges), pyo.UnitInterval)
    paper.constraint("1a", z <= hub[:, None])
    paper.constraint("1b", w <= hub)
    paper.constraint("1e", z.sum(1, 2) + w.sum(1) == 1)
    score = (agreement[:, :offline, None] * z).sum(1, 2) + (agreement[:, offline:] * w).sum(1)
    return score, paper.each(score)


def _heterogeneous(paper: Numbered, hub: Linear, agreement: np.ndarray) -> tuple[Linear, list]:
    """W[m,k,iota,i] weighs a base classifier within strong classifier k, and P[m,k,i] that strong one."""
    (samples, edges), groups = hub.shape, agreement.shape[:2]
    outer = paper.variables("P", (*groups, edges), pyo.UnitInterval)
    inner = paper.variables("W", (*groups, 3, edges), pyo.UnitInterval)
    paper.constraint("5a", outer <= hub[:, None])
    paper.constraint("5b", inner <= hub[:, None, None])
    paper.constraint("5e", outer.sum(1, 2) == 1)
    paper.constraint("5f", inner.sum(2, 3) == 1)

    # A strong vote is the sign of its base votes' weighted sum: right - wrong.
    base = (agreement[..., None] * inner).sum(2)
    right, wrong = paper.variables("right", groups), paper.variables("wrong", groups)
    paper.require("one_sign", right + wrong <= 1)
    paper.require("sign_from_below", base.sum(2) >= MARGIN * right - wrong)
    paper.require("sign_from_above", base.sum(2) <= right - MARGIN * wrong)
    weight = outer.sum(2)
    score = _product(paper, "right", weight, right) - _product(paper, "wrong", weight, wrong)

    printed = [
        sum(p * _sign(vote) for p, vote in zip(paper.each(outer[m]), paper.each(base[m]), strict=True))
        for m in range(samples)
    ]
    return score.sum(1), printed


def _product(paper: Numbered, name: str, weight: Linear, switch: Linear) -> Linear:
    """weight * switch, which McCormick's inequalities give exactly, since `switch` is binary."""
    product = paper.variables(f"weight_{name}", switch.shape, pyo.UnitInterval)
    paper.require(f"weight_{name}_at_most", product <= weight)
    paper.require(f"weight_{name}_off", product <= switch)
    paper.require(f"weight_{name}_on", product >= weight + switch - 1)
    return product


def _sign(value: Any) -> Any:
    return Expr_if(value >= _TOLERANCE, 1, Expr_if(value <= -_TOLERANCE, -1, 0))
