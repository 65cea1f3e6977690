"""Deciding online when to update the model and how much to offload."""

from typing import Protocol

import numpy as np

from ...instances.arrays import Bools, Floats
from ...instances.errors import check_number, known
from .episode import Episode, Model, Outcome, Prices, judge
from .linear import score
from .offloading import METRICS, maxacc_order


class Controller(Protocol):
    """A device's decisions, in the order in which each epoch asks for them."""

    def wants_update(self, batch: Floats, model: Model) -> bool:
        """Whether to replace `model` before classifying `batch`. Epoch 0 updates without asking."""

    def offload(self, batch: Floats, model: Model) -> int:
        """How many samples of `batch` to send. They go in the order of label-free MaxAcc."""

    def observe(self, scores: Floats, labels: Bools) -> None:
        """The server's answers for the samples that were sent."""


def run_controller(
    episode: Episode, controller: Controller | None = None, prices: Prices | None = None
) -> Outcome:
    """Drive a fresh controller, `Adaptive` by default. It sees no label but those of the samples it sends."""
    prices = prices or Prices()
    controller = controller or Adaptive(prices, episode.metric)
    updated, sent = np.zeros(len(episode), dtype=bool), np.zeros(len(episode), dtype=np.int64)
    model = episode.models[episode.offered[0]]
    for epoch, size in enumerate(episode.sizes):
        rows = episode.rows[epoch, :size]
        batch = episode.features[rows]
        if epoch == 0 or controller.wants_update(batch, model):
            updated[epoch], model = True, episode.models[episode.offered[epoch]]
        scores = score(model.weights, batch)
        order = maxacc_order(scores, episode.metric)
        count = controller.offload(batch, model)
        check_number(f"the count offloaded in epoch {epoch}", count, 0, size, whole=True)
        controller.observe(scores[order[:count]], episode.labels[rows[order[:count]]])
        sent[epoch] = count
    return judge(episode, updated, sent, prices)


class Adaptive:
    """Offload as far as it pays, and update once waiting costs more than it saves.

    From the server's answers it tabulates how often the model is wrong, by the sample's score and by the
    model's staleness: the batch's distance from the model's centre, or the model's age if it has no reach.
    It offloads the count with the best expected reward, adding `optimism` where the table knows little.
    Answers fade by a share `forgetting` an epoch.

    Once the expected loss of an epoch passes the mean loss since the last update, that update's price
    included, waiting raises the mean. Then it updates, unless the batch is still within `slack` times the
    model's reach, where the same model would come back.
    """

    _MARGINS = 2.0 ** np.arange(-4, 3.1, 0.5)
    _SCORES = np.concatenate([-_MARGINS[::-1], [0], _MARGINS])
    _LEVELS, _LEVELS_IN_REACH = 16, 5
    _PRIOR_WEIGHT = 3  # in samples: a cell starts from the rate of its score over all levels

    def __init__(
        self,
        prices: Prices | None = None,
        metric: str = "accuracy",
        optimism: float = 1.0,
        forgetting: float = 0.001,
        slack: float = 1.1,
    ) -> None:
        check_number("optimism", optimism)
        check_number("forgetting", forgetting, 0, 1)
        check_number("slack", slack)
        self._prices, self._metric = prices or Prices(), known(metric, METRICS, "metric")
        self._optimism, self._forgetting, self._slack = optimism, forgetting, slack
        self._seen, self._wrong = np.zeros((2, self._LEVELS, len(self._SCORES) + 1))
        self._level, self._age, self._spent = 0, 0, self._prices.update

    def wants_update(self, batch: Floats, model: Model) -> bool:
        if not len(batch) or _distance(batch, model) < self._slack * model.reach:
            return False
        _, loss = self._plan(batch, model)
        if loss * self._age < self._spent:
            return False
        self._age, self._spent = 0, self._prices.update
        return True

    def offload(self, batch: Floats, model: Model) -> int:
        count, loss = self._plan(batch, model) if len(batch) else (0, 0.0)
        self._age, self._spent = self._age + 1, self._spent + loss
        return count

    def observe(self, scores: Floats, labels: Bools) -> None:
        self._seen *= 1 - self._forgetting
        self._wrong *= 1 - self._forgetting
        cells = np.searchsorted(self._SCORES, scores)
        np.add.at(self._seen[self._level], cells, 1)
        np.add.at(self._wrong[self._level], cells, (scores > 0) != labels)

    def _plan(self, batch: Floats, model: Model) -> tuple[int, float]:
        """How many to offload if `model` is kept, and the least loss to expect."""
        if model.reach:
            staleness = self._LEVELS_IN_REACH * _distance(batch, model) / model.reach
        else:
            staleness = np.log2(1 + self._age)
        self._level = int(min(staleness, self._LEVELS - 1))
        scores = score(model.weights, batch)
        scores = scores[maxacc_order(scores, self._metric)]
        cells = np.searchsorted(self._SCORES, scores)
        pooled = self._wrong.sum(axis=0) / (self._seen.sum(axis=0) + 1)
        evidence = self._seen[self._level] + self._PRIOR_WEIGHT
        rates = ((self._wrong[self._level] + self._PRIOR_WEIGHT * pooled) / evidence)[cells]
        # The standard error of a rate equal to the price: a cell never tried is always worth a try.
        hopeful = rates + self._optimism * np.sqrt(
            self._prices.offload / (self._seen[self._level, cells] + 1)
        )
        return int(self._losses(scores, hopeful).argmin()), float(self._losses(scores, rates).min())

    def _losses(self, scores: Floats, rates: Floats) -> Floats:
        """The expected shortfall from a reward of 1, with 0, 1, 2, ... samples offloaded."""
        if self._metric == "recall":
            positives = np.where(scores > 0, 1 - rates, rates).sum()
            at_stake = np.where(scores > 0, 0, rates) / max(positives, 1)
        else:
            at_stake = rates / len(scores)
        return at_stake.sum() - np.append(0, np.cumsum(at_stake - self._prices.offload / len(scores)))


def _distance(batch: Floats, model: Model) -> float:
    return float(np.linalg.norm(batch.mean(axis=0) - model.centre))
