"""Kernels that move share between a slot's pooled layouts, in answer to the prices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...instances.arrays import Ints
from .compiled import fast_kernel
from .pool import Pool, Singles

_SWAPS = 6  # of share between two layouts, in one step


class Mixer(NamedTuple):
    """A round's view of the pool: only the features in which a slot's layouts differ from its first.

    All the slots' L layouts follow each other with no spare places, so that a long horizon reads as one run.
    """

    first: Ints  # T, the row of each slot's first layout
    width: Ints  # T, how many features differ
    varying: NDArray[np.uint32]  # T x W, and which
    base: Singles  # T x W, their values in the first layout
    stiffness: Singles  # T x W
    offsets: Singles  # L x W, the differences
    gram: Singles  # L x P, their inner products within the slot, weighted by stiffness
    anchor: Singles  # T x W, the mixture that the next step is tied to
    mixture: Singles  # T x W


@fast_kernel
def mixer_for(pool: Pool, stiffness: Singles) -> Mixer:
    slots, places, kinds, edges = pool.features.shape
    features = pool.features.reshape(slots, places, kinds * edges)
    stiffness = stiffness.reshape(slots, kinds * edges)
    first, width = np.zeros(slots, np.int64), np.zeros(slots, np.int64)
    varying, spread = np.zeros((slots, kinds * edges), np.uint32), np.zeros(kinds * edges, np.float32)
    rows = most = 0
    for t in range(slots):
        for a in range(1, pool.size[t]):
            for f in range(kinds * edges):
                spread[f] += np.float32(features[t, a, f] != features[t, 0, f])
        for f in range(kinds * edges):
            varying[t, width[t]] = f
            width[t] += spread[f] > 0
            spread[f] = 0
        first[t], rows, most = rows, rows + pool.size[t], max(most, width[t])
    base, stiff = np.empty((slots, most), np.float32), np.empty((slots, most), np.float32)
    offsets, gram = np.empty((rows, most), np.float32), np.empty((rows, places), np.float32)
    mixture, weighted = np.zeros((slots, most), np.float32), np.empty(most, np.float32)
    for t in range(slots):
        row = first[t]
        for w in range(width[t]):
            base[t, w], stiff[t, w] = features[t, 0, varying[t, w]], stiffness[t, varying[t, w]]
        for a in range(pool.size[t]):
            for w in range(width[t]):
                offsets[row + a, w] = np.float32(features[t, a, varying[t, w]]) - base[t, w]
                weighted[w] = stiff[t, w] * offsets[row + a, w]
                mixture[t, w] += pool.share[t, a] * offsets[row + a, w]
            for b in range(a + 1):
                product = np.float32(0)
                for w in range(width[t]):
                    product += weighted[w] * offsets[row + b, w]
                gram[row + a, b] = gram[row + b, a] = product
    return Mixer(first, width, varying, base, stiff, offsets, gram, mixture.copy(), mixture)


@fast_kernel
def step_layouts(pool: Pool, mixer: Mixer, price: Singles, supply: Singles, overshoot: np.float32) -> None:
    """Minimise priced cost + stiffness x (distance from the anchor)^2 / 2, by moving share between pairs."""
    slots, places, kinds, edges = pool.features.shape
    price, supply = price.reshape(slots, kinds * edges), supply.reshape(slots, kinds * edges)
    first, width, varying, base, stiffness, offsets, gram, anchor, mixture = mixer
    cost, share = pool.cost, pool.share
    gradient, pull = np.empty(places, np.float32), np.empty(offsets.shape[1], np.float32)
    for t in range(slots):
        row, size = first[t], pool.size[t]
        for w in range(width[t]):
            pull[w] = price[t, varying[t, w]] + stiffness[t, w] * (mixture[t, w] - anchor[t, w])
        for a in range(size):
            slope = np.float32(cost[t, a] - cost[t, 0])
            for w in range(width[t]):
                slope += offsets[row + a, w] * pull[w]
            gradient[a] = slope
        for _ in range(min(2 * (size - 1), _SWAPS)):
            up, down, least, most = 0, 0, np.float32(1e30), np.float32(-1e30)
            for a in range(size):
                if gradient[a] < least:
                    up, least = a, gradient[a]
                if (share[t, a] > 0) & (gradient[a] > most):
                    down, most = a, gradient[a]
            slope = most - least
            curvature = gram[row + up, up] + gram[row + down, down] - 2 * gram[row + up, down]
            if slope <= 1e-6 * abs(curvature):
                break
            shift = share[t, down] if slope >= curvature * share[t, down] else slope / curvature
            share[t, up] += shift
            share[t, down] -= shift
            for a in range(size):
                gradient[a] += np.float32(shift) * (gram[row + up, a] - gram[row + down, a])
            for w in range(width[t]):
                mixture[t, w] += np.float32(shift) * (offsets[row + up, w] - offsets[row + down, w])
        for w in range(width[t]):
            change = mixture[t, w] - anchor[t, w]
            supply[t, varying[t, w]] = base[t, w] + mixture[t, w] + change
            anchor[t, w] += overshoot * change
