"""Seeded synthetic cities, and the presets that name their regimes."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from .arrays import Floats, Ints
from .errors import check_number, known
from .instance import Instance, check_size
from .scenario import PRICE_RANGE, Scenario, spread

SLOTS_A_DAY = 96
SAMPLES_A_DAY = 8843  # the paper's documents
_CITY_KM = 8.0
_FIRST_HOUR = 5.0

PRESETS: dict[str, dict[str, Any]] = {
    "city": {},
    "city-hetero": {"setting": "heterogeneous"},
    "dear-delay": {"delay_weight": 1.0, "capacity_change": 0.0},
    "cheap-delay": {"delay_weight": 0.02},
    "noisy-prices": {"noisy_prices": True, "capacity_change": 0.0},
    "noisy-capacity": {"noisy_prices": True, "noisy_capacity": True},
    "identical-classifiers": {"identical_classifiers": True},
    "dear-startup": {"startup_weight": 10.0},
    "tiny": {"edges": 3, "classifiers": 3, "slots": 3, "samples": 12, "max_capacity": 4},
}


@dataclass(frozen=True, kw_only=True)
class City(Scenario):
    """A synthetic city with two rush hours a day, in quarter-hour slots from 05:00."""

    edges: int = 25
    slots: int = SLOTS_A_DAY
    samples: int | None = None  # by default 8,843 for every 96 slots
    noisy_prices: bool = False  # draw every price afresh in every slot

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("edges", self.edges, 1, whole=True)
        check_number("slots", self.slots, 1, whole=True)
        if self.samples is not None:
            check_number("samples", self.samples, 0, 1e12, whole=True)
        check_size(self.slots, self.n_placed, self.edges)

    def draw(self, rng: np.random.Generator, origin: str) -> Instance:
        sites = rng.uniform(0, _CITY_KM, (self.edges, 2))
        distance = np.linalg.norm(sites[:, None] - sites, axis=2)
        return self.build(rng, distance, self._draw_arrivals(rng), self._draw_prices(rng), origin=origin)

    def _draw_arrivals(self, rng: np.random.Generator) -> Ints:
        hour = _FIRST_HOUR + 24 * (np.arange(self.slots)[:, None] % SLOTS_A_DAY) / SLOTS_A_DAY

        def peak(at: float, hours: float) -> Floats:
            return np.exp(-0.5 * ((hour - at) / hours) ** 2)

        # People leave residential edges in the morning and the others in the evening.
        residential = rng.random(self.edges)
        rush = residential * peak(8.5, 1.0) + (1 - residential) * peak(17.75, 1.2)
        demand = (0.02 + peak(14, 5) + 4 * rush) * rng.lognormal(0, 0.35, self.edges)
        samples = round(SAMPLES_A_DAY * self.slots / SLOTS_A_DAY) if self.samples is None else self.samples
        return spread(samples, rng.gamma(10, demand))

    def _draw_prices(self, rng: np.random.Generator) -> Floats:
        prices = rng.uniform(*PRICE_RANGE, (self.slots, self.edges))
        if not self.noisy_prices:
            usual = rng.uniform(3.5, 6.5, self.edges)
            shocks = rng.normal(0, 0.5, prices.shape)
            for slot in range(1, self.slots):
                prices[slot] = np.clip(usual + 0.9 * (prices[slot - 1] - usual) + shocks[slot], *PRICE_RANGE)
        return prices


def generate(preset: str = "city", seed: int = 0, **options: Any) -> Instance:
    """A synthetic instance. `options` are the fields of `City`, and override the preset's."""
    preset = known(preset, PRESETS, "preset")
    check_number("seed", seed, whole=True)
    names = [field.name for field in fields(City)]
    options = {known(name, names, "option"): value for name, value in options.items()}
    city = City(**PRESETS[preset] | options)
    details = "".join(f", {name}={value}" for name, value in options.items())
    return city.draw(np.random.default_rng(seed), f"synthetic: preset {preset}, seed {seed}{details}")
