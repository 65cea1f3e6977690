"""A seeded synthetic stream whose concept drifts."""

import numpy as np

from ..errors import check_number
from ..generators import SAMPLES_A_DAY
from ..instance import Instance
from .stream import Stream, check_stream_size
from .views import draw_views

_SOURCE_ERROR = 0.6  # how far a source's concept lies from the target's, whose length is 1
_LABEL_NOISE = 0.1  # the deviation of the noise on a true margin, whose own deviation is 1


def generate_stream(
    samples: int = SAMPLES_A_DAY,
    classifiers: int = 19,
    setting: str = "homogeneous",
    *,
    features: int | None = None,
    share: float | None = None,
    drift: float = 0.25,
    seed: int = 0,
) -> Stream:
    """Gaussian samples, labelled by a hyperplane that makes `drift` of a full turn during the stream.

    Each offline classifier is a noisy copy of the hyperplane at one moment, cut to the features that it sees.
    """
    check_number("samples", samples, whole=True)
    check_number("classifiers", classifiers, 1, whole=True)
    features = max(3 * classifiers, 10) if features is None else features
    check_number("features", features, 2, whole=True)
    check_number("drift", drift)
    check_stream_size(samples, max(features, classifiers), "samples x features")
    views = draw_views(setting, classifiers, features, share, seed)

    rng = np.random.default_rng([seed, 1])  # apart from the instance that has the same seed
    plane = np.linalg.qr(rng.normal(size=(features, 2))).Q
    sources = _turning(classifiers, drift) @ plane.T
    sources += _SOURCE_ERROR * rng.normal(0, features**-0.5, sources.shape)
    if views is not None:
        sources *= views
    points = rng.normal(size=(samples, features))
    margins = (points @ plane * _turning(samples, drift)).sum(axis=1) + rng.normal(0, _LABEL_NOISE, samples)
    origin = f"synthetic: drift {drift:g}, seed {seed}"
    return Stream(points / np.sqrt(features), margins > 0, points @ sources.T, views, origin)


def stream_for(instance: Instance, seed: int = 0) -> Stream:
    """The synthetic stream that fits `instance`."""
    return generate_stream(instance.n_samples, instance.n_offline, instance.setting, seed=seed)


def _turning(count: int, turns: float) -> np.ndarray:
    """`count` unit vectors in the plane, spread evenly over that many turns."""
    angles = 2 * np.pi * turns * (np.arange(count) + 0.5) / max(count, 1)
    return np.column_stack([np.cos(angles), np.sin(angles)])
