"""Seeded instances that brute force can solve, with every awkward feature in the mix."""

import os

import numpy as np

import edgeopt as eo

# EDGEOPT_THOROUGH=50 tries fifty times as many seeds.
THOROUGHNESS = int(os.environ.get("EDGEOPT_THOROUGH", "1"))


def seeds(count):
    return range(count * THOROUGHNESS)


def tiny_instance(seed, *, negative=True, slots=None):
    """Both settings; zero, tight and changing capacities; asymmetric delays; empty slots; ties."""
    rng = np.random.default_rng(seed)
    setting = ("homogeneous", "heterogeneous")[seed % 2]
    edges = rng.choice([1, 2, 3, 3, 4, 4])
    placed = rng.integers(1, 5) if setting == "homogeneous" else rng.choice([3, 3, 6 if edges < 3 else 3])
    slots = slots or rng.integers(1, 6)

    def draw(high, *shape):
        return rng.integers(0, high + 1, shape) if seed % 3 else rng.uniform(0, high, shape)

    capacity = rng.integers(0, rng.choice([2, 3, placed + 3]), (slots, edges))
    for row in capacity:
        while row.sum() <= placed:
            row[rng.integers(edges)] += 1
    delay_shape = (slots, edges, edges) if rng.random() < 0.5 else (edges, edges)
    discount = rng.choice([0, 0, 5]) if negative else 0
    startup = rng.choice([0, 3, 10, 30])
    return eo.Instance(
        setting=setting,
        capacity=capacity,
        delay=draw(rng.choice([0, 1, 2, 5]), *delay_shape) * (1 - np.eye(edges)),
        arrivals=rng.integers(0, 3, (slots, edges)) * (rng.random((slots, 1)) < 0.8),
        classifier_cost=draw(9, slots, placed, edges) - discount,
        hub_cost=draw(9, slots, edges) - discount,
        classifier_startup=draw(startup, placed, edges),
        hub_startup=draw(startup, edges),
    )


def knotty_instance(seed, slots=None):
    """Tiny too, but most have a fractional relaxation: edges are dear to open, and each suits only some."""
    rng = np.random.default_rng(seed)
    setting = ("homogeneous", "heterogeneous")[seed % 2]
    edges, placed, slots = 4, 3 if seed % 2 else rng.integers(3, 5), slots or rng.integers(1, 8)
    capacity = rng.integers(rng.integers(0, 3), placed + 2, (slots, edges))
    capacity[capacity.sum(axis=1) <= placed] = 2
    unsuited = (np.arange(edges) - np.arange(placed)[:, None]) % edges < 2
    noise = rng.uniform(0, 2, (slots, placed, edges))
    return eo.Instance(
        setting=setting,
        capacity=capacity,
        delay=rng.integers(1, 3, (edges, edges)) * (1 - np.eye(edges)),
        arrivals=rng.integers(0, 2, (slots, edges)),
        classifier_cost=12 * unsuited[:, rng.permutation(edges)] + (noise if seed % 3 else noise.round()),
        hub_cost=rng.integers(-3, 4, (slots, edges)),
        classifier_startup=rng.integers(2, 12, (placed, edges)),
        hub_startup=rng.integers(0, 9, edges),
    )
