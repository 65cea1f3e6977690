"""Where the classifiers and the hub are: in one slot, and over a horizon."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from .arrays import Ints, checked_array, describe_shape
from .errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Placement:
    """One slot's decision: the edge of each classifier (x), and the edge that holds the weights (y or Y)."""

    classifiers: Ints  # N
    hub: int

    def __post_init__(self) -> None:
        classifiers = checked_array("classifiers", self.classifiers, whole=True)
        hub = checked_array("hub", self.hub, whole=True)
        if classifiers.ndim != 1 or hub.ndim != 0:
            raise InputError("a placement is a list with one edge for each classifier, and one hub edge")
        object.__setattr__(self, "classifiers", classifiers)
        object.__setattr__(self, "hub", int(hub))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Placement)
            and self.hub == other.hub
            and np.array_equal(self.classifiers, other.classifiers)
        )


@dataclass(frozen=True, eq=False)
class Schedule:
    """A placement for every slot. `schedule[t]` is slot t's."""

    classifiers: Ints  # T x N
    hub: Ints  # T

    def __post_init__(self) -> None:
        classifiers = checked_array("classifiers", self.classifiers, whole=True)
        hub = checked_array("hub", self.hub, whole=True)
        if classifiers.ndim != 2 or hub.shape != classifiers.shape[:1]:
            raise InputError(
                "a schedule has slots x classifiers edges and one hub a slot, not "
                f"{describe_shape(classifiers.shape)} and {describe_shape(hub.shape)}"
            )
        object.__setattr__(self, "classifiers", classifiers)
        object.__setattr__(self, "hub", hub)

    @classmethod
    def of(cls, placements: Iterable[Placement]) -> Self:
        slots = list(placements)
        return cls(np.array([slot.classifiers for slot in slots]), np.array([slot.hub for slot in slots]))

    def __len__(self) -> int:
        return len(self.hub)

    def __getitem__(self, slot: int) -> Placement:
        return Placement(self.classifiers[slot], self.hub[slot])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and self.to_json() == other.to_json()

    def to_json(self) -> dict[str, list]:
        return {"classifiers": self.classifiers.tolist(), "hub": self.hub.tolist()}

    def to_frame(self) -> "pd.DataFrame":
        """One row a slot: the hub's edge, then each classifier's."""
        import pandas as pd

        edges = {f"classifier_{k}": column for k, column in enumerate(self.classifiers.T)}
        return pd.DataFrame({"slot": np.arange(len(self)), "hub": self.hub, **edges})
