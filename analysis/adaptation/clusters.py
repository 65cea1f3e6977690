"""Local domains on a recording: clusters are trained on its first half, and its second half is held out."""

import pandas as pd

from ...instances.arrays import Bools, Floats
from ...instances.importers.timeseries import Series
from ...online.adaptation.episode import BETAS
from ...online.adaptation.server import LocalModels, train_on_samples, train_on_statistics
from ...online.adaptation.static import COUNTS, static_grid
from .synthetic import READINGS, SOURCES, Setup, optimum_table, training_row

Samples = tuple[Floats, Bools]


def cluster_training_table(series: Series, setup: Setup) -> pd.DataFrame:
    """Held-out accuracy and traffic, with the server trained on samples or on their statistics."""
    past, future = _halves(series)
    return pd.DataFrame(
        training_row(setup.seeds[0], source, _train(past, [setup.domains], source, setup)[0], *future)
        for source in SOURCES
    )


def cluster_optimum_table(series: Series, setup: Setup) -> pd.DataFrame:
    """The optimum of reward (2). Beta runs up to 1, as real error rates lie far above the paper's 0.05."""
    past, future = _halves(series)
    trained = _train(past, list(COUNTS), setup.train_on, setup)
    grids = {
        (reading, scored): static_grid(trained, *samples, offloading, BETAS)
        for scored, samples in (("in-sample", past), ("held-out", future))
        for reading, (offloading, _, _) in READINGS.items()
    }
    return optimum_table(grids, [(setup.prices.offload, setup.domain_price)])


def _halves(series: Series) -> tuple[Samples, Samples]:
    half = len(series.times) // 2
    return (series.features[:half], series.labels[:half]), (series.features[half:], series.labels[half:])


def _train(samples: Samples, counts: list[int], source: str, setup: Setup) -> list[LocalModels]:
    if source == "samples":
        return [train_on_samples(*samples, count, "cluster", setup.learner) for count in counts]
    from sklearn.ensemble import HistGradientBoostingClassifier

    # A recording has no label for a sample that the server draws, so a heavy model plays the server.
    features, seed = samples[0], setup.seeds[0]
    server = HistGradientBoostingClassifier(early_stopping=False, random_state=seed).fit(*samples)
    return [
        train_on_statistics(features, server.predict, count, "cluster", setup.learner, seed)
        for count in counts
    ]
