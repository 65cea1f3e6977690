"""The static optimum of rewards (1)-(2): every pair of beta and a number of domains is tried."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...instances.arrays import Bools, Floats
from ...instances.errors import check_number
from .offloading import offloaded_quality
from .server import LocalModels

if TYPE_CHECKING:
    import pandas as pd

STATIC_BETAS = np.arange(1, 21) / 400
COUNTS = tuple(range(3, 13))


class StaticOptimum(NamedTuple):
    beta: float
    domains: int
    reward: float


@dataclass(frozen=True, eq=False, repr=False)
class StaticGrid:
    """The accuracy for each number of domains (rows) and beta (columns), both in rising order."""

    counts: Sequence[int]
    betas: Floats
    accuracy: Floats

    def __repr__(self) -> str:
        return f"StaticGrid({len(self.counts)} counts x {len(self.betas)} betas)"

    def best(self, offload_price: float = 0.1, domain_price: float = 1e-5) -> StaticOptimum:
        """Maximise accuracy - alpha_0 beta - alpha_1 n_c. Ties go to fewer domains, then the smaller beta."""
        check_number("the offload price", offload_price)
        check_number("the domain price", domain_price)
        rewards = self.accuracy - offload_price * self.betas - domain_price * np.array(self.counts)[:, None]
        row, column = np.argwhere(rewards >= rewards.max() - 1e-12)[0]
        return StaticOptimum(float(self.betas[column]), self.counts[row], float(rewards[row, column]))

    def to_json(self) -> dict[str, list]:
        return {
            "domains": list(self.counts),
            "betas": self.betas.tolist(),
            "accuracy": self.accuracy.tolist(),
        }

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        index = pd.MultiIndex.from_product([self.counts, self.betas], names=["domains", "beta"])
        return pd.DataFrame({"accuracy": self.accuracy.ravel()}, index).reset_index()


def static_grid(
    trained: Sequence[LocalModels],
    features: Floats,
    labels: Bools,
    offloading: str = "maxacc",
    betas: Floats = STATIC_BETAS,
) -> StaticGrid:
    """Score each set of local models on the samples that its domains cover, pooled under one budget."""
    trained, betas = sorted(trained, key=lambda local: local.domains.count), np.sort(betas)
    scored = (local.score(features) for local in trained)
    accuracy = [offloaded_quality(scores, labels[covered], betas, offloading) for scores, covered in scored]
    return StaticGrid([local.domains.count for local in trained], betas, np.array(accuracy))
