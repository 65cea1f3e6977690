"""The paper's synthetic data, and a local classification domain (its LCD) that moves around the circle."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...instances.arrays import Bools, Floats, Ints, checked_array
from ...instances.errors import InputError, check_number, known
from .domains import Circle, Ring, distances
from .episode import Episode, Model, padded
from .linear import score
from .server import LocalModels, train_on_samples

SPEED = np.pi / 300
DRIFTS = ("slow", "fast", "changing")
CHOICES = ("nearest", "oracle")


@dataclass(frozen=True, eq=False, repr=False)
class CircleData:
    """Two draws of standard normal points, labelled 1 outside the circle that halves the first."""

    circle: Circle
    training: Floats
    held_out: Floats

    def train(self, count: int = 10, shape: str = "disc", learner: str = "svm") -> LocalModels:
        return train_on_samples(self.training, self.circle.outside(self.training), count, shape, learner)


def circle_data(seed: int = 0, samples: int = 10_000) -> CircleData:
    check_number("the seed", seed, whole=True)
    check_number("the number of samples", samples, 2, 10**7, whole=True)
    training, held_out = np.random.default_rng([seed, 0]).standard_normal((2, samples, 2))
    return CircleData(Circle.halving(training), training, held_out)


def angles(speed: ArrayLike = SPEED, sigma: float = 0.0, epochs: int = 600, seed: int = 0) -> Floats:
    """Start at 0, and turn by `speed` (omega_0; one number, or one an epoch) and normal noise each epoch."""
    check_number("sigma", sigma)
    check_number("the number of epochs", epochs, 1, 100_000, whole=True)
    turns = np.asarray(speed) + sigma * np.random.default_rng([seed, 1]).standard_normal(epochs)
    return np.cumsum(turns) - turns


def drift(kind: str, epochs: int = 600, seed: int = 0) -> Floats:
    """The angles of a named drift, each with the paper's largest noise.

    `slow` has the paper's speed, and `fast` four times that. `changing` draws a direction and 0, 1, 4 or 8
    times the speed afresh, every 50 epochs on average.
    """
    random = np.random.default_rng([seed, 2])
    spells = np.cumsum(random.random(epochs) < 1 / 50)
    changing = (random.choice([0, 1, 4, 8], epochs + 1) * random.choice([-1, 1], epochs + 1))[spells]
    factor = {"slow": 1, "fast": 4, "changing": changing}[known(kind, DRIFTS, "drift")]
    return angles(factor * SPEED, 20e-4 * np.pi, epochs, seed)


def moving_episode(
    local: LocalModels,
    features: Floats,
    labels: Bools,
    path: ArrayLike,
    choice: str = "nearest",
    seen: float = 1.0,
) -> Episode:
    """Each epoch's batch is the samples in one domain's shape, turned to that epoch's angle in `path`.

    The device sends its batch's mean, and the server offers the model of the `nearest` domain.
    The `oracle` offers the more accurate of the nearest two, which takes the batch's labels.
    With `seen` below 1, an epoch draws only that share of its samples, so that batches overlap less.
    """
    if not isinstance(local.domains, Ring):
        raise InputError("only a disc or a sector can move around the circle")
    check_number("the share seen", seen, 0, 1)
    rows = _batches(local.domains, features, checked_array("the path", path, signed=True), seen)
    present, batches = rows >= 0, features.take(rows, axis=0)
    means = (present[:, None] @ batches)[:, 0] / np.maximum(present.sum(axis=1), 1)[:, None]
    offered, second = distances(means, local.means).argsort(axis=1)[:, :2].T
    if known(choice, CHOICES, "choice of model") == "oracle":
        right = [
            (present & ((score(local.models[m], batches) > 0) == labels[rows])) for m in (offered, second)
        ]
        offered = np.where(right[1].sum(axis=1) > right[0].sum(axis=1), second, offered)
    reach = np.sort(distances(local.means, local.means), axis=1)[:, 1] / 2
    models = [Model(*parts) for parts in zip(local.models, local.means, reach, strict=True)]
    return Episode(features, labels, rows, models, offered, np.full(len(rows), features.shape[1]))


def _batches(ring: Ring, features: Floats, path: Floats, seen: float) -> Ints:
    distance, angle = ring.circle.polar(features)
    spread = ring.spread(distance)
    reachable = np.flatnonzero(spread >= 0)
    order = reachable[angle[reachable].argsort()]
    # Three laps of the samples by angle, so that every sector is one slice of them.
    laps = np.concatenate([angle[order] + 2 * np.pi * lap for lap in (-1, 0, 1)])
    order, directions = np.tile(order, 3), path % (2 * np.pi)
    spread = spread[order]
    starts, stops = (np.searchsorted(laps, directions + side * ring.half_angle) for side in (-1, 1))
    slices = zip(map(slice, starts, stops), directions, strict=True)
    batches = (order[part][np.abs(laps[part] - direction) <= spread[part]] for part, direction in slices)
    random = np.random.default_rng(0)
    return padded([batch if seen == 1 else batch[random.random(len(batch)) < seen] for batch in batches])
