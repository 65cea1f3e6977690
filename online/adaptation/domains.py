"""Local adaptation domains (the paper's LADs): disjoint regions, each simple enough for a linear model."""

from dataclasses import dataclass

import numpy as np

from ...instances.arrays import Bools, Floats, Ints
from ...instances.errors import InputError, check_number, known

SHAPES = ("disc", "sector", "cluster")


@dataclass(frozen=True, eq=False)
class Circle:
    """The class boundary of the paper's synthetic data: half of the samples lie outside it."""

    centre: Floats
    radius: float

    @classmethod
    def halving(cls, points: Floats) -> "Circle":
        centre = points.mean(axis=0)
        return cls(centre, float(np.median(np.linalg.norm(points - centre, axis=1))))

    def outside(self, points: Floats) -> Bools:
        return np.linalg.norm(points - self.centre, axis=1) > self.radius

    def polar(self, points: Floats) -> tuple[Floats, Floats]:
        """Each point's distance from the centre, in radii, and its angle in [0, 2 pi)."""
        x, y = (points - self.centre).T
        return np.hypot(x, y) / self.radius, np.arctan2(y, x) % (2 * np.pi)


@dataclass(frozen=True, eq=False)
class Ring:
    """`count` (n_c) equal sectors around a circle, or the touching discs on the circle that they hold."""

    circle: Circle
    count: int
    shape: str

    @property
    def half_angle(self) -> float:
        return np.pi / self.count

    @property
    def description_size(self) -> int:
        """The numbers that describe one domain: the circle's centre and radius, a direction and a width."""
        return 5

    def spread(self, distance: Floats) -> Floats:
        """The largest angle from a domain's direction at which a point at `distance` radii lies inside it."""
        if self.shape == "sector":
            return np.full_like(distance, self.half_angle)
        cosine = (distance**2 + np.cos(self.half_angle) ** 2) / np.maximum(2 * distance, 1e-300)
        return np.where(cosine <= 1, np.arccos(np.minimum(cosine, 1)), -1.0)

    def locate(self, points: Floats) -> Ints:
        """Each point's domain, or -1 where it has none."""
        distance, angle = self.circle.polar(points)
        nearest = np.rint(angle / (2 * self.half_angle))
        inside = np.abs(angle - 2 * self.half_angle * nearest) <= self.spread(distance)
        return np.where(inside, nearest.astype(np.int64) % self.count, -1)


@dataclass(frozen=True, eq=False)
class Clusters:
    """The cells of k-means, for data of any dimension. Each feature is measured in units of its `scale`."""

    centres: Floats
    scale: Floats | float = 1.0

    @property
    def count(self) -> int:
        return len(self.centres)

    @property
    def description_size(self) -> int:
        """The numbers that describe one domain: its centre and the scale."""
        return 2 * self.centres.shape[1]

    def locate(self, points: Floats) -> Ints:
        return distances(points / self.scale, self.centres / self.scale).argmin(axis=1)


Domains = Ring | Clusters


def distances(points: Floats, centres: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return cdist(points, centres)


def form_domains(features: Floats, count: int = 10, shape: str = "disc", seed: int = 0) -> Domains:
    """Divide the feature space without looking at a label."""
    shape = known(shape, SHAPES, "shape")
    check_number("the number of domains", count, 2, len(features), whole=True)
    if shape == "cluster":
        from sklearn.cluster import KMeans
        from sklearn.preprocessing import StandardScaler

        if (distinct := len(np.unique(features, axis=0))) < count:
            raise InputError(f"{count} domains need as many different samples, but there are {distinct}")
        scaler = StandardScaler().fit(features)
        centres = KMeans(count, random_state=seed).fit(scaler.transform(features)).cluster_centers_
        return Clusters(scaler.inverse_transform(centres), scaler.scale_)
    if features.shape[1] != 2:
        raise InputError(
            f"a {shape} needs 2 features, not {features.shape[1]}; the shape 'cluster' takes any"
        )
    return Ring(Circle.halving(features), count, shape)
