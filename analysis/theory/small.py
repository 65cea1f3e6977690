"""Small instances in whole numbers: drawn at random, changed a little, and made simpler."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...instances.errors import InputError, check_number
from ...instances.instance import Instance

# Each field's axes: slots, classifiers and edges.
_AXES = {
    "classifier_cost": "tki",
    "hub_cost": "ti",
    "classifier_startup": "ki",
    "hub_startup": "i",
    "delay": "tii",
    "capacity": "ti",
    "arrivals": "ti",
}
_MONEY = tuple(name for name in _AXES if name not in ("capacity", "arrivals"))
# A ratio that fails only because the optimum is free teaches nothing.
_LEAST = dict.fromkeys(_AXES, 0) | {"classifier_cost": 1, "hub_cost": 1}
_MOST_ARRIVALS = 9


@dataclass(frozen=True)
class Space:
    """The instances to search: each size is the most allowed."""

    setting: str
    edges: int
    classifiers: int  # placed ones
    slots: int
    largest: int  # of any cost

    def __post_init__(self) -> None:
        check_number("edges", self.edges, 1, 8, whole=True)
        check_number("classifiers", self.classifiers, _group(self.setting), 9, whole=True)
        check_number("slots", self.slots, 1, 50, whole=True)
        check_number("largest", self.largest, 1, 1e9, whole=True)

    def draw(self, rng: np.random.Generator) -> Instance:
        group = _group(self.setting)
        sizes = {
            "t": rng.integers(1, self.slots + 1),
            "k": group * rng.integers(1, self.classifiers // group + 1),
            "i": rng.integers(min(2, self.edges), self.edges + 1),
        }
        fields = {}
        for name, axes in _AXES.items():
            shape = [sizes[axis] for axis in (axes[1:] if name == "delay" else axes)]
            most = sizes["k"] + 1 if name == "capacity" else rng.choice([0, 2, 9])
            fields[name] = self._clip(name, rng.integers(0, most + 1, shape))
        fields["delay"] *= 1 - np.eye(len(fields["delay"]), dtype=int)
        for row in fields["capacity"]:
            while row.sum() <= sizes["k"]:
                row[rng.integers(len(row))] += 1
        return Instance(self.setting, **fields)  # type: ignore[arg-type]

    def neighbour(self, instance: Instance, rng: np.random.Generator) -> Instance:
        """One or two changes away."""
        while True:
            with suppress(InputError):  # too little capacity, or no slot left
                changed = self._change(instance, rng)
                return self._change(changed, rng) if rng.random() < 0.3 else changed

    def _change(self, instance: Instance, rng: np.random.Generator) -> Instance:
        if self.slots > 1 and rng.random() < 0.08:
            slots = np.arange(instance.n_slots)
            repeats = np.where(slots == rng.choice(slots), rng.choice([0, 2]), 1)
            return take(instance, "t", slots.repeat(repeats)[: self.slots])
        name = rng.choice(["classifier_cost", *_AXES])
        values = getattr(instance, name).copy()
        # Mostly one entry, but sometimes a whole row, such as one edge in every slot.
        where = tuple(slice(None) if rng.random() < 0.2 else rng.integers(size) for size in values.shape)
        old = values[where]
        options = [old + 1, old - 1, 0 * old]
        if name in _MONEY:
            options += [
                2 * old,
                old // 2,
                np.ceil(old * rng.uniform(0.7, 1.4)),
                self.largest ** rng.random() // 1,
            ]
        values[where] = options[rng.integers(len(options))]
        return _with(instance, {name: self._clip(name, values)})

    def _clip(self, name: str, values: np.ndarray) -> np.ndarray:
        most = {"capacity": 2 * self.classifiers + 2, "arrivals": _MOST_ARRIVALS}.get(name, self.largest)
        return values.clip(_LEAST[name], most)


def take(instance: Instance, axis: str, kept: ArrayLike) -> Instance:
    """The instance of these slots ("t"), classifiers ("k") or edges ("i"), without its labels."""
    fields = {}
    for name, axes in _AXES.items():
        fields[name] = getattr(instance, name)
        for position, each in enumerate(axes[-fields[name].ndim :]):
            if each == axis:
                fields[name] = fields[name].take(kept, position)
    return Instance(instance.setting, **fields)


def simplifications(instance: Instance) -> Iterator[Instance]:
    """Every instance that is one step simpler, the boldest steps first."""
    groups = np.arange(instance.n_classifiers) % instance.n_offline
    for axis, members in (
        ("t", np.arange(instance.n_slots)),
        ("i", np.arange(instance.n_edges)),
        ("k", groups),
    ):
        for dropped in np.unique(members):
            with suppress(InputError):
                yield take(instance, axis, np.flatnonzero(members != dropped))
    for changes in _smaller_numbers({name: getattr(instance, name) for name in _AXES}):
        changes = {name: values.clip(min=_LEAST[name]) for name, values in changes.items()}
        if any((values != getattr(instance, name)).any() for name, values in changes.items()):
            with suppress(InputError):
                yield _with(instance, changes)


def _smaller_numbers(fields: dict[str, np.ndarray]) -> Iterator[dict[str, np.ndarray]]:
    yield from ({name: 0 * values} for name, values in fields.items())
    for factor in (0.1, 0.5, 0.8):  # costs that must shrink together
        yield {name: np.round(fields[name] * factor) for name in _MONEY}
    for shrink in (lambda x: 0, lambda x: x // 2, lambda x: x * 7 // 8, lambda x: x - 1):
        for name, values in fields.items():
            for index in np.ndindex(values.shape):
                smaller = values.copy()
                smaller[index] = shrink(values[index])
                yield {name: smaller}


def _with(instance: Instance, changes: dict[str, Any]) -> Instance:
    if "delay" in changes:
        changes["delay"] = changes["delay"] * (1 - np.eye(instance.n_edges))
    return replace(instance, **changes)


def _group(setting: str) -> int:
    """How many classifiers are placed for each offline one."""
    return 3 if setting == "heterogeneous" else 1
