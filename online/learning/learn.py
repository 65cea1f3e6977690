"""The one loop that drives every learner, and Algorithms 4 and 8 on votes alone."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ...instances.errors import InputError, blaming, check_number, known
from ...instances.streams.stream import Stream
from ...instances.votes import TIES, Signs, Votes, signs
from ..plugins import Catalogue, label, running_user_code
from . import baselines
from .base import BlockLearner, check_fraction
from .block import block_rows, blocks
from .paper import Paper
from .plugged import Plugged
from .result import Learning
from .stacked import Stacked
from .vote import WeightedVote

LEARNERS = Catalogue(
    "learner",
    {
        "stacked": Stacked,
        "paper": Paper,
        "pa": baselines.PassiveAggressive,
        "paio": baselines.Paio,
        "homotl-1": baselines.HomOtl1,
        "homotl-2": baselines.HomOtl2,
        "homotl-fixed": baselines.HomOtlFixed,
        "omtl-mc": baselines.OmtlMc,
        "hetotl": baselines.HetOtl,
        "ohkt": baselines.Ohkt,
    },
    ("predict", "update"),
)


def learn(
    stream: Stream,
    learner: Any = "paper",
    *,
    ties: str = "strict",
    seed: int = 0,
    keep_votes: bool = True,
    **parameters: Any,
) -> Learning:
    """Run a fresh learner over the stream: it predicts each sample, is scored, and then learns the label.

    `learner` is a name, `name:a=1,b=2`, `file.py:Class`, a class or an object, which is copied.
    """
    started = time.perf_counter()
    ties = known(ties, TIES, "rule for ties")
    chosen = build_learner(learner, seed, **parameters)
    guard = running_user_code if isinstance(chosen, Plugged) else blaming
    with guard(f"learner {label(learner)}"):
        if chosen.needs_offline and not stream.n_offline:
            raise InputError("it needs at least one offline classifier, and the stream has none")
        step, first = chosen.start(stream, ties), chosen.reserved(stream)
        labels, votes = stream.labels[first:], []
        predictions = np.empty_like(labels)
        for rows, block in zip(block_rows(len(labels)), blocks(stream, first), strict=True):
            answer = step(block)
            predictions[rows] = signs(answer.scores)
            if keep_votes and answer.votes is not None:
                votes.append(answer.votes)
    kept = Votes(np.concatenate(votes), labels) if votes else None
    return Learning(label(learner), predictions, labels, ties, kept, time.perf_counter() - started)


def build_learner(learner: Any, seed: int = 0, **parameters: Any) -> BlockLearner:
    check_number("seed", seed, whole=True)
    built = LEARNERS.build(learner, **parameters)
    return built if isinstance(built, BlockLearner) else Plugged(learner=built, seed=seed)


def weighted_vote(
    votes: Votes, *, theta: float = 0.2, beta1: float = 0.2, beta2: float = 0.2, ties: str = "strict"
) -> Learning:
    """Algorithm 4 or 8 with the classifiers' votes given."""
    started = time.perf_counter()
    ties = known(ties, TIES, "rule for ties")
    predictions = _replay(Paper(theta=theta, beta1=beta1, beta2=beta2).start_vote(votes.setting, ties), votes)
    return Learning("paper", predictions, votes.labels, ties, votes, time.perf_counter() - started)


def strong_votes(votes: Votes, *, beta2: float = 0.2, ties: str = "strict") -> Signs:
    """Samples x K: what each group of three heterogeneous classifiers decides in Algorithm 8."""
    check_fraction("beta2", beta2)
    return _replay(WeightedVote(beta2, ties).majority, votes)


def _replay(decide: Callable[[Signs, Signs], Signs], votes: Votes) -> Signs:
    return np.concatenate(
        [decide(votes.votes[rows], votes.labels[rows]) for rows in block_rows(votes.n_samples)]
    )
