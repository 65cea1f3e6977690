"""Problems (3) and (7), one slot around a given hub, and bounds on their optimum that need no solver."""

from dataclasses import dataclass

import numpy as np

from ...instances.arrays import Floats, Ints
from ...instances.costs import Costs


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """A feasible point of the dual (4) or (8), whose `value` no placement can beat."""

    value: float
    delta: Floats  # I, the price of capacity
    minus_lambda: Floats  # N, the price of being placed
    votes: Floats  # N x I, epsilon or varrho
    samples: Floats  # N x I, phi or upsilon summed over the samples, which share it as they do the delay
    labels: Floats  # N x I, Phi summed likewise; zero in (4)

    def __repr__(self) -> str:
        return f"a feasible dual point of value {self.value:.7g}"


@dataclass(frozen=True, eq=False, repr=False)
class OneShot:
    """Place N classifiers on I edges. The arrays over edges may have a first axis of hubs."""

    operating: Floats  # N x I, a
    vote_delay: Floats  # d_i, from each edge to the hub
    sample_delay: Floats  # L_i
    room: Ints  # Q_i, the capacity that the hub leaves
    n_online: int  # the last classifiers, whose edges pay L_i again for the labels

    @classmethod
    def of(cls, costs: Costs, hubs: int | Ints, slot: int = 0) -> "OneShot":
        is_hub = np.arange(costs.n_edges) == np.expand_dims(hubs, -1)
        room = costs.capacity[slot] - is_hub
        return cls(
            costs.classifier[slot], costs.delay[slot].T[hubs], costs.dispatch[slot], room, costs.n_online
        )

    @property
    def n_classifiers(self) -> int:
        return len(self.operating)

    @property
    def shares(self) -> Floats:
        """g: the operating cost plus 1/N of the edge's delays, as Algorithms 1 and 5 price it."""
        return self.operating + self._all_delays[..., None, :] / self.n_classifiers

    def alone(self, sharing: Ints | int = 1, sharing_labels: Ints | int = 1) -> Floats:
        """Each classifier's cost on each edge if it bears all the delays, or splits them so many ways."""
        opening = (self.vote_delay + self.sample_delay) / sharing
        labels = self.sample_delay / sharing_labels
        return self.operating + opening[..., None, :] + self._is_online * labels[..., None, :]

    def floor(self) -> Floats:
        """B, which no placement undercuts: at best, an edge's delays are split among all who fit on it."""
        most = self.room.clip(1, self.n_classifiers)
        return self._least(self.alone(most, most.clip(max=max(self.n_online, 1)))).sum(axis=-1)

    def ceiling(self) -> Floats:
        """U, which no placement exceeds: each classifier's dearest edge, and the N dearest edges to open."""
        dearest = -self._least(-self.operating)
        opened = np.sort(self._all_delays * (self.room > 0))[..., -self.n_classifiers :]
        return dearest.sum(axis=-1) + opened.sum(axis=-1)

    def certificate(self, delta: Floats) -> Certificate:
        """The dual point of one hub with these prices of capacity. Any prices of at least 0 will do."""
        delta, shares, n = delta.clip(min=0), self.shares, self.n_classifiers
        minus_lambda = self._least(shares + delta)
        # An edge without room costs nothing to price out.
        delta = np.where(self.room > 0, delta, (minus_lambda[:, None] - shares).max(axis=0).clip(min=0))
        votes = np.broadcast_to(self.vote_delay / n, shares.shape)
        labels = self._is_online * self.sample_delay / max(self.n_online, 1)
        samples = self.sample_delay * (2 if self.n_online else 1) / n - labels
        value = float(minus_lambda.sum() - self.room @ delta)
        return Certificate(value, delta, minus_lambda, votes, samples, labels)

    @property
    def _is_online(self) -> Floats:
        """N x 1."""
        return (np.arange(self.n_classifiers) >= self.n_classifiers - self.n_online)[:, None].astype(float)

    @property
    def _all_delays(self) -> Floats:
        return self.vote_delay + self.sample_delay * (2 if self.n_online else 1)

    def _least(self, values: Floats) -> Floats:
        """Each classifier's least value over the edges with room."""
        return np.where(self.room[..., None, :] > 0, values, np.inf).min(axis=-1)
