"""The yes-or-no questions that a search can ask, and which to ask next."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...instances.arrays import Floats
from .pool import IS_HUB, IS_LABELLED, IS_OPEN, Singles
from .problem import LABELLED, OPEN, Problem
from .relaxation import Relaxation

N_KINDS = 3  # questions about layouts are numbered as their features; N_KINDS + k is about classifier k
_WHOLE = 0.01  # a value this close to 0 or 1 counts as decided
_CLOSING_PACE = 0.02  # each turn of a dive gives up on shares that much larger
_DIVE_SPACING = 9  # slots, times the inertia


class Answer(NamedTuple):
    """In this slot, is this edge open, labelled, the hub, or the host of this classifier?"""

    slot: int
    kind: int
    edge: int
    yes: bool

    def impose(self, problem: Problem) -> None:
        slot, kind, edge, yes = self
        k = kind - N_KINDS
        if kind >= IS_HUB:
            costs = problem.hub[slot] if kind == IS_HUB else problem.host[slot, :, k]
            costs[(np.arange(len(costs)) == edge) != yes] = np.inf
        level = LABELLED if kind == IS_LABELLED or k >= problem.first_online else OPEN
        if yes and kind != IS_HUB:
            problem.lowest[slot, edge] = max(problem.lowest[slot, edge], level)
        elif kind < IS_HUB:
            problem.highest[slot, edge] = min(problem.highest[slot, edge], level - 1)


def layout_values(relaxation: Relaxation) -> Singles:
    """The fractional answers about layouts, with 0 for the decided ones: T x 3 x I."""
    return _undecided(relaxation.problem, relaxation.pool.mixture())


def next_question(relaxation: Relaxation) -> Answer | None:
    """The question to branch on, with its likelier answer. None if only one plan is left."""
    values = layout_values(relaxation)
    if values.any():
        # A doubt that lasts matters more, and its middle settles the most.
        doubt = np.minimum(values, 1 - values)
        span = 1 + 2 * round(3 * relaxation.inertia**0.5)
        lasting = np.abs(uniform_filter1d(doubt, span, axis=0, mode="constant"))
        return _most(values * (1 - values) * np.sqrt(lasting), values)
    problem = relaxation.problem
    values = np.dstack([relaxation.pool.mixture()[:, IS_HUB], relaxation.point.x]).transpose(0, 2, 1)
    allowed = np.dstack([problem.hub, problem.host]).transpose(0, 2, 1) < np.inf
    undecided = allowed & (allowed.sum(axis=2, keepdims=True) > 1)
    if not undecided.any():
        return None
    return _most(undecided * (1 + np.minimum(values, 1 - values) + 1e-3 * values), values, IS_HUB)


def commit(relaxation: Relaxation, rng: np.random.Generator, turn: int) -> bool:
    """A dive's turn: fix what is all but decided, and say yes to a likely question every few slots.

    A yes alone leaves the other edges free to make up a new fraction, so the other slots say no to their
    unlikely ones. False if nothing was in doubt.
    """
    problem, pool, mixture = relaxation.problem, relaxation.pool, relaxation.pool.mixture()
    values, first_kind = _undecided(problem, mixture), IS_OPEN
    if not values.any():
        values = _only_fractions(relaxation.point.x * (problem.host < np.inf)).transpose(0, 2, 1)
        first_kind = N_KINDS
    if not values.any():
        return False
    problem.lowest[:] = np.maximum(problem.lowest, (mixture[:, :IS_HUB] > 0.9).sum(axis=1))
    unlikely = np.full((len(values), 1, 1), min(0.5, _CLOSING_PACE * (turn + 1)))
    spacing = round(_DIVE_SPACING * relaxation.inertia)
    for start in range(0, len(values), spacing):
        stretch = values[start : start + spacing]
        if stretch.any():
            luck = 1 + rng.random(stretch.shape, np.float32) / 2
            slot, kind, edge, _ = _most(stretch * luck, stretch, first_kind)
            Answer(start + slot, kind, edge, yes=True).impose(problem)
            unlikely[start + slot] = _WHOLE / 10
    likeliest = pool.features[np.arange(len(values)), pool.share.argmax(axis=1)]  # keeps the slot feasible
    is_kept = (mixture >= unlikely) | (likeliest > 0)
    problem.highest[:] = np.clip(is_kept[:, :IS_HUB].sum(axis=1), problem.lowest, problem.highest)
    problem.hub[~is_kept[:, IS_HUB]] = np.inf
    return True


def _undecided(problem: Problem, mixture: Singles) -> Singles:
    values = _only_fractions(mixture[:, :N_KINDS])
    values[:, IS_LABELLED] *= problem.dispatch > 0  # free labels decide nothing
    return values


def _only_fractions(values: Singles) -> Singles:
    return values * ((values > _WHOLE) & (values < 1 - _WHOLE))


def _most(score: Floats | Singles, values: Singles, first_kind: int = IS_OPEN) -> Answer:
    slot, kind, edge = map(int, np.unravel_index(score.argmax(), score.shape))
    return Answer(slot, first_kind + kind, edge, bool(values[slot, kind, edge] >= 0.5))
