"""Algorithms 4 and 8 of Zhu et al.: weighted majorities of offline classifiers and PA-I classifiers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...instances.streams.stream import Stream
from ...instances.votes import Signs, signs
from .base import Answer, BlockLearner, Step, check_fraction
from .block import Block
from .vote import WeightedVote


@dataclass(frozen=True, kw_only=True)
class Paper(BlockLearner):
    """Algorithm 4 on a homogeneous stream, and Algorithm 8 on a heterogeneous one."""

    theta: float = 0.2  # Algorithm 4's discount
    beta1: float = 0.2  # Algorithm 8's, across the groups
    beta2: float = 0.2  # Algorithm 8's, inside a group

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("theta", "beta1", "beta2"):
            check_fraction(name, getattr(self, name))

    def start(self, stream: Stream, ties: str) -> Step:
        views = stream.views
        online = self.online_models(stream, None if views is None else [[part] for part in (*views, *~views)])
        decide = self.start_vote(stream.setting, ties)

        def step(block: Block) -> Answer:
            votes = signs(np.hstack([block.offline_scores, online(block)]))
            if views is not None:
                votes = np.stack(np.hsplit(votes, 3), axis=-1)
            return Answer(decide(votes, block.labels), votes)

        return step

    def start_vote(self, setting: str, ties: str) -> Callable[[Signs, Signs], Signs]:
        """A function from each block's votes and labels to its predictions."""
        if setting == "homogeneous":
            return WeightedVote(self.theta, ties).majority
        across, inside = WeightedVote(self.beta1, ties), WeightedVote(self.beta2, ties)
        return lambda votes, labels: across.majority(inside.majority(votes, labels), labels)
