"""A validated placement problem: the inputs of the paper's problem (1) or (5)."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from .arrays import LARGEST_NUMBER, Floats, Ints, checked_array, describe_shape, refuse_where
from .costs import Costs
from .errors import InputError, check_number, known

SETTINGS = ("homogeneous", "heterogeneous")
DELAY_PER_KM = 0.1  # the paper gives no weight; at this one no part of the cost dominates
MAX_SLOTS = 200_000
MAX_EDGES = 3000
MAX_COSTS = 20_000_000  # slots x classifiers x edges; 400 times the paper's day
MAX_DELAYS = 50_000_000  # slots x edges x edges; a week of all 268 London stations
MAX_LABEL = 200  # characters in an edge's name or a slot's time


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """T slots, I edges and N placed classifiers. docs/files.md describes each field.

    N is K in the homogeneous setting. In the heterogeneous one it is 3K: K offline classifiers,
    K online ones on the same features, then K online ones on the rest.
    """

    setting: str
    capacity: Ints  # T x I
    delay: Floats  # I x I or T x I x I
    arrivals: Ints  # T x I
    classifier_cost: Floats  # T x N x I
    hub_cost: Floats  # T x I
    classifier_startup: Floats  # N x I
    hub_startup: Floats  # I
    mistake_weight: float = 1.0
    edge_names: tuple[str, ...] | None = None
    coordinates: Floats | None = None  # I x 2: latitude, longitude
    slot_times: tuple[str, ...] | None = None
    origin: str | None = None

    def __post_init__(self) -> None:
        self._check_array_sizes()
        self._convert_fields()
        self._check_shapes()
        self._check_feasible()

    @property
    def n_slots(self) -> int:
        return self.classifier_cost.shape[0]

    @property
    def n_classifiers(self) -> int:
        return self.classifier_cost.shape[1]

    @property
    def n_edges(self) -> int:
        return self.classifier_cost.shape[2]

    @property
    def n_offline(self) -> int:
        """The paper's K."""
        return self.n_classifiers // 3 if self.setting == "heterogeneous" else self.n_classifiers

    @property
    def n_samples(self) -> int:
        return int(self.arrivals.sum())

    @cached_property
    def costs(self) -> Costs:
        delay = np.broadcast_to(self.delay, (self.n_slots, self.n_edges, self.n_edges))
        dispatch = np.einsum("tj,tji->ti", self.arrivals.astype(np.float64), delay)
        dispatch.flags.writeable = False
        return Costs(
            classifier=self.classifier_cost,
            hub=self.hub_cost,
            delay=delay,
            dispatch=dispatch,
            capacity=self.capacity,
            classifier_startup=self.classifier_startup,
            hub_startup=self.hub_startup,
            n_online=self.n_classifiers - self.n_offline,
            hub_needs_samples=self.setting == "homogeneous",
        )

    def weighted(
        self, *, operating: float = 1, delay: float = 1, startup: float = 1, mistakes: float = 1
    ) -> Self:
        """A copy with each part of the objective multiplied by its weight."""
        weights = {"operating": operating, "delay": delay, "startup": startup, "mistakes": mistakes}
        for name, weight in weights.items():
            check_number(f"the {name} weight", weight)
        return replace(
            self,
            classifier_cost=self.classifier_cost * operating,
            hub_cost=self.hub_cost * operating,
            delay=self.delay * delay,
            classifier_startup=self.classifier_startup * startup,
            hub_startup=self.hub_startup * startup,
            mistake_weight=self.mistake_weight * mistakes,
        )

    def __repr__(self) -> str:
        return (
            f"{self.setting} instance: {self.n_edges} edges, {self.n_classifiers} classifiers, "
            f"{self.n_slots} slots, {self.n_samples:,} samples"
        )

    def _check_array_sizes(self) -> None:
        """Before anything is copied: a small compressed file can hold a very large array."""
        limits = {"delay": MAX_DELAYS, "edge_names": MAX_EDGES, "slot_times": MAX_SLOTS}
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray) and value.size > (limit := limits.get(name, MAX_COSTS)):
                raise InputError(f"{name} is {describe_shape(value.shape)}; the limit is {limit:,} entries")

    def _convert_fields(self) -> None:
        store = partial(object.__setattr__, self)
        store("setting", known(self.setting, SETTINGS, "setting"))
        for name in ("capacity", "arrivals"):
            store(name, checked_array(name, getattr(self, name), whole=True))
        for name in ("classifier_cost", "hub_cost"):
            store(name, checked_array(name, getattr(self, name), signed=True))
        for name in ("delay", "classifier_startup", "hub_startup"):
            store(name, checked_array(name, getattr(self, name)))
        if self.arrivals.sum(dtype=np.float64) > LARGEST_NUMBER:
            raise InputError(f"arrivals may add up to at most {LARGEST_NUMBER:g}")
        check_number("mistake_weight", checked_array("mistake_weight", self.mistake_weight).tolist())
        if self.origin is not None:
            store("origin", str(self.origin))
        if self.coordinates is not None:
            store("coordinates", checked_array("coordinates", self.coordinates, signed=True))
        for name in ("edge_names", "slot_times"):
            if getattr(self, name) is not None:
                store(name, _labels(name, getattr(self, name)))

    def _check_shapes(self) -> None:
        if self.classifier_cost.ndim != 3 or not self.classifier_cost.size:
            raise InputError(
                "classifier_cost must be slots x classifiers x edges, at least one of each, "
                f"but is {describe_shape(self.classifier_cost.shape)}"
            )
        sizes = dict(zip(("slots", "classifiers", "edges"), self.classifier_cost.shape, strict=True))
        check_size(*sizes.values())
        axes_of = {
            "capacity": ("slots", "edges"),
            "delay": ("slots", "edges", "edges") if self.delay.ndim == 3 else ("edges", "edges"),
            "arrivals": ("slots", "edges"),
            "hub_cost": ("slots", "edges"),
            "classifier_startup": ("classifiers", "edges"),
            "hub_startup": ("edges",),
            "edge_names": ("edges",),
            "coordinates": ("edges", "2"),
            "slot_times": ("slots",),
        }
        for name, axes in axes_of.items():
            value, expected = getattr(self, name), tuple(sizes.get(axis, 2) for axis in axes)
            if value is not None and np.shape(value) != expected:
                raise InputError(
                    f"{name} is {describe_shape(np.shape(value))}, but must be {' x '.join(axes)}, "
                    f"which classifier_cost makes {describe_shape(expected)}"
                )
        if self.setting == "heterogeneous" and self.n_classifiers % 3:
            raise InputError(
                f"classifier_cost has {self.n_classifiers} classifiers, but the heterogeneous setting "
                "needs a multiple of 3: two online classifiers for each offline one"
            )
        if self.coordinates is not None:
            on_earth = "a latitude within 90 degrees, then a longitude within 180"
            refuse_where(np.abs(self.coordinates) > (90, 180), "coordinates", self.coordinates, on_earth)
        diagonal = np.eye(self.n_edges, dtype=bool)
        refuse_where(diagonal & (self.delay != 0), "delay", self.delay, "0, from an edge to itself")

    def _check_feasible(self) -> None:
        needed = self.n_classifiers + 1
        available = np.minimum(self.capacity, needed).sum(axis=1)
        for slot in np.flatnonzero(available < needed):
            raise InputError(
                f"capacity: slot {slot} is infeasible, with a shortfall of {needed - available[slot]}: "
                f"it has {available[slot]} places, and {self.n_classifiers} classifiers and the hub "
                f"need {needed}"
            )


