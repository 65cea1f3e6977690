"""The paper's protocol for recorded data: a window slides along time, and the server refits its model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ...instances.errors import InputError, check_number, known
from ...instances.importers.timeseries import Series
from .episode import Episode, Model, padded
from .linear import fit_linear
from .offloading import METRICS

TRAINING = ("past", "oracle")
MAX_EPOCHS, MAX_CELLS = 200_000, 50_000_000


@dataclass(frozen=True)
class _FittedOnDemand(Sequence[Model]):
    """A model for each span of rows, so that an episode that is too large can be refused before any fit."""

    fit: Callable[[int, int], Model]
    spans: list[list[int]]

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: Any) -> Any:
        return self.fit(*self.spans[index])


class Windows:
    """Episodes over one series, which share their fitted models.

    A window is the samples within `radius` of its centre, in the series' unit of time. By default it holds
    about a hundredth of the series, and at least 20 samples. Training on the `past` uses the samples just
    before the window, `memory` windows' worth; the `oracle` trains on the very window that it is scored on.
    """

    def __init__(
        self, series: Series, radius: float | None = None, memory: float = 1, learner: str = "svm"
    ) -> None:
        self.series, self.memory = series, memory
        self.radius = _default_radius(series) if radius is None else radius
        check_number("the radius", self.radius, 1e-9)
        check_number("the memory", memory, 1e-9)

        @cache
        def fit(start: int, stop: int) -> Model:
            weights = fit_linear(
                series.features[start:stop], series.labels[start:stop], learner, standardise=True
            )
            return Model(weights, np.zeros(len(weights) - 1), 0.0)

        self._fit: Callable[[int, int], Model] = fit

    def episode(self, speed: float | None = None, training: str = "past", metric: str = "recall") -> Episode:
        """The window moves `speed` an epoch: by default its own width, so that each sample is seen once.

        The first window is only trained on, and a window without a sample is no epoch.
        """
        times, width = self.series.times - self.series.times[0], 2 * self.radius
        speed = width if speed is None else speed
        check_number("the speed", speed, 1e-12)
        if times[-1] < width:
            raise InputError(f"the series lasts {times[-1]:g}, too short for a radius of {self.radius:g}")
        if times[-1] / speed > 100 * MAX_EPOCHS:
            raise InputError(
                f"a radius of {self.radius:g} is too small for a series that lasts {times[-1]:g}"
            )
        # A sample on a window's edge belongs to the later window, whatever the rounding.
        edges = np.arange(width, times[-1] + 1e-6 * speed, speed) - 1e-6 * min(speed, width)
        edges = edges[np.searchsorted(times, edges + width) > np.searchsorted(times, edges)]
        starts, stops = np.searchsorted(times, edges), np.searchsorted(times, edges + width)
        if not len(edges):
            raise InputError(f"at a speed of {speed:g}, no window holds a sample")
        if len(edges) > MAX_EPOCHS or len(edges) * (stops - starts).max() > MAX_CELLS:
            raise InputError(
                f"a radius of {self.radius:g} gives {len(edges):,} windows; the limit is {MAX_EPOCHS:,}, "
                f"with at most {MAX_CELLS:,} samples between them"
            )
        spans = np.column_stack([starts, stops])
        if known(training, TRAINING, "training") == "past":
            # Memory runs back from the last sample seen, so that a gap in the record leaves some to train on.
            spans = np.column_stack(
                [np.searchsorted(times, times[starts - 1] - self.memory * width, "right"), starts]
            )
        distinct, offered = np.unique(spans, axis=0, return_inverse=True)
        return Episode(
            self.series.features,
            self.series.labels,
            padded([np.arange(start, stop) for start, stop in zip(starts, stops, strict=True)]),
            _FittedOnDemand(self._fit, distinct.tolist()),
            offered.ravel(),
            request_size=(spans[:, 1] - spans[:, 0]) * self.series.features.shape[1],
            metric=known(metric, METRICS, "metric"),
        )


def _default_radius(series: Series) -> float:
    instants = np.unique(series.times)
    if len(instants) < 2:
        raise InputError("every sample has the same time")
    samples = max(10, len(series.times) // 200)
    return float(np.median(np.diff(instants)) * max(1, round(samples * len(instants) / len(series.times))))


def turning_series(seed: int = 0, minutes: int = 120) -> Series:
    """Synthetic: 13 normal features, a sample a second, 15% positive, a boundary that turns in two hours."""
    times = np.arange(60 * minutes) / 60
    features = np.random.default_rng([seed, 3]).standard_normal((len(times), 13))
    turn = 2 * np.pi * times / 120
    return Series(times, features, features[:, 0] * np.cos(turn) + features[:, 1] * np.sin(turn) > 1.036)
