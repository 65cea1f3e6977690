"""The inputs that the paper draws at random, around delays, demand and prices from any source."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from .arrays import Floats, Ints
from .errors import InputError, check_number, known
from .instance import DELAY_PER_KM, SETTINGS, Instance, check_size

PRICE_RANGE = (2.0, 8.0)  # cents per kWh, from the paper
MAX_SAMPLES = 1e12
_STARTUP_RANGE = (5.0, 15.0)
_EFFICIENCY_RANGE = (0.8, 1.2)  # a classifier's power draw on an edge, against the hub's


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The classifiers, capacities and cost weights. Generators and importers share these options."""

    setting: str = "homogeneous"
    classifiers: int = 19  # offline ones, K; the heterogeneous setting places 3K
    min_capacity: int = 2
    max_capacity: int = 8
    capacity_change: float = 0.05  # chance that a capacity steps up or down by one in a slot
    noisy_capacity: bool = False  # draw every capacity afresh in every slot
    identical_classifiers: bool = False
    operating_weight: float = 1.0
    delay_weight: float = DELAY_PER_KM
    startup_weight: float = 1.0
    mistake_weight: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "setting", known(self.setting, SETTINGS, "setting"))
        check_number("classifiers", self.classifiers, 1, whole=True)
        check_number("min_capacity", self.min_capacity, whole=True)
        check_number("max_capacity", self.max_capacity, self.min_capacity, 1e9, whole=True)
        check_number("capacity_change", self.capacity_change, 0, 1)
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name.endswith("_weight"):
                check_number(field.name, value)
            elif field.type is bool and value not in (True, False):
                raise InputError(f"{field.name} must be true or false, not {value!r}")

    @classmethod
    def of(cls, options: dict[str, Any], **defaults: Any) -> Self:
        """From a user's options, whose names may be in any letter case."""
        names = [field.name for field in fields(cls)]
        return cls(**defaults | {known(name, names, "option"): value for name, value in options.items()})

    @property
    def n_placed(self) -> int:
        return self.classifiers * (3 if self.setting == "heterogeneous" else 1)

    def build(
        self,
        rng: np.random.Generator,
        distance: Floats,
        arrivals: Ints,
        prices: Floats,
        capacity: Ints | None = None,
        **labels: Any,
    ) -> Instance:
        """An instance from distances in km (I x I), arrivals and prices (T x I), and optional fields."""
        slots, edges = arrivals.shape
        check_size(slots, self.n_placed, edges)
        efficiency = rng.uniform(*_EFFICIENCY_RANGE, (self.n_placed, edges))
        startup = rng.uniform(*_STARTUP_RANGE, (self.n_placed, edges))
        if self.identical_classifiers:
            efficiency[:], startup[:] = 1, startup[0]
        return Instance(
            setting=self.setting,
            hub_startup=rng.uniform(*_STARTUP_RANGE, size=(edges,)),
            capacity=self._draw_capacity(rng, slots, edges) if capacity is None else capacity,
            delay=distance,
            arrivals=arrivals,
            classifier_cost=prices[:, None, :] * efficiency,
            hub_cost=prices,
            classifier_startup=startup,
            **labels,
        ).weighted(
            operating=self.operating_weight,
            delay=self.delay_weight,
            startup=self.startup_weight,
            mistakes=self.mistake_weight,
        )

    def _draw_capacity(self, rng: np.random.Generator, slots: int, edges: int) -> Ints:
        low, high, needed = self.min_capacity, self.max_capacity, self.n_placed + 1
        if edges * high < needed:
            raise InputError(
                f"{edges} edges of capacity at most {high} cannot host {self.n_placed} classifiers and "
                "the hub; use more edges, fewer classifiers or a larger max_capacity"
            )
        capacity = rng.integers(low, high + 1, (slots, edges))
        steps = rng.choice([-1, 1], (slots, edges)) * (rng.random((slots, edges)) < self.capacity_change)
        for slot, row in enumerate(capacity):
            if slot and not self.noisy_capacity:
                row[:] = np.clip(capacity[slot - 1] + steps[slot], low, high)
            # Small networks can draw too little; top the smallest edges up so that every seed is feasible.
            for _ in range(needed - row.sum()):
                row[row.argmin()] += 1
        return capacity


def draw_prices(rng: np.random.Generator, slots: int, edges: int, noisy: bool = False) -> Floats:
    """Prices in the paper's range, which drift around each edge's usual level unless they are `noisy`."""
    prices = rng.uniform(*PRICE_RANGE, (slots, edges))
    if not noisy:
        usual = rng.uniform(3.5, 6.5, edges)
        shocks = rng.normal(0, 0.5, prices.shape)
        for slot in range(1, slots):
            prices[slot] = np.clip(usual + 0.9 * (prices[slot - 1] - usual) + shocks[slot], *PRICE_RANGE)
    return prices


def spread(samples: int, demand: Floats) -> Ints:
    """Share out exactly `samples` in proportion to `demand`; the largest remainders round up."""
    check_number("samples", samples, 0, MAX_SAMPLES, whole=True)
    if not demand.any():
        raise InputError("every count is 0, so there is no demand to spread the samples over")
    exact = (demand * (samples / demand.sum())).ravel()
    counts = np.floor(exact).astype(np.int64)
    counts[np.argsort(counts - exact, kind="stable")[: samples - counts.sum()]] += 1
    return counts.reshape(demand.shape)