def check_size(slots: int, classifiers: int, edges: int) -> None:
    """Refuse sizes past the limit, before anything of that size is built."""
    slots, classifiers, edges = int(slots), int(classifiers), int(edges)
    for what, size, limit in (
        ("slots", slots, MAX_SLOTS),
        ("edges", edges, MAX_EDGES),
        ("slots x classifiers x edges", slots * classifiers * edges, MAX_COSTS),
        ("slots x edges x edges", slots * edges * edges, MAX_DELAYS),
    ):
        if size > limit:
            raise InputError(
                f"{slots:,} slots, {classifiers:,} classifiers and {edges:,} edges are too many: "
                f"{what} may be at most {limit:,}"
            )


def _labels(name: str, values: object) -> tuple[str, ...]:
    entries = np.atleast_1d(np.asarray(values, dtype=object))
    if entries.ndim != 1 or len(entries) > MAX_SLOTS:
        raise InputError(f"{name} is {describe_shape(entries.shape)}, but must be one list of texts")
    labels = tuple(
        entry.decode(errors="replace") if isinstance(entry, bytes) else str(entry) for entry in entries
    )
    if any(len(label) > MAX_LABEL for label in labels):
        raise InputError(f"an entry of {name} may have at most {MAX_LABEL} characters")
    return labels
