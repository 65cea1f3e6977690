"""The yes-or-no questions that a search can ask, and which to ask next."""

from typing import NamedTuple

import numpy as np

from ...instances.arrays import Floats
from .pool import IS_HUB, IS_LABELLED, IS_OPEN
from .problem import LABELLED, OPEN, Problem
from .relaxation import Relaxation
from .tune import P

N_KINDS = 3  # questions about layouts are numbered as their features; N_KINDS + k is about classifier k
_WHOLE = 0.01  # a value this close to 0 or 1 counts as decided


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


def layout_values(relaxation: Relaxation) -> Floats:
    """The fractional answers about layouts, with 0 for the decided ones: T x 3 x I."""
    problem = relaxation.problem
    values = relaxation.pool.mixture()[:, :N_KINDS]
    values[:, IS_LABELLED] *= problem.dispatch > 0  # free labels decide nothing
    return _only_fractions(values)


def host_values(relaxation: Relaxation) -> Floats:
    """The same about classifiers: T x N x I."""
    return _only_fractions(relaxation.point.x * (relaxation.problem.host < np.inf)).transpose(0, 2, 1)


def next_question(relaxation: Relaxation) -> Answer | None:
    """The question to branch on, with its likelier answer. None if only one plan is left."""
    values = layout_values(relaxation)
    if values.any():
        doubt = np.minimum(values, 1 - values)
        # A doubt that lasts matters more, and its middle settles the most.
        lasting = doubt.copy()
        for shift in range(1, P["smooth"] + 1):
            lasting[shift:] += doubt[:-shift]
            lasting[:-shift] += doubt[shift:]
        lasting[:, IS_HUB] *= P.get('hw', 1)
        lasting[:, IS_OPEN] *= P.get('ow', 1)
        return _most(doubt * lasting, values)
    problem = relaxation.problem
    allowed = np.concatenate([problem.hub[:, None], problem.host.transpose(0, 2, 1)], axis=1) < np.inf
    values = np.concatenate(
        [relaxation.pool.mixture()[:, IS_HUB, None], relaxation.point.x.transpose(0, 2, 1)], 1
    )
    is_open = allowed & (allowed.sum(axis=2, keepdims=True) > 1)
    if not is_open.any():
        return None
    return _most(is_open * (1 + np.minimum(values, 1 - values) + 1e-3 * values), values, IS_HUB)


def safest_answers(relaxation: Relaxation, spacing: int) -> list[Answer]:
    """For a dive: in each stretch of slots, yes to the question that is nearest to it."""
    values, first_kind = layout_values(relaxation), IS_OPEN
    if not values.any():
        values, first_kind = host_values(relaxation), N_KINDS
    answers = []
    for start in range(0, len(values), spacing):
        stretch = values[start : start + spacing]
        if stretch.any():
            slot, kind, edge, _ = _most(stretch, stretch, first_kind)
            answers.append(Answer(start + slot, kind, edge, True))
    return answers


def _only_fractions(values: Floats) -> Floats:
    return values * ((values > _WHOLE) & (values < 1 - _WHOLE))


def _most(score: Floats, values: Floats, first_kind: int = IS_OPEN) -> Answer:
    slot, kind, edge = map(int, np.unravel_index(score.argmax(), score.shape))
    return Answer(slot, first_kind + kind, edge, bool(values[slot, kind, edge] >= 0.5))
