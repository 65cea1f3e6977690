"""What a policy is, and all that it gets to see."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ...instances.arrays import Floats, Ints
from ...instances.costs import Costs
from ...instances.instance import Instance
from ...instances.judge import edge_loads
from ...instances.schedule import Placement


@dataclass(frozen=True, eq=False, repr=False)
class Slot:
    """One slot's inputs, for N classifiers and I edges. Every array is a read-only copy."""

    index: int  # from 0
    costs: Costs  # this slot as a problem of its own, entered from the previous placement
    arrivals: Ints  # I
    rng: np.random.Generator  # the same one throughout a run

    @classmethod
    def cut(
        cls, instance: Instance, row: int, index: int, previous: Placement | None, rng: np.random.Generator
    ) -> Self:
        """Row `row` of `instance`. Copies, because a view would lead to the other rows through `.base`."""
        view = instance.costs.window(row, row + 1, previous)
        arrays: dict = {
            name: _sealed(item) for name, item in vars(view).items() if isinstance(item, np.ndarray)
        }
        return cls(index, replace(view, **arrays), _sealed(instance.arrivals[row]), rng)

    @property
    def n_classifiers(self) -> int:
        return self.costs.n_classifiers

    @property
    def n_edges(self) -> int:
        return self.costs.n_edges

    @property
    def previous(self) -> Placement | None:
        """None in slot 0."""
        return self.costs.previous

    @property
    def capacity(self) -> Ints:
        """I. The hub takes one place, as each classifier does."""
        return self.costs.capacity[0]

    @property
    def classifier_cost(self) -> Floats:
        """N x I."""
        return self.costs.classifier[0]

    @property
    def hub_cost(self) -> Floats:
        """I."""
        return self.costs.hub[0]

    @property
    def delay(self) -> Floats:
        """I x I, from the row's edge to the column's."""
        return self.costs.delay[0]

    @property
    def dispatch(self) -> Floats:
        """I: the delay of sending all of the slot's samples to an edge."""
        return self.costs.dispatch[0]

    @property
    def classifier_startup(self) -> Floats:
        """N x I."""
        return self.costs.classifier_startup

    @property
    def hub_startup(self) -> Floats:
        """I."""
        return self.costs.hub_startup

    def fits(self, placement: Placement) -> bool:
        """Whether a placement is within this slot's capacities."""
        edges = np.append(placement.classifiers, placement.hub)
        return bool((edge_loads(edges[None], self.n_edges) <= self.capacity).all())

    def __repr__(self) -> str:
        return f"slot {self.index}: {self.n_edges} edges, {self.n_classifiers} classifiers"


class Policy(Protocol):
    def place(self, slot: Slot) -> Placement: ...


def _sealed(array: NDArray) -> NDArray:
    copy = array.copy()
    copy.flags.writeable = False
    return copy
