"""The spread of a measurement over seeds, which is not the solver's interval."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    """A mean, and its 95% confidence interval."""

    mean: float
    low: float
    high: float


def mean_interval(values: ArrayLike) -> Estimate:
    """Student's t interval for the mean of independent values. One value has no interval: it gives NaN."""
    from scipy.special import stdtrit

    sample = np.asarray(values, dtype=np.float64)
    mean, count = float(sample.mean()), sample.size
    if count < 2:
        return Estimate(mean, math.nan, math.nan)
    margin = float(stdtrit(count - 1, 0.975) * sample.std(ddof=1) / math.sqrt(count))
    return Estimate(mean, mean - margin, mean + margin)
