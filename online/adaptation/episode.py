"""A drifting stream in epochs, and the one judge of what a device did in it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...instances.arrays import Bools, Floats, Ints
from ...instances.errors import InputError, check_number, known
from .linear import score
from .offloading import OFFLOADING, budget, quality_curves
from .server import Traffic

if TYPE_CHECKING:
    import pandas as pd

BETAS = np.concatenate([np.arange(80) / 400, np.arange(20, 101) / 100])
_NUMBERS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Prices:
    """In units of one epoch's accuracy or recall: offloading a whole batch (alpha_0), and one update."""

    offload: float = 0.1
    update: float = 0.1

    def __post_init__(self) -> None:
        for name, price in asdict(self).items():
            check_number(f"the {name} price", price)


class Model(NamedTuple):
    """An update: while a batch's mean is within `reach` of `centre`, the server would send it again."""

    weights: Floats
    centre: Floats
    reach: float


@dataclass(frozen=True, eq=False, repr=False)
class Episode:
    """Each epoch's batch, and the model that the server would send if it were asked in that epoch."""

    features: Floats
    labels: Bools
    rows: Ints  # epochs x widest batch: each batch's samples, padded at the end with -1
    models: Sequence[Model]
    offered: Ints  # for each epoch, an index into `models`
    request_size: Ints  # for each epoch, the numbers that the device uploads to get that model
    metric: str = "accuracy"

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"Episode({len(self)} epochs, {len(self.models)} models, {self.metric})"

    @cached_property
    def sizes(self) -> Ints:
        return (self.rows >= 0).sum(axis=1)

    @cached_property
    def scored(self) -> Bools:
        """The epochs in which the metric is defined: recall needs a positive."""
        present = self.rows >= 0
        scored = (present & self.labels[self.rows] if self.metric == "recall" else present).any(axis=1)
        if not scored.any():
            raise InputError(f"{self.metric} is undefined: no epoch holds a sample that counts towards it")
        return np.asarray(scored)

    @cached_property
    def _weights(self) -> Floats:
        return np.array([model.weights for model in self.models])

    def curves(
        self, epochs: Ints, models: Ints, offloading: str, seed: int = 0
    ) -> Iterator[tuple[slice, Floats]]:
        """`quality_curves` for pairs of an epoch and a model, a slice of the pairs at a time."""
        step = max(1, _NUMBERS_AT_ONCE // (self.rows.shape[1] * self.features.shape[1]))
        for start in range(0, len(epochs), step):
            part = slice(start, start + step)
            rows = self.rows[epochs[part]]
            scores = score(self._weights[models[part]], self.features.take(rows, axis=0))
            yield (
                part,
                quality_curves(scores, self.labels[rows], rows >= 0, offloading, self.metric, seed + start),
            )

    def quality(self, epochs: Ints, models: Ints, sent: Ints, offloading: str, seed: int = 0) -> Floats:
        """The metric of each pair of an epoch and a model, at each count in its row of `sent`."""
        parts = self.curves(epochs, models, offloading, seed)
        return np.concatenate([np.take_along_axis(curves, sent[part], axis=1) for part, curves in parts])

    def shares(self, epochs: Ints, sent: Ints) -> Floats:
        return sent / np.maximum(self.sizes[epochs], 1)[:, None]

    def rewards(self, quality: Floats, shares: Floats, prices: Prices) -> Floats:
        """Rewards (3) or (4), scaled so that their mean counts the metric only where it is defined."""
        return quality / self.scored.mean() - prices.offload * shares

    def held(self, updated: Bools) -> Ints:
        """The model that the device holds in each epoch, if it updates in these."""
        return self.offered[np.maximum.accumulate(np.where(updated, np.arange(len(self)), 0))]


def padded(batches: Sequence[Ints]) -> Ints:
    rows = np.full((len(batches), max(1, *map(len, batches))), -1)
    for row, batch in zip(rows, batches, strict=True):
        row[: len(batch)] = batch
    return rows


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """What a device did in each epoch, and what it earned. `quality` is the mean accuracy or recall."""

    updated: Bools
    sent: Ints
    reward: float
    quality: float
    beta: float
    traffic: Traffic

    def __repr__(self) -> str:
        return f"Outcome(reward={self.reward:.4f}, beta={self.beta:.3f}, updates={self.updated.sum()})"

    def shortfall(self, offline: "Outcome") -> float:
        return offline.reward - self.reward

    def ratio(self, offline: "Outcome") -> float:
        """The loss, 1 - reward, over the offline optimum's. It is NaN if the optimum loses nothing."""
        return (1 - self.reward) / (1 - offline.reward) if offline.reward < 1 - 1e-12 else np.nan

    def to_json(self) -> dict[str, Any]:
        totals = {"reward": self.reward, "quality": self.quality, "beta": self.beta}
        return totals | {"updates": int(self.updated.sum()), "up": self.traffic.up, "down": self.traffic.down}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({"epoch": range(len(self.sent)), "updated": self.updated, "sent": self.sent})


def judge(
    episode: Episode, updated: Bools, sent: Ints, prices: Prices, offloading: str = "maxacc"
) -> Outcome:
    """Price the decisions: the mean metric, less the mean offloaded share and the updates at their prices."""
    if not updated[0]:
        raise InputError("the device has no model until it updates, so it must update in epoch 0")
    if ((sent < 0) | (sent > episode.sizes)).any():
        raise InputError("the device cannot offload fewer than none, or more than all, of a batch")
    epochs, dimension = np.arange(len(episode)), episode.features.shape[1]
    quality = episode.quality(epochs, episode.held(updated), sent[:, None], offloading)
    shares = episode.shares(epochs, sent[:, None])
    reward = episode.rewards(quality, shares, prices).mean() - prices.update * updated.mean()
    traffic = Traffic(
        up=int(sent.sum() * dimension + episode.request_size[updated].sum()),
        down=int(sent.sum() + updated.sum() * (2 * dimension + 2)),
    )
    return Outcome(
        updated, sent, float(reward), float(quality[episode.scored].mean()), float(shares.mean()), traffic
    )


def every(period: int, episode: Episode) -> Bools:
    """The epochs in which a device with a fixed period updates."""
    check_number("the period", period, 1, whole=True)
    return np.arange(len(episode)) % period == 0


def _sent(betas: Floats | float, sizes: Ints, offloading: str) -> Ints:
    return budget(betas, sizes) * (known(offloading, OFFLOADING, "offloading") != "none")


def run_fixed(
    episode: Episode, period: int, beta: float, prices: Prices, offloading: str = "maxacc"
) -> Outcome:
    """The paper's device: it updates every `period` epochs, and offloads a share beta."""
    sent = _sent(beta, episode.sizes, offloading)
    return judge(episode, every(period, episode), sent, prices, offloading)


def fixed_grid(
    episode: Episode, periods: Sequence[int], betas: Floats, prices: Prices, offloading: str = "maxacc"
) -> Iterator[tuple[Floats, Floats]]:
    """For each period, the epochs x betas tables of the metric and of the reward, updates included."""
    count, updates = len(episode), [every(period, episode) for period in periods]
    # Periods mostly hold the same model in an epoch, so each pair of the two is scored once.
    wanted = np.array([episode.held(updated) * count + np.arange(count) for updated in updates])
    pairs, places = np.unique(wanted, return_inverse=True)
    models, epochs = np.divmod(pairs, count)
    sent = _sent(betas, episode.sizes[epochs, None], offloading)
    quality = episode.quality(epochs, models, sent, offloading)
    rewards = episode.rewards(quality, episode.shares(epochs, sent), prices)
    for updated, place in zip(updates, places, strict=True):
        yield quality[place], rewards[place] - prices.update * updated[:, None]
