"""Seeded synthetic cities, and the presets that name their regimes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Floats, Ints
from .errors import check_number, known
from .instance import Instance, check_size
from .scenario import MAX_SAMPLES, Scenario, draw_prices, spread

SLOTS_A_DAY = 96
SAMPLES_A_DAY = 8843  # the paper's documents
FIRST_HOUR = 5  # of a day, as Transport for London counts it
_CITY_KM = 8.0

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
            check_number("samples", self.samples, 0, MAX_SAMPLES, whole=True)
        check_size(self.slots, self.n_placed, self.edges)

    def draw(self, rng: np.random.Generator, origin: str) -> Instance:
        sites = rng.uniform(0, _CITY_KM, (self.edges, 2))
        distance = np.linalg.norm(sites[:, None] - sites, axis=2)
        arrivals = self._draw_arrivals(rng)
        prices = draw_prices(rng, self.slots, self.edges, self.noisy_prices)
        return self.build(rng, distance, arrivals, prices, origin=origin)

    def _draw_arrivals(self, rng: np.random.Generator) -> Ints:
        hour = FIRST_HOUR + 24 * (np.arange(self.slots)[:, None] % SLOTS_A_DAY) / SLOTS_A_DAY

        def peak(at: float, hours: float) -> Floats:
            return np.exp(-0.5 * ((hour - at) / hours) ** 2)

        # People leave residential edges in the morning and the others in the evening.
        residential = rng.random(self.edges)
        rush = residential * peak(8.5, 1.0) + (1 - residential) * peak(17.75, 1.2)
        demand = (0.02 + peak(14, 5) + 4 * rush) * rng.lognormal(0, 0.35, self.edges)
        samples = round(SAMPLES_A_DAY * self.slots / SLOTS_A_DAY) if self.samples is None else self.samples
        return spread(samples, rng.gamma(10, demand))


def generate(preset: str = "city", seed: int = 0, **options: Any) -> Instance:
    """A synthetic instance. `options` are the fields of `City`, and override the preset's."""
    preset = known(preset, PRESETS, "preset")
    check_number("seed", seed, whole=True)
    city = City.of(options, **PRESETS[preset])
    details = "".join(f", {name}={value}" for name, value in options.items())
    return city.draw(np.random.default_rng(seed), f"synthetic: preset {preset}, seed {seed}{details}")
