"""The one loop that drives every learner, and Algorithms 4 and 8 on votes alone."""

import time
from dataclasses import fields
from typing import Any

import numpy as np

from ...instances.errors import known
from ...instances.stream import Stream
from ...instances.votes import Signs, Votes, signs
from .block import block_rows, blocks
from .paper import Paper
from .result import Learning
from .vote import WeightedVote


def learn(stream: Stream, learner: Any = "paper", **parameters: Any) -> Learning:
    """Run a fresh learner over the stream. It predicts each sample, is scored, and then learns the label."""
    started = time.perf_counter()
    name = known(learner, ["paper"], "learner")
    names = [field.name for field in fields(Paper)]
    chosen = Paper(**{known(key, names, "parameter"): value for key, value in parameters.items()})
    step, first = chosen.start(stream), chosen.reserved(stream)
    predictions, votes = [], []
    for block in blocks(stream, first):
        answer = step(block)
        predictions.append(signs(answer.scores))
        if answer.votes is not None:
            votes.append(answer.votes)
    labels = stream.labels[first:]
    kept = Votes(np.concatenate(votes), labels) if votes else None
    return Learning(
        name, np.concatenate(predictions), labels, chosen.ties, kept, time.perf_counter() - started
    )


def weighted_vote(
    votes: Votes, *, theta: float = 0.2, beta1: float = 0.2, beta2: float = 0.2, ties: str = "strict"
) -> Learning:
    """Algorithm 4 or 8 with the classifiers' votes given."""
    started = time.perf_counter()
    paper = Paper(theta=theta, beta1=beta1, beta2=beta2, ties=ties)
    predictions = _replay(paper.start_vote(votes.setting), votes)
    return Learning("paper", predictions, votes.labels, paper.ties, votes, time.perf_counter() - started)


def strong_votes(votes: Votes, *, beta2: float = 0.2, ties: str = "strict") -> Signs:
    """Samples x K: what each group of three heterogeneous classifiers decides in Algorithm 8."""
    paper = Paper(beta2=beta2, ties=ties)
    return _replay(WeightedVote(paper.beta2, paper.ties).majority, votes)


def _replay(decide: Any, votes: Votes) -> Signs:
    return np.concatenate(
        [decide(votes.votes[rows], votes.labels[rows]) for rows in block_rows(votes.n_samples)]
    )
