"""Which samples go to the server, which answers them correctly, and what that does to accuracy or recall."""

import numpy as np
from numpy.typing import ArrayLike

from ...instances.arrays import Bools, Floats, Ints, checked_array, refuse_where
from ...instances.errors import known

OFFLOADING = ("none", "random", "maxacc", "maxacc-oracle")
METRICS = ("accuracy", "recall")


def budget(betas: ArrayLike, size: ArrayLike) -> Ints:
    """How many of `size` samples a share beta allows."""
    shares = checked_array("beta", betas)
    refuse_where(shares > 1, "beta", shares, "at most 1")
    return np.floor(shares * np.asarray(size) + 1e-9).astype(np.int64)


def maxacc_order(scores: Floats, metric: str) -> Ints:
    """A batch's samples in the order in which label-free MaxAcc sends them."""
    return np.argsort(_confidence(scores, metric), kind="stable")


def _confidence(scores: Floats, metric: str) -> Floats:
    """Label-free MaxAcc sends the least confident first. A predicted positive cannot add to recall."""
    return np.abs(scores) if metric == "accuracy" else np.where(scores > 0, np.inf, -scores)


def _signed_margin(scores: Floats, labels: Bools, metric: str) -> Floats:
    """The oracle sends the highest loss first, which it takes the label to know."""
    margin = np.where(labels, scores, -scores)
    # A score of 0 predicts 0, so it is a mistake on a positive and must go before the right answers.
    margin[labels & (scores == 0)] = -np.finfo(float).tiny
    return margin if metric == "accuracy" else np.where(labels, margin, np.inf)


def quality_curves(
    scores: Floats, labels: Bools, present: Bools, offloading: str, metric: str, seed: int = 0
) -> Floats:
    """For each row, a batch: its accuracy or recall with 0, 1, 2, ... samples offloaded.

    `present` is false on the padding at the end of a row. A batch with nothing to count scores 0.
    """
    offloading, metric = known(offloading, OFFLOADING, "offloading"), known(metric, METRICS, "metric")
    counted = present & labels if metric == "recall" else present
    wrong = counted & ((scores > 0) != labels)
    total = counted.sum(axis=1, keepdims=True)
    right = np.zeros((len(scores), scores.shape[1] + 1))
    if offloading != "none":
        if offloading == "maxacc":
            keys = _confidence(scores, metric)
        elif offloading == "random":
            keys = np.random.default_rng(seed).random(scores.shape)
        else:
            keys = _signed_margin(scores, labels, metric)
        order = np.argsort(np.where(present, keys, np.inf), axis=1, kind="stable")
        right[:, 1:] = np.take_along_axis(wrong, order, axis=1).cumsum(axis=1)
    right += total - wrong.sum(axis=1, keepdims=True)
    return right / np.maximum(total, 1)


def offloaded_quality(
    scores: Floats,
    labels: Bools,
    betas: ArrayLike,
    offloading: str = "maxacc",
    metric: str = "accuracy",
    seed: int = 0,
) -> Floats:
    """The accuracy or recall of one batch at each share beta."""
    truth = np.asarray(labels, dtype=bool)[None]
    curves = quality_curves(
        np.asarray(scores, float)[None], truth, np.ones_like(truth), offloading, metric, seed
    )
    return curves[0, budget(betas, len(scores))]
