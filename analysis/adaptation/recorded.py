"""The second paper's experiments on recorded data, as tidy tables.

A recording has no seeds, so its replicates are ten consecutive parts of it.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from ...instances.arrays import Floats
from ...instances.importers.timeseries import read_series
from ...online.adaptation.episode import BETAS, Episode, Prices, fixed_grid
from ...online.adaptation.offloading import OFFLOADING
from ...online.adaptation.windows import Windows
from .synthetic import READINGS

SPEEDS = (0.2, 0.4, 0.6, 0.8, 1.0)  # the paper's, in fifths of the radius an epoch
PERIODS = (1, 2, 3, 5)
RECORDED_BETA = 0.1
_PARTS = 10


def stand_ins(wesad: str | Path | None, elec: str | Path | None, learner: str = "svm") -> dict[str, Windows]:
    """The public data that stand in for the paper's private UNITE data."""
    found = {}
    if wesad:
        # A window of WESAD mostly holds one class, so the server remembers ten: about two subjects.
        found["WESAD"] = Windows(
            read_series(wesad, positive=2, ignore=["subject"]), memory=10, learner=learner
        )
    if elec:
        found["Electricity"] = Windows(read_series(elec), learner=learner)
    return found


def recall_table(name: str, recordings: Sequence[Windows], beta: float = RECORDED_BETA) -> pd.DataFrame:
    """Figure 3: each window is seen once, by a model trained just before it.

    The `recall` column has MaxAcc aim at recall, and the `accuracy` column has it aim at accuracy.
    """
    betas, rows = np.array(sorted({beta, 0, 0.05, RECORDED_BETA, 0.15, 0.2, 0.3, 0.4, 0.5})), []
    for first, windows in enumerate(recordings):
        for metric in ("recall", "accuracy"):
            episode = windows.episode(metric=metric)
            for offloading in OFFLOADING:
                [(quality, _)] = fixed_grid(episode, [1], betas, Prices(), offloading)
                for part, means in _part_means(episode, quality, len(recordings)):
                    key = (name, first + part, offloading, metric)
                    rows += [(*key, *point) for point in zip(betas, means, strict=True)]
    index = ["data", "replicate", "offloading", "beta"]
    table = pd.DataFrame(rows, columns=[*index[:3], "metric", "beta", "value"])
    return table.pivot(index=index, columns="metric", values="value").rename_axis(columns=None).reset_index()


def window_table(
    name: str, recordings: Sequence[Windows], prices: Prices, speeds: Sequence[float] = SPEEDS
) -> pd.DataFrame:
    """Figures 12-14: by speed and period, recall without offloading, the best share and its reward (4)."""
    rows = []
    for (first, windows), speed, reading in product(enumerate(recordings), speeds, READINGS):
        offloading, _, training = READINGS[reading]
        episode = windows.episode(speed * windows.radius / 5, training)
        tables = fixed_grid(episode, PERIODS, BETAS, prices, offloading)
        for period, (quality, _) in zip(PERIODS, tables, strict=True):
            for part, recall in _part_means(episode, quality, len(recordings)):
                rewards = recall - prices.offload * BETAS
                best = BETAS[rewards.argmax()], rewards.max()
                rows.append((name, first + part, reading, speed, period, recall[0], *best))
    return pd.DataFrame(
        rows, columns=["data", "replicate", "reading", "speed", "period", "recall", "beta", "reward"]
    )


def _part_means(episode: Episode, quality: Floats, recordings: int) -> Iterator[tuple[int, Floats]]:
    """The mean over each part's scored epochs. Several recordings are replicates already, and stay whole."""
    for part, epochs in enumerate(np.array_split(np.arange(len(episode)), _PARTS if recordings == 1 else 1)):
        if episode.scored[epochs].any():
            yield part, quality[epochs[episode.scored[epochs]]].mean(axis=0)
