"""The second paper's experiments on its circle data, as tidy tables with a row for each seed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import pandas as pd

from ...instances.arrays import Bools, Floats
from ...instances.errors import check_number, known
from ...online.adaptation.episode import BETAS, Prices, fixed_grid
from ...online.adaptation.linear import LEARNERS
from ...online.adaptation.moving import SPEED, CircleData, angles, circle_data, moving_episode
from ...online.adaptation.offloading import OFFLOADING, offloaded_quality
from ...online.adaptation.server import LocalModels, train_on_statistics
from ...online.adaptation.static import COUNTS, StaticGrid, static_grid

# Each reading of the paper: its MaxAcc, its choice of model, and its training on recorded data.
READINGS = {"label-free": ("maxacc", "nearest", "past"), "oracle": ("maxacc-oracle", "oracle", "oracle")}
OFFLOAD_PRICES = (0.1, 0.15, 0.2)
DOMAIN_PRICES = tuple(step / 100_000 for step in range(1, 11))
SIGMAS = tuple(step * np.pi * 1e-4 for step in range(21))
PERIODS = (1, 2, 3, 6, 11)
PAPER_BETA = 0.02
SOURCES = ("samples", "statistics")


@dataclass(frozen=True)
class Setup:
    """What the experiments share. The defaults are the paper's, as we read it."""

    seeds: Sequence[int] = range(10)
    shape: str = "disc"
    domains: int = 10
    learner: str = "svm"
    prices: Prices = field(default_factory=Prices)
    domain_price: float = DOMAIN_PRICES[0]
    train_on: str = "samples"

    def __post_init__(self) -> None:
        check_number("the number of seeds", len(self.seeds), 1, 1000, whole=True)
        check_number("the number of domains", self.domains, 2, 100, whole=True)
        object.__setattr__(self, "shape", known(self.shape, ("disc", "sector"), "shape"))
        object.__setattr__(self, "learner", known(self.learner, LEARNERS, "learner"))
        object.__setattr__(self, "train_on", known(self.train_on, SOURCES, "source of training"))
        check_number("the domain price", self.domain_price)

    def train(self, data: CircleData, count: int, seed: int) -> LocalModels:
        if self.train_on == "samples":
            return data.train(count, self.shape, self.learner)
        return train_on_statistics(data.training, data.circle.outside, count, self.shape, self.learner, seed)

    def trained(self, samples: int = 10_000) -> Iterator[tuple[int, CircleData, LocalModels]]:
        for seed in self.seeds:
            data = circle_data(seed, samples)
            yield seed, data, self.train(data, self.domains, seed)


def offloading_table(setup: Setup, beta: float = PAPER_BETA) -> pd.DataFrame:
    """Figure 2: held-out accuracy by policy and share, from 100,000 samples."""
    betas, rows = sorted({beta, 0, 0.005, 0.01, PAPER_BETA, 0.03, 0.05, 0.075, 0.1}), []
    for seed, data, local in setup.trained(100_000):
        scores, covered = local.score(data.held_out)
        labels = data.circle.outside(data.held_out[covered])
        for offloading in OFFLOADING:
            accuracy = offloaded_quality(scores, labels, betas, offloading, seed=seed)
            rows += [(seed, offloading, *point) for point in zip(betas, accuracy, strict=True)]
    return pd.DataFrame(rows, columns=["seed", "offloading", "beta", "accuracy"])


def training_table(setup: Setup) -> pd.DataFrame:
    """Held-out accuracy and traffic, with the server trained on samples or on their statistics."""
    return pd.DataFrame(
        training_row(seed, source, local, data.held_out, data.circle.outside(data.held_out))
        for source in SOURCES
        for seed, data, local in replace(setup, train_on=source).trained()
    )


def training_row(seed: int, source: str, local: LocalModels, features: Floats, labels: Bools) -> dict:
    scores, covered = local.score(features)
    accuracy = np.mean((scores > 0) == labels[covered])
    return {"seed": seed, "trained_on": source, "accuracy": accuracy, **local.traffic._asdict()}


def static_tables(setup: Setup) -> dict[str, pd.DataFrame]:
    """Figures 7-9: the optimum of reward (2) at each of the paper's prices, by seed and for the mean reward.

    The table `optimum` has that of the mean reward at the setup's own prices.
    """
    grids: dict[tuple[str, str], list[StaticGrid]] = {}
    for seed in setup.seeds:
        data = circle_data(seed)
        trained = [setup.train(data, count, seed) for count in COUNTS]
        for scored, points in (("in-sample", data.training), ("held-out", data.held_out)):
            for reading, (offloading, _, _) in READINGS.items():
                grid = static_grid(trained, points, data.circle.outside(points), offloading)
                grids.setdefault((reading, scored), []).append(grid)

    means = {
        key: replace(seeded[0], accuracy=np.mean([grid.accuracy for grid in seeded], axis=0))
        for key, seeded in grids.items()
    }
    prices = list(product(OFFLOAD_PRICES, DOMAIN_PRICES))
    by_seed = (
        optimum_table({key: seeded[place] for key, seeded in grids.items()}, prices).assign(seed=seed)
        for place, seed in enumerate(setup.seeds)
    )
    return {
        "static": pd.concat(by_seed, ignore_index=True),
        "static_mean": optimum_table(means, prices),
        "optimum": optimum_table(means, [(setup.prices.offload, setup.domain_price)]),
    }


def optimum_table(
    grids: Mapping[tuple[str, str], StaticGrid], prices: Sequence[tuple[float, float]]
) -> pd.DataFrame:
    """The best point of each grid, keyed by its reading and its scoring, at each pair of prices."""
    rows = [(*key, *pair, *grid.best(*pair)) for key, grid in grids.items() for pair in prices]
    columns = ["reading", "scored", "offload_price", "domain_price", "beta", "domains", "reward"]
    return pd.DataFrame(rows, columns=columns)


def drift_table(setup: Setup, sigmas: Sequence[float] = SIGMAS) -> pd.DataFrame:
    """Figures 10-11: reward (3) by noise and period at the paper's speed, and without noise at 4 times it.

    `reward` and `beta` are at the best share for the whole run, the `epoch_` pair at the best for each
    epoch, and `paper_reward` at the paper's share. As in the paper, an update is free.
    """
    prices, rows = Prices(setup.prices.offload, update=0), []
    paper = np.searchsorted(BETAS, PAPER_BETA)
    for seed, data, local in setup.trained():
        labels = data.circle.outside(data.held_out)
        for speed, sigma in [*((1, sigma) for sigma in sigmas), (4, 0.0)]:
            path = angles(speed * SPEED, sigma, seed=seed)
            for reading, (offloading, choice, _) in READINGS.items():
                episode = moving_episode(local, data.held_out, labels, path, choice)
                tables = fixed_grid(episode, PERIODS, BETAS, prices, offloading)
                for period, (_, rewards) in zip(PERIODS, tables, strict=True):
                    means = rewards.mean(axis=0)
                    for_run = means.max(), BETAS[means.argmax()]
                    by_epoch = rewards.max(axis=1).mean(), BETAS[rewards.argmax(axis=1)].mean()
                    rows.append((seed, reading, speed, sigma, period, *for_run, *by_epoch, means[paper]))
    columns = "seed reading speed sigma period reward beta epoch_reward epoch_beta paper_reward"
    return pd.DataFrame(rows, columns=columns.split())
