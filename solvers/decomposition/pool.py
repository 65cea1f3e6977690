"""The layouts that each slot has found worth keeping, and how the relaxation mixes them.

A *layout* is all of a slot's decision except which classifier goes where: the hub, each edge's level,
a load for each edge, and whether a labelled edge takes offline classifiers too.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...instances.arrays import Floats, Ints

Singles = NDArray[np.float32]
Counts = NDArray[np.int16 | np.int32]

# A layout's features, each with one entry an edge. Prices on layouts have the same shape. An edge is
# *shared* if it is open and the hub too.
N_FEATURES = 7
IS_OPEN, IS_LABELLED, IS_HUB, IS_SHARED, TAKES_OFFLINE, LOAD, ONLINE_ROOM = range(N_FEATURES)


def count_type(n_classifiers: int) -> type:
    """The pool is the largest array of a search, so its features are as narrow as a full load allows."""
    return np.int16 if n_classifiers < 2**15 else np.int32


class Pool(NamedTuple):
    """Slot t has the first size[t] of P places."""

    features: Counts  # T x P x F x I
    cost: Floats  # T x P
    share: Floats  # T x P; a slot's shares add up to 1
    idle: Ints  # T x P, the rounds since the layout last had a share
    size: Ints  # T

    @staticmethod
    def empty(slots: int, places: int, edges: int, kind: DTypeLike = np.int16) -> "Pool":
        return Pool(
            np.zeros((slots, places, N_FEATURES, edges), dtype=kind),
            np.zeros((slots, places)),
            np.zeros((slots, places)),
            np.zeros((slots, places), dtype=np.int64),
            np.zeros(slots, dtype=np.int64),
        )

    def resized(self, spare: int, slots: slice = slice(None)) -> "Pool":
        """A copy of some slots, in which the fullest has `spare` free places."""
        size = self.size[slots]
        used = int(size.max())
        pool = self.empty(len(size), used + spare, self.features.shape[3], self.features.dtype)
        for name in ("features", "cost", "share", "idle"):
            getattr(pool, name)[:, :used] = getattr(self, name)[slots, :used]
        pool.size[:] = size
        return pool

    def mixture(self) -> Singles:
        """The features, averaged by share: T x F x I."""
        return np.einsum("tp,tpfi->tfi", self.share.astype(np.float32), self.features)
