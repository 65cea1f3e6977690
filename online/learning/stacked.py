"""`stacked`, our own learner: it adds scores up, where Algorithm 4 can only follow the best."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...instances.arrays import Floats
from ...instances.streams.stream import Stream, check_stream_size
from ...instances.votes import Votes, signs
from .base import Answer, BlockLearner, Step, check_fraction
from .block import Block
from .passive_aggressive import row_arrays
from .vote import WeightedVote, mistake_bound

_SMOOTHING = 0.1  # keeps a feature that has hardly been seen from getting a full weight


@dataclass(frozen=True, kw_only=True)
class Stacked(BlockLearner):
    """Three online stages, the same in both settings, then a vote that carries the guarantee.

    1. AROW weighs the offline scores, their mean, a contrast of the two class means and a constant.
    2. PA-I learns from the features what that score leaves over.
    3. AROW weighs the scores of stage 1, stage 2 and a plain PA-I.

    The result joins the K offline classifiers and the plain PA-I in Algorithm 4's weighted majority.
    """

    theta: float = 0.2

    def start(self, stream: Stream, ties: str) -> Step:
        check_fraction("theta", self.theta)
        plain, residual = self.online_models(stream), self.online_models(stream)
        contrast = _Contrast(stream.n_features)
        first, last = _Arow(stream.n_offline + 3), _Arow(3)
        vote, spread = WeightedVote(self.theta, ties), max(stream.n_offline, 1)

        def step(block: Block) -> Answer:
            offline, alone = block.offline_scores, plain(block)
            # The mean may gain weight quickly; each score on its own, only as the evidence comes in.
            inputs = [
                offline / spread**0.5,
                offline.sum(axis=1) / spread,
                contrast(block),
                np.ones(len(alone)),
            ]
            transferred = first(inputs, block)
            corrected = residual(block, transferred[:, None])
            stack = last([transferred, corrected, alone], block)
            votes = signs(np.column_stack([offline, alone, stack]))
            return Answer(vote.majority(votes, block.labels), votes)

        return step


def stacked_bound(votes: Votes, theta: float = 0.2) -> float:
    """The most mistakes that a run of `stacked` with these K + 2 votes can make under strict ties."""
    check_fraction("theta", theta)
    return mistake_bound(int(votes.classifier_mistakes().min()), votes.votes.shape[1], theta)


class _Arow:
    """AROW (Crammer et al. 2009) with r = 1: a second-order linear learner, for a few dense inputs."""

    def __init__(self, n_inputs: int) -> None:
        check_stream_size(n_inputs, n_inputs, "the covariance of the offline scores")
        self._weights, self._covariance = np.zeros(n_inputs), np.eye(n_inputs)

    def __call__(self, inputs: list[Floats], block: Block) -> Floats:
        # arcsinh leaves usual scores nearly alone, and keeps huge ones from ruining the covariance.
        columns = np.ascontiguousarray(np.arcsinh(np.column_stack(inputs)))
        return _learn_arow(columns, block.labels.astype(np.float64), self._weights, self._covariance)


class _Contrast:
    """Like naive Bayes, it trusts a rare feature at once, where PA-I needs several updates."""

    def __init__(self, n_features: int) -> None:
        self._sums, self._counts = np.zeros((n_features, 2)), np.ones(2)

    def __call__(self, block: Block) -> Floats:
        return _learn_contrast(*row_arrays(block), self._sums, self._counts)


@njit(cache=True)
def _learn_arow(inputs: Floats, labels: Floats, weights: Floats, covariance: Floats) -> Floats:
    """The scores w . z.

    Inside the margin, with v = S z: w += (y - w . z) v / (1 + z . v), and S -= v v' / (1 + z . v).
    """
    size = len(weights)
    scores, direction = np.zeros(len(labels)), np.empty(size)
    for sample in range(len(labels)):
        for i in range(size):
            scores[sample] += weights[i] * inputs[sample, i]
        if labels[sample] * scores[sample] >= 1.0:
            continue
        variance = 1.0
        for i in range(size):
            direction[i] = 0.0
            for j in range(size):
                direction[i] += covariance[i, j] * inputs[sample, j]
            variance += direction[i] * inputs[sample, i]
        for i in range(size):
            weights[i] += (labels[sample] - scores[sample]) * direction[i] / variance
            for j in range(size):
                covariance[i, j] -= direction[i] * direction[j] / variance
    return scores


@njit(cache=True)
def _learn_contrast(
    starts: NDArray, columns: NDArray, values: Floats, labels: Floats, sums: Floats, counts: Floats
) -> Floats:
    """The scores w . x / |x|, where w = (p - n) / (|p| + |n| + smoothing / t) for the class means p and n."""
    scores = np.zeros(len(labels))
    for sample in range(len(labels)):
        length = 0.0
        for entry in range(starts[sample], starts[sample + 1]):
            length += values[entry] ** 2
        if length == 0.0:
            continue
        length, side, smoothing = length**0.5, int(labels[sample] > 0), _SMOOTHING / (counts[0] + counts[1])
        for entry in range(starts[sample], starts[sample + 1]):
            column, value = columns[entry], values[entry] / length
            negative, positive = sums[column, 0] / counts[0], sums[column, 1] / counts[1]
            scores[sample] += value * (positive - negative) / (abs(positive) + abs(negative) + smoothing)
            sums[column, side] += value
        counts[side] += 1.0
    return scores
