"""The one view of a placement problem that the judge, models, solvers and policies read."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .arrays import Floats, Ints
from .schedule import Placement


@dataclass(frozen=True, eq=False)
class Costs:
    """Real-valued costs of T slots, N classifiers and I edges. A slot, a window and a forecast are all this.

    The two settings differ only in `n_online` and `hub_needs_samples`. With hub h, a slot costs

        sum_k classifier[k, x_k] + hub[h] + start-ups
        + dispatch[i]     for each edge that receives the samples
        + delay[i, h]     for each edge that hosts a classifier and so sends votes
        + dispatch[i]     for each edge that hosts one of the last `n_online` classifiers: the true labels
        + 2 dispatch[h]   for the answers and the true labels.
    """

    classifier: Floats  # T x N x I, the paper's a or A
    hub: Floats  # T x I, b or B
    delay: Floats  # T x I x I, d_ij
    dispatch: Floats  # T x I, the delay of sending all of a slot's samples to an edge: sum_m d_mi
    capacity: Ints  # T x I, D
    classifier_startup: Floats  # N x I, c_ki or C
    hub_startup: Floats  # I, c_i or C_i
    n_online: int  # placed classifiers that learn, and so need labels: 2K if heterogeneous, else 0
    hub_needs_samples: bool  # true if homogeneous, where the hub hosts the online classifier
    previous: Placement | None = None  # what runs before slot 0, and so needs no start-up there

    @property
    def n_slots(self) -> int:
        return self.classifier.shape[0]

    @property
    def n_classifiers(self) -> int:
        return self.classifier.shape[1]

    @property
    def n_edges(self) -> int:
        return self.classifier.shape[2]

    @property
    def first_online(self) -> int:
        """Classifiers from this index on need labels."""
        return self.n_classifiers - self.n_online

    @property
    def costs(self) -> Self:
        """Itself, so that `problem.costs` serves for an instance and a view alike."""
        return self

    def window(self, start: int, stop: int, previous: Placement | None = None) -> Self:
        """Slots `start` to `stop - 1` as a problem of their own, entered from `previous`."""
        slots = slice(start, stop)
        return replace(
            self,
            classifier=self.classifier[slots],
            hub=self.hub[slots],
            delay=self.delay[slots],
            dispatch=self.dispatch[slots],
            capacity=self.capacity[slots],
            previous=previous,
        )

    def first_startups(self) -> tuple[Floats, Floats]:
        """The start-ups that slot 0 charges, of the classifiers (N x I) and of the hub (I)."""
        classifiers, hub = self.classifier_startup.copy(), self.hub_startup.copy()
        if self.previous is not None:
            classifiers[np.arange(self.n_classifiers), self.previous.classifiers] = 0
            hub[self.previous.hub] = 0
        return classifiers, hub
