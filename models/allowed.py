"""Which decisions a model may take. Shrinking this is what makes an exact finish affordable."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..instances.arrays import Bools
from ..instances.costs import Costs


@dataclass(frozen=True, eq=False)
class Allowed:
    """A model gets a variable only where its mask is true, and so may be infeasible."""

    classifier: Bools  # T x N x I
    hub: Bools  # T x I
    open: Bools  # T x I: the edge may receive the samples
    labelled: Bools  # T x I: it may receive the true labels; read only if there are online classifiers

    @classmethod
    def everything(cls, costs: Costs) -> Self:
        edges = np.ones(costs.hub.shape, dtype=bool)
        return cls(np.ones(costs.classifier.shape, dtype=bool), edges, edges, edges)

    def consistent(self, costs: Costs) -> Self:
        """The same schedules, without the choices that are unused, or that a mask or a cost rules out."""
        online = slice(costs.first_online, None)
        classifier = self.classifier & self.open[:, None]
        classifier[:, online] &= self.labelled[:, None]
        hub = self.hub & np.isfinite(costs.hub) & (self.open | (not costs.hub_needs_samples))
        used = classifier.any(axis=1) | (hub & costs.hub_needs_samples)
        return type(self)(classifier, hub, used, np.asarray(classifier[:, online].any(axis=1)))
