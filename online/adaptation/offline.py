"""The exact offline optimum: the best updates and offloaded counts, chosen with every label known."""

import numpy as np

from ...instances.arrays import Floats, Ints
from ...instances.errors import InputError
from .episode import Episode, Outcome, Prices, judge

MAX_SCORES = 5 * 10**8


def offline_optimum(episode: Episode, prices: Prices | None = None, *, any_samples: bool = False) -> Outcome:
    """No controller earns more: it has the same models on offer, and sends samples in the same order.

    With `any_samples` it also picks which samples to send, and so bounds every rule for offloading.

    With V[t, m] the best total of epochs 0..t that ends holding model m, and g[t, m] the best reward of
    m in epoch t over all counts, V[t, m] = g[t, m] + max(V[t-1, m], max V[t-1] - price if m is offered).
    """
    prices, offloading = prices or Prices(), "maxacc-oracle" if any_samples else "maxacc"
    if episode.rows.size * len(episode.models) > MAX_SCORES:
        raise InputError(
            f"{len(episode):,} epochs are too many for the offline optimum, whose limit is {MAX_SCORES:,} "
            "for epochs x models x widest batch; use wider windows or a shorter series"
        )
    totals = np.full(len(episode.models), -np.inf)
    fetched = np.zeros(len(episode.models), dtype=np.int64)  # when the best way to hold each model got it
    earlier = np.zeros(len(episode), dtype=np.int64)  # the update before this one, on the best way to it
    for epoch, offered in enumerate(episode.offered):
        leader = totals.argmax()
        updating = (totals[leader] if epoch else 0.0) - prices.update
        if updating > totals[offered]:
            earlier[epoch] = fetched[leader]
            totals[offered], fetched[offered] = updating, epoch
        models = np.flatnonzero(totals > -np.inf)
        totals[models] += _best_counts(episode, np.full_like(models, epoch), models, prices, offloading)[0]

    updated = np.zeros(len(episode), dtype=bool)
    update = fetched[totals.argmax()]
    while not updated[0]:
        updated[update], update = True, earlier[update]
    _, sent = _best_counts(episode, np.arange(len(episode)), episode.held(updated), prices, offloading)
    return judge(episode, updated, sent, prices, offloading)


def _best_counts(
    episode: Episode, epochs: Ints, models: Ints, prices: Prices, offloading: str
) -> tuple[Floats, Ints]:
    """For pairs of an epoch and a model, the best reward and the least count that earns it."""
    best, sent = np.empty(len(epochs)), np.empty_like(epochs)
    for part, curves in episode.curves(epochs, models, offloading):
        rewards = episode.rewards(curves, episode.shares(epochs[part], np.arange(curves.shape[1])), prices)
        best[part], sent[part] = rewards.max(axis=1), rewards.argmax(axis=1)
    return best, sent
