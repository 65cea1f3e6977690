"""The comparison methods. docs/learning.md says which are reconstructions."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...instances.arrays import Floats
from ...instances.errors import InputError, check_number, known
from ...instances.streams.stream import Stream
from ...instances.votes import is_wrong, signs
from .base import Answer, BlockLearner, Step, check_fraction
from .block import Block
from .vote import WeightedVote


@dataclass(frozen=True, kw_only=True)
class PassiveAggressive(BlockLearner):
    """PA-I on all features. It uses no offline classifier."""

    def start(self, stream: Stream, ties: str) -> Step:
        online = self.online_models(stream)
        return lambda block: Answer(online(block)[:, 0])


@dataclass(frozen=True, kw_only=True)
class _Transfer(BlockLearner):
    needs_offline: ClassVar[bool] = True


@dataclass(frozen=True, kw_only=True)
class Paio(_Transfer):
    """PA-I, started at the mean offline classifier."""

    def start(self, stream: Stream, ties: str) -> Step:
        online = self.online_models(stream)
        return lambda block: Answer(online(block, _pooled(block))[:, 0])


@dataclass(frozen=True, kw_only=True)
class _HomOtl(_Transfer):
    """Zhao et al. (2014) have one source. `sources` says how K of them become experts."""

    sources: str | int = "pooled"  # their mean score, "flat" for each on its own, or the index of one

    def start_experts(self, stream: Stream) -> Callable[[Block], Floats]:
        """A function from each block to the scores of the offline experts and then the online one."""
        online = self.online_models(stream)
        if not isinstance(self.sources, str):
            check_number("sources", self.sources, 0, stream.n_offline - 1, whole=True)
            return lambda block: np.hstack([block.offline_scores[:, [int(self.sources)]], online(block)])
        pooled = known(self.sources, ("pooled", "flat"), "use of sources") == "pooled"
        return lambda block: np.hstack([_pooled(block) if pooled else block.offline_scores, online(block)])


@dataclass(frozen=True, kw_only=True)
class HomOtl1(_HomOtl):
    """HomOTL-I: exponential weights on the squared loss of each expert's clipped score."""

    eta: float = 0.5

    def start(self, stream: Stream, ties: str) -> Step:
        check_number("eta", self.eta, 0, 100)
        experts, vote = self.start_experts(stream), WeightedVote(math.exp(-self.eta))

        def step(block: Block) -> Answer:
            opinions = experts(block).clip(-1, 1)
            return Answer(vote.mean(opinions, ((opinions - block.labels[:, None]) / 2) ** 2))

        return step


@dataclass(frozen=True, kw_only=True)
class HomOtlFixed(_HomOtl):
    """HomOTL (fixed): the weights of HomOTL-I stay equal."""

    def start(self, stream: Stream, ties: str) -> Step:
        experts = self.start_experts(stream)
        return lambda block: Answer(experts(block).clip(-1, 1).mean(axis=1))


@dataclass(frozen=True, kw_only=True)
class HomOtl2(_HomOtl):
    """HomOTL-II: a weighted majority whose discount comes from the length of the stream."""

    def start(self, stream: Stream, ties: str) -> Step:
        experts = self.start_experts(stream)
        n_experts = stream.n_offline + 1 if str(self.sources).strip().lower() == "flat" else 2
        vote = WeightedVote(_horizon_discount(stream, n_experts), ties)
        return lambda block: Answer(vote.majority(signs(experts(block)), block.labels))


@dataclass(frozen=True, kw_only=True)
class OmtlMc(_Transfer):
    """OMTL-MC for two classes: each source pairs with the online classifier, then the pairs merge."""

    is_reconstruction: ClassVar[bool] = True

    def start(self, stream: Stream, ties: str) -> Step:
        online = self.online_models(stream)
        inside, across = (WeightedVote(_horizon_discount(stream, n)) for n in (2, stream.n_offline))

        def step(block: Block) -> Answer:
            pairs = np.stack(np.broadcast_arrays(block.offline_scores, online(block)), axis=-1).clip(-1, 1)
            merged = inside.mean(pairs, is_wrong(pairs, block.labels, ties))
            return Answer(across.mean(merged, is_wrong(merged, block.labels, ties)))

        return step


@dataclass(frozen=True, kw_only=True)
class HetOtl(_Transfer):
    """HetOTL, once for each source.

    Its score is the mean of f1, which starts at the source h, and f2, on the other features. Their joint
    update is PA-I on that mean, started at h / 2, with the sum of the two kernels and a cap of C / 4.
    """

    combine: str = "hedge"  # a weighted majority of the K scores, or their "mean"

    def start(self, stream: Stream, ties: str) -> Step:
        hedge = known(self.combine, ("hedge", "mean"), "way to combine") == "hedge"
        if stream.views is None:
            raise InputError("it needs a heterogeneous stream")
        online = self.online_models(stream, [[view, ~view] for view in stream.views], self.C / 4)
        vote = WeightedVote(_horizon_discount(stream, stream.n_offline), ties)

        def step(block: Block) -> Answer:
            scores = online(block, block.offline_scores / 2)
            return Answer(vote.majority(signs(scores), block.labels) if hedge else scores.mean(axis=1))

        return step


@dataclass(frozen=True, kw_only=True)
class Ohkt(_Transfer):
    """OHKT: the sources label some unlabelled samples, and an SVM fitted to those is HomOTL-I's source."""

    bridge: float = 0.2  # the share of the stream, from its start

    is_reconstruction: ClassVar[bool] = True

    def reserved(self, stream: Stream) -> int:
        check_fraction("bridge", self.bridge)
        return math.ceil(round(self.bridge * stream.n_samples, 6))

    def start(self, stream: Stream, ties: str) -> Step:
        from sklearn.svm import LinearSVC

        rows = slice(self.reserved(stream))
        guesses = np.where(stream.offline_scores[rows].mean(axis=1) >= 0, 1, -1)
        weights, bias = np.zeros(stream.n_features), float(np.sign(guesses.sum()))
        if len(np.unique(guesses)) == 2:
            svm = LinearSVC(random_state=0).fit(stream.features[rows], guesses)
            weights, bias = svm.coef_[0], svm.intercept_[0]
        step = HomOtl1(C=self.C, kernel=self.kernel, width=self.width).start(stream, ties)
        return lambda block: step(block._replace(offline_scores=(block.features @ weights + bias)[:, None]))


def _pooled(block: Block) -> Floats:
    return block.offline_scores.mean(axis=1, keepdims=True)


def _horizon_discount(stream: Stream, n_experts: int) -> float:
    """sqrt(T) / (sqrt(T) + sqrt(ln n)), for a stream of T samples."""
    return 1 / (1 + math.sqrt(math.log(n_experts) / max(stream.n_samples, 1)))
