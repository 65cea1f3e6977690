"""Estimates, from the past alone, of how long prices, demand and capacities last."""

import numpy as np

from ...instances.arrays import Floats, Ints

_RECENT = 0.3  # the step of the short moving average
_PRIOR_OBSERVATIONS = 10  # how much data it takes to outweigh a prior
_PRIOR_VISITS = 5  # visits to a capacity, before its own record outweighs that of all capacities


class Outlook:
    """Predicts the discounted mean of many series that behave alike, for several discounts at once.

    The prediction is the present value plus weights times three pulls: towards the series' recent mean,
    towards its mean so far, and towards the median of its peers on the last axis, which fades as its own
    record grows. The weights solve the temporal-difference equations (LSTD), pooled over series:

        sum pulls_t (pulls_t - discount pulls_t+1) . weights = sum pulls_t (value_t+1 - value_t)

    So noise is averaged away, a random walk is taken at its word, and mean reversion lies between.
    """

    def __init__(self, discounts: Floats, prior: tuple[float, float, float] = (0, 0, 0)) -> None:
        self._discounts, self._prior = discounts[:, None, None], np.array(prior)
        self._seen = 0
        self._same, self._next, self._change = np.zeros((3, 3)), np.zeros((3, 3)), np.zeros(3)

    def update(self, values: Floats) -> Floats:
        """Take in one slot, and return a prediction of the same shape for each discount."""
        self._seen += 1
        if self._seen == 1:
            self._recent, self._mean, self._last = values.copy(), values.copy(), values
            self._pulls = np.zeros((3, values.size))
        self._recent += (values - self._recent) * max(_RECENT, 1 / self._seen)
        self._mean += (values - self._mean) / self._seen
        peers = (np.median(self._mean, axis=-1, keepdims=True) - self._mean) / np.sqrt(self._seen)
        pulls = np.reshape([self._recent - values, self._mean - values, peers], (3, -1))

        self._same += self._pulls @ self._pulls.T
        self._next += self._pulls @ pulls.T
        self._change += self._pulls @ (values - self._last).ravel()
        self._pulls, self._last = pulls, values
        # Series share their shocks, so n of them count as the root of n.
        ridge = np.diag(self._same) * _PRIOR_OBSERVATIONS / (self._seen * np.sqrt(values.size))
        ridge = np.where(ridge > 0, ridge, 1.0)
        system = (self._same - self._discounts * self._next) / ridge[:, None] + np.eye(3)
        weights = np.clip(np.linalg.pinv(system) @ (self._change / ridge + self._prior), 0, 1)
        weights[:, :2] /= np.maximum(1, weights[:, :2].sum(axis=1, keepdims=True))
        return values + (weights @ pulls).reshape(-1, *values.shape)


class CapacityChain:
    """Capacities as one Markov chain, estimated from all edges. Those above `guests` are all alike."""

    def __init__(self, guests: int) -> None:
        self._guests, self._sizes = guests, np.arange(guests + 1)
        self._moves = np.zeros((guests + 1, guests + 1))  # from a capacity to a capacity
        self._steps = np.zeros(2 * guests + 1)  # by their size, from -guests to guests
        self._steps[guests] = 1
        self._now: Ints | None = None

    def update(self, capacity: Ints) -> None:
        capacity = np.minimum(capacity, self._guests)
        if self._now is not None:
            np.add.at(self._moves, (self._now, capacity), 1)
            np.add.at(self._steps, capacity - self._now + self._guests, 1)
        self._now = capacity
        by_step = (self._steps.cumsum() / self._steps.sum())[
            self._sizes - self._sizes[:, None] + self._guests
        ]
        by_step[:, -1] = 1
        counts = self._moves.cumsum(axis=1) + _PRIOR_VISITS * by_step
        self._at_most = counts / counts[:, -1:]

    def hazard(self) -> Floats:
        """Entry [i, n] is the chance that edge i has room for at most n in the next slot."""
        return self._at_most[self._now]

    def moments(self, discount: float) -> tuple[Floats, Floats]:
        """The mean and the variance of each edge's capacity, over the discounted future."""
        step = np.diff(self._at_most, axis=1, prepend=0)
        powers = (1 - discount) * step @ self._sizes[:, None] ** np.array([1, 2])
        mean, square = np.linalg.solve(np.eye(len(step)) - discount * step, powers)[self._now].T
        return mean, np.maximum(square - mean**2, 0)
