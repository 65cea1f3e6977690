"""The edge server trains one light model for each domain, from samples or from their statistics."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...instances.arrays import Bools, Floats, Ints
from ...instances.errors import InputError
from ...instances.importers.timeseries import checked_samples
from .domains import Clusters, Domains, form_domains
from .linear import fit_linear, score

Teacher = Callable[[Floats], ArrayLike]
_BURN_IN, _THINNING = 500, 5


class Traffic(NamedTuple):
    """How many numbers went up to the server, and down to the device."""

    up: int
    down: int


@dataclass(frozen=True, eq=False, repr=False)
class LocalModels:
    """A linear model for each domain, the mean of that domain's samples, and the traffic of training."""

    domains: Domains
    models: Floats
    means: Floats
    traffic: Traffic

    def __repr__(self) -> str:
        return f"LocalModels({len(self.models)} domains, {self.traffic})"

    def score(self, features: Floats) -> tuple[Floats, Bools]:
        """The scores of the samples that lie in a domain, each by its own model, and which samples do."""
        home = self.domains.locate(features)
        covered = home >= 0
        return score(self.models[home[covered]], features[covered, None])[:, 0], covered


def train_on_samples(
    features: ArrayLike, labels: ArrayLike, count: int = 10, shape: str = "disc", learner: str = "svm"
) -> LocalModels:
    """The device uploads every sample of every domain, and the server, which is always right, labels them."""
    points, truth = checked_samples(features, labels)
    domains, members = _divide(points, count, shape)
    models = np.array([_fit(domains, points[rows], truth[rows], learner) for rows in members])
    means = np.array([points[rows].mean(axis=0) for rows in members])
    return LocalModels(domains, models, means, Traffic(sum(map(len, members)) * points.shape[1], models.size))


def train_on_statistics(
    features: ArrayLike,
    teacher: Teacher,
    count: int = 10,
    shape: str = "disc",
    learner: str = "svm",
    seed: int = 0,
) -> LocalModels:
    """The device uploads each domain's outline, size, mean and covariance, and no sample.

    The server draws as many samples again by Metropolis-Hastings, and labels them with `teacher`.
    """
    points, _ = checked_samples(features)
    domains, members = _divide(points, count, shape)
    dimension = points.shape[1]
    means = np.array([points[rows].mean(axis=0) for rows in members])
    covariances = np.array([np.atleast_2d(np.cov(points[rows].T, bias=True)) for rows in members])
    chains = metropolis_hastings(domains, means, covariances, max(map(len, members)), seed)
    drawn = [chain[: len(rows)] for chain, rows in zip(chains, members, strict=True)]
    models = np.array([_fit(domains, *checked_samples(sample, teacher(sample)), learner) for sample in drawn])
    statistics = domains.description_size + 1 + dimension + dimension * (dimension + 1) // 2
    return LocalModels(domains, models, means, Traffic(count * statistics, models.size))


def metropolis_hastings(
    domains: Domains, means: Floats, covariances: Floats, draws: int, seed: int
) -> Floats:
    """Domains x draws x d samples, each chain from its normal distribution cut to its domain."""
    random = np.random.default_rng(seed)
    count, dimension = means.shape
    scale = np.ones(dimension) * (domains.scale if isinstance(domains, Clusters) else 1)
    variances, axes = np.linalg.eigh(covariances / np.outer(scale, scale))
    roots = scale[:, None] * axes * np.sqrt(np.maximum(variances, 0) + 1e-6)[:, None]

    def placed(standard: Floats) -> Floats:
        return means + (roots @ standard[..., None])[..., 0]

    # The chains walk in standard coordinates, where the density is exp(-|z|^2 / 2).
    state, kept = np.zeros_like(means), []
    for step in range(_BURN_IN + _THINNING * draws):
        proposal = state + 2.38 / np.sqrt(dimension) * random.standard_normal(state.shape)
        likely = random.exponential(size=count) > (proposal**2 - state**2).sum(axis=1) / 2
        accepted = likely & (domains.locate(placed(proposal)) == np.arange(count))
        state = np.where(accepted[:, None], proposal, state)
        if step >= _BURN_IN and (step - _BURN_IN) % _THINNING == 0:
            kept.append(placed(state))
    return np.stack(kept, axis=1)


def _fit(domains: Domains, points: Floats, labels: Bools, learner: str) -> Floats:
    """Clusters take features in any units. A ring's two features share theirs, as in the paper."""
    return fit_linear(points, labels, learner, standardise=isinstance(domains, Clusters))


def _divide(points: Floats, count: int, shape: str) -> tuple[Domains, list[Ints]]:
    domains = form_domains(points, count, shape)
    home = domains.locate(points)
    members = [np.flatnonzero(home == domain) for domain in range(count)]
    if not all(map(len, members)):
        raise InputError(f"some of the {count} domains hold no sample; use fewer domains or more samples")
    return domains, members
