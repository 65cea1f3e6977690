"""The weighted vote that every ensemble here uses, and its mistake bound."""

import math
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ...instances.arrays import Floats
from ...instances.votes import Signs, is_wrong, signs

_LEAST_LOG_WEIGHT = -200.0  # far below what a sum of floats can notice, far above underflow
_ROUNDING = 1e-9  # a sum nearer to 0 than this is done again in fractions


class WeightedVote:
    """An expert's weight is discount ** (its loss so far). Only the losses are kept, so nothing underflows.

    Arrays are samples x experts, or samples x groups x experts for one vote in each group.
    """

    def __init__(self, discount: float, ties: str = "strict") -> None:
        self._discount, self._ties = discount, ties
        self._losses: NDArray | int = 0

    def majority(self, votes: Signs, labels: Signs) -> Signs:
        """The exact sign of each weighted sum of votes, where a mistake is a loss of 1."""
        mistakes = self._record(is_wrong(votes, labels, self._ties))
        # An abstainer must not set the scale: it could be far ahead of all who vote.
        mistakes[votes == 0] = np.iinfo(np.int64).max
        sums = (self._weights(mistakes) * votes).sum(axis=-1)
        result = signs(sums)
        for index in zip(*np.nonzero((np.abs(sums) < _ROUNDING) & votes.any(axis=-1)), strict=True):
            result[index] = _exact_sign(votes[index].tolist(), mistakes[index].tolist(), self._discount)
        return result

    def mean(self, opinions: Floats, losses: NDArray) -> Floats:
        """Each weighted mean of real opinions."""
        weights = self._weights(self._record(losses))
        return (weights * opinions).sum(axis=-1) / weights.sum(axis=-1)

    def _record(self, losses: NDArray) -> NDArray:
        """Add these losses to the totals, and return the totals as they stood before each sample."""
        totals = np.insert(np.cumsum(losses, axis=0), 0, 0, axis=0) + self._losses
        self._losses = totals[-1].copy()
        return totals[:-1]

    def _weights(self, losses: NDArray) -> Floats:
        behind = losses - losses.min(axis=-1, keepdims=True)
        return np.exp(np.maximum(behind * math.log(self._discount), _LEAST_LOG_WEIGHT))


def _exact_sign(votes: list[int], mistakes: list[int], discount: float) -> int:
    """The sign of sum(vote * discount ** mistakes) by Horner's rule, from the heaviest expert down."""
    top, bottom = _as_fraction(discount)
    total, scale, level = 0, 1, 0  # the sum so far is total / scale, in units of discount ** level
    for count, vote in sorted(pair for pair in zip(mistakes, votes, strict=True) if pair[1]):
        while level < count and 0 < abs(total) <= len(votes) * scale:
            total, scale, level = total * bottom, scale * top, level + 1
        if abs(total) > len(votes) * scale:
            break
        total, level = total + vote * scale, count
    return (total > 0) - (total < 0)


@cache
def _as_fraction(discount: float) -> tuple[int, int]:
    """The fraction that was meant: 0.2 is 1/5, so five experts tie with one that has a mistake fewer."""
    simple = Fraction(float(discount)).limit_denominator(10**6)
    return (simple if float(simple) == discount else float(discount)).as_integer_ratio()


def mistake_bound(best_mistakes: float, n_experts: int, discount: float) -> float:
    """WM(G, n, theta): the most mistakes of a strict weighted majority whose best expert makes G."""
    return (best_mistakes * math.log(1 / discount) + math.log(n_experts)) / math.log(2 / (1 + discount))
