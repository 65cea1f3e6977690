"""A user's learner: any object with `predict(sample)` and `update(sample, label)`."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple, Protocol

import numpy as np

from ...instances.arrays import Bools, Floats, Ints
from ...instances.errors import InputError
from ...instances.streams.stream import Stream
from .base import Answer, BlockLearner, Step
from .block import Block


class Sample(NamedTuple):
    """One sample without its label. The arrays are read-only."""

    columns: Ints  # of the features that are not 0
    values: Floats  # of those features
    n_features: int
    offline_scores: Floats  # K
    views: Bools | None  # K x d, in the heterogeneous setting
    rng: np.random.Generator  # seeded afresh for each run

    @property
    def features(self) -> Floats:
        """All d features, as a dense vector."""
        dense = np.zeros(self.n_features)
        dense[self.columns] = self.values
        return dense


class Learner(Protocol):
    def predict(self, sample: Sample) -> float:
        """A score, whose sign is the predicted label."""

    def update(self, sample: Sample, label: int) -> None:
        """Learn the label, -1 or +1, of the sample that was just predicted."""


@dataclass(frozen=True, kw_only=True)
class Plugged(BlockLearner):
    """Hands a block to a user's learner one sample at a time, each label only after its prediction."""

    learner: Learner
    seed: int

    def start(self, stream: Stream, ties: str) -> Step:
        rng = np.random.default_rng(self.seed)

        def step(block: Block) -> Answer:
            rows, scores = block.features, []
            rows.indices.flags.writeable = rows.data.flags.writeable = False
            for index, label in enumerate(block.labels.tolist()):
                entries = slice(*rows.indptr[index : index + 2])
                offline = block.offline_scores[index]
                sample = Sample(
                    rows.indices[entries], rows.data[entries], rows.shape[1], offline, stream.views, rng
                )
                scores.append(_checked_score(self.learner.predict(sample)))
                self.learner.update(sample, label)
            return Answer(np.array(scores))

        return step


def _checked_score(score: object) -> float:
    # False would count as a tie, not as the label -1 that was meant.
    if isinstance(score, bool) or not isinstance(score, Real) or math.isnan(score):
        raise InputError(f"predict must return one number, whose sign is the label, not {score!r:.60}")
    return float(score)
